package bitio

import "encoding/binary"

// A Code is up to [MaxCode] bits, above a low byte that says how many.
type Code uint64

// MaxCode is the most bits in a [Code].
const MaxCode = maxShort

// NewCode returns the code of n bits; v must have no others set.
func NewCode(v uint64, n uint) Code { return Code(v<<8 | uint64(n)) }

// Bits returns the code's bits.
func (c Code) Bits() uint64 { return uint64(c >> 8) }

// Len returns how many bits the code has.
func (c Code) Len() uint { return uint(uint8(c)) }

// Code writes one code.
func (w *Writer) Code(c Code) { w.Bits(c.Bits(), int(c.Len())) }

// AppendCodes appends the stream to dst, in as few codes as it takes.
func (w *Writer) AppendCodes(dst []Code) []Code {
	for at := uint(0); at < w.n; at += MaxCode {
		n := min(w.n-at, MaxCode)
		dst = append(dst, NewCode(binary.LittleEndian.Uint64(w.buf[at>>3:])&(1<<(n&63)-1), n))
	}
	return dst
}

// Codes writes many codes.
func (w *Writer) Codes(codes []Code) {
	buf, at := w.Lend(w.Len() + MaxCode*len(codes))
	for _, code := range codes {
		at = at.Put(buf, code.Bits(), code.Len())
	}
	w.TakeBack(at)
}

// A Cursor is the end of a stream, for a loop that keeps it in registers.
type Cursor struct {
	n    uint
	tail uint64
}

// Lend returns the writer's memory, with room for a stream of so many bits in all, and its end.
// The writer must not be used again before [Writer.TakeBack].
func (w *Writer) Lend(bits int) (buf []byte, at Cursor) {
	if bits/8+slack > len(w.buf) {
		w.grow(bits/8 - int(w.n/8))
	}
	return w.buf, Cursor{w.n, w.tail}
}

// TakeBack has the stream end at a cursor.
func (w *Writer) TakeBack(at Cursor) { w.n, w.tail = at.n, at.tail }

// Len returns the number of bits before the cursor.
func (c Cursor) Len() int { return int(c.n) }

// Put writes up to [MaxCode] bits, and returns the new end. V must have no others set.
func (c Cursor) Put(buf []byte, v uint64, n uint) Cursor {
	used := c.n & 7
	word := c.tail | v<<used
	binary.LittleEndian.PutUint64(buf[c.n>>3:c.n>>3+8], word)
	return Cursor{c.n + n, word >> ((used + n) & 56)}
}

// FillIn sets n bits, up to [MaxCode], that were written as zeros at a place.
func (w *Writer) FillIn(at int, v uint64, n int) {
	word := w.buf[at/8:]
	binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|v&(1<<n-1)<<(at%8))
	w.tail = uint64(w.buf[w.n/8]) & (1<<(w.n%8) - 1)
}
