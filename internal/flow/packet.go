package flow

import (
	"encoding/binary"
	"errors"

	"github.com/repgraph/repgraph/netcore"
)

// Seq numbers one side's packets, from 1. It never wraps.
type Seq = uint64

// Why [Conn.Open] drops a packet. Neither is cause to drop the peer.
var (
	ErrDuplicate = errors.New("flow: packet is a repeat, or too old to tell")
	ErrMalformed = errors.New("flow: malformed packet")
)

const (
	// MinHeader is the size of the usual header.
	MinHeader = 6
	// MaxHeader is the size of the header that acks a long burst with gaps.
	MaxHeader = MinHeader + 2 + receiveWindow/8
	// MaxPayload is the largest payload that fits after any header.
	MaxPayload = netcore.MaxPacket - MaxHeader
)

// The low bits of a packet's first byte.
const (
	flagBitmap   = 1 << iota // a bitmap of older acks follows the range
	flagChunks               // chunks follow the payload
	flagHeld                 // the ack waited too long to measure a round trip
	flagReserved             // must be zero
	flagBits     = iota
)

const (
	seqMask    = 1<<20 - 1 // the bits of a Seq that travel
	maxLead    = 1<<16 - 1 // how far a sender may get past the newest packet acked
	maxRange   = 1<<14 - 1 // the longest range that two bytes hold
	shortRange = 1<<7 - 1  // the longest range that one byte holds
	footerSize = 2         // the chunks' length, which ends a packet that has any
)

// A Packet is one that [Conn.Open] has checked. It refers to the bytes given
// to Open, which must stay unchanged until [Conn.Accept] has returned.
type Packet struct {
	Seq     Seq
	Payload []byte

	raw []byte
	ack Seq
	packetLayout
}

// A packetLayout says where a packet's parts lie.
type packetLayout struct {
	rangeLength uint16 // how many packets in a row, ending at the ack, arrived
	bitmapAt    uint16
	payloadAt   uint16
	payloadEnd  uint16
}

// Payload returns a packet's payload, or false if its outline is malformed.
func Payload(packet []byte) ([]byte, bool) {
	l, ok := parseLayout(packet)
	return packet[l.payloadAt:l.payloadEnd:l.payloadEnd], ok
}

func parseLayout(b []byte) (packetLayout, bool) {
	if len(b) < MinHeader || len(b) > netcore.MaxPacket || b[0]&flagReserved != 0 {
		return packetLayout{}, false
	}
	length, at, end := int(b[5]), MinHeader, len(b)
	if length > shortRange {
		if at == end || b[at] > shortRange {
			return packetLayout{}, false
		}
		length = length&shortRange | int(b[at])<<7
		at++
	}
	bitmapAt := at
	if b[0]&flagBitmap != 0 {
		if at == end || b[at] == 0 || b[at] > receiveWindow/8 {
			return packetLayout{}, false
		}
		bitmapAt = at + 1
		at = bitmapAt + int(b[at])
	}
	if b[0]&flagChunks != 0 {
		size := int(binary.LittleEndian.Uint16(b[end-footerSize:]))
		if size == 0 {
			return packetLayout{}, false
		}
		end -= size + footerSize
	}
	if at > end {
		return packetLayout{}, false
	}
	return packetLayout{uint16(length), uint16(bitmapAt), uint16(at), uint16(end)}, true
}

func (p *Packet) has(flag byte) bool { return p.raw[0]&flag != 0 }

// AckOnly reports whether it has neither a payload nor chunks, and so needs no ack itself.
func (p *Packet) AckOnly() bool { return int(p.payloadAt) == len(p.raw) }

// chunks returns the bytes of the chunks of a packet that has flagChunks.
func (p *Packet) chunks() []byte { return p.raw[p.payloadEnd : len(p.raw)-footerSize] }

// ackReach is how many packets, counting back from its ack, p reports on.
func (p *Packet) ackReach() Seq { return Seq(p.rangeLength) + 8*Seq(p.payloadAt-p.bitmapAt) }

// acks reports whether p says that our packet seq arrived.
func (p *Packet) acks(seq Seq) bool {
	age := p.ack - seq // huge if seq is past the ack
	if age < Seq(p.rangeLength) {
		return true
	}
	bit := age - Seq(p.rangeLength)
	return age < p.ackReach() && p.raw[Seq(p.bitmapAt)+bit/8]>>(bit%8)&1 != 0
}
