package bitio

import (
	"encoding/binary"
	"math/bits"
)

const (
	// maxShort is the most bits that one 8-byte access covers from any bit offset.
	maxShort = 56
	// slack is the room kept past the last whole byte: a store, then what Data promises.
	slack = 16
)

// A Writer builds a stream of bits. Its zero value is empty and ready to use.
type Writer struct {
	buf  []byte
	n    uint   // bits written
	tail uint64 // the last n%8 bits, so that a write never loads what it has just stored
}

// Reset empties the writer and keeps its memory.
func (w *Writer) Reset() { w.n, w.tail = 0, 0 }

// Len returns the number of bits written.
func (w *Writer) Len() int { return int(w.n) }

// Bits writes the low n bits of v, for n from 0 to 64.
func (w *Writer) Bits(v uint64, n int) {
	at := w.n >> 3
	if uint(n) > maxShort || at+slack > uint(len(w.buf)) {
		w.bitsSlow(v, n)
		return
	}
	used := w.n & 7
	word := w.tail | (v&(1<<(uint(n)&63)-1))<<used
	binary.LittleEndian.PutUint64(w.buf[at:at+8], word)
	w.tail = word >> ((used + uint(n)) & 56)
	w.n += uint(n)
}

func (w *Writer) bitsSlow(v uint64, n int) {
	if n < 0 || n > 64 {
		panic("bitio: a write takes from 0 to 64 bits")
	}
	w.grow(8)
	w.Bits(v, n/2)
	w.Bits(v>>(n/2), n-n/2)
}

// grow makes room for n more bytes.
func (w *Writer) grow(n int) {
	if need := int(w.n>>3) + n + slack; need > len(w.buf) {
		buf := make([]byte, max(need, 2*len(w.buf), 64))
		copy(buf, w.buf)
		w.buf = buf
	}
}

// Bool writes one bit.
func (w *Writer) Bool(b bool) {
	var v uint64
	if b {
		v = 1
	}
	w.Bits(v, 1)
}

// Uvarint writes v in 5 bits for each hexadecimal digit that it has. For k
// digits these are k-1 zeros, a one, and v in 4k bits.
func (w *Writer) Uvarint(v uint64) {
	k := digits(v)
	if 5*k <= maxShort {
		w.Bits((v<<1|1)<<(k-1), 5*k)
		return
	}
	w.Bits(1<<(k-1), k)
	w.Bits(v, 4*k)
}

// Varint writes 0, -1, 1, -2, … as the Uvarint 0, 1, 2, 3, ….
func (w *Writer) Varint(v int64) { w.Uvarint(uint64(v<<1 ^ v>>63)) }

// UvarintLen returns the number of bits that Uvarint writes for v.
func UvarintLen(v uint64) int { return 5 * digits(v) }

func digits(v uint64) int { return (bits.Len64(v|1) + 3) / 4 }

// Bytes writes the length of b as a Uvarint, then its bytes, unaligned.
func (w *Writer) Bytes(b []byte) {
	w.Uvarint(uint64(len(b)))
	w.Append(b, 8*len(b))
}

// Append writes the first nbits bits of src. It is fastest when src has 8
// bytes of spare capacity, as the result of Data has; their content is ignored.
func (w *Writer) Append(src []byte, nbits int) {
	src = src[:(nbits+7)/8]
	if nbits > maxShort {
		whole := nbits / 64 * 8
		w.appendWords(src[:whole])
		src, nbits = src[whole:], nbits%64
	}
	w.Bits(load(src), nbits)
}

// appendWords writes src, whose length is a multiple of 8.
func (w *Writer) appendWords(src []byte) {
	w.grow(len(src))
	dst, used, tail := w.buf[w.n>>3:], w.n&7, w.tail
	if used == 0 {
		copy(dst, src)
	} else {
		for i := 0; i < len(src); i += 8 {
			word := binary.LittleEndian.Uint64(src[i:])
			binary.LittleEndian.PutUint64(dst[i:], tail|word<<used)
			tail = word >> (64 - used)
		}
		dst[len(src)] = byte(tail)
	}
	w.tail = tail
	w.n += 8 * uint(len(src))
}

// load returns the first 8 bytes at b. Those past its length are arbitrary.
func load(b []byte) uint64 {
	if cap(b) >= 8 {
		return binary.LittleEndian.Uint64(b[:8])
	}
	var v uint64
	for i, c := range b {
		v |= uint64(c) << (8 * i)
	}
	return v
}

// Truncate drops all but the first nbits bits, which must have been written.
func (w *Writer) Truncate(nbits int) {
	if uint(nbits) > w.n {
		panic("bitio: Truncate beyond what was written")
	}
	w.n, w.tail = uint(nbits), 0
	if used := w.n & 7; used != 0 {
		w.buf[w.n>>3] &= 1<<used - 1
		w.tail = uint64(w.buf[w.n>>3])
	}
}

// Data returns the stream, padded with zeros to a whole byte, in a slice with
// at least 8 bytes of spare capacity. It is valid until the next write.
func (w *Writer) Data() []byte {
	size := int(w.n+7) >> 3
	if size+8 > len(w.buf) {
		w.grow(0)
	}
	return w.buf[:size]
}
