package sim

import "encoding/binary"

// A secret is 64 bits that occur nowhere else, and travel side by side. Its low
// bits are a fixed mark, so that packets can be searched quickly.
type secret [2]uint32

const (
	secretMark     = 0xb5a63
	secretMarkMask = 1<<20 - 1
)

func newSecret(d dice) secret { return secret{d.Uint32()&^secretMarkMask | secretMark, d.Uint32()} }

func (s secret) bits() uint64 { return uint64(s[1])<<32 | uint64(s[0]) }

// appendMarked appends every 64 bits of a packet, at any bit offset, that start with the mark.
func appendMarked(found []uint64, packet []byte) []uint64 {
	for ; len(packet) >= 8; packet = packet[1:] {
		word := binary.LittleEndian.Uint64(packet)
		for shift := range 8 {
			if word>>shift&secretMarkMask != secretMark {
				continue
			}
			bits := word >> shift
			if len(packet) > 8 {
				bits |= uint64(packet[8]) << (64 - shift)
			}
			found = append(found, bits)
		}
	}
	return found
}
