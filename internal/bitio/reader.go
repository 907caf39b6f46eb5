package bitio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// The errors that a Reader finds by itself.
var (
	ErrShort   = errors.New("the data ends too soon")
	ErrVarint  = errors.New("a variable-length integer is over 64 bits long")
	ErrTooLong = errors.New("a length is over its limit")
)

// A Reader takes apart a stream of bits. Its zero value is an empty stream.
// A copy of a Reader reads on independently from the same place.
type Reader struct {
	data     []byte
	pos, end int // in bits
	err      error
}

// NewReader returns a reader of all of data.
func NewReader(data []byte) *Reader { return &Reader{data: data, end: 8 * len(data)} }

// Reset starts reading all of data, and clears the error.
func (r *Reader) Reset(data []byte) { *r = Reader{data: data, end: 8 * len(data)} }

// ResetWithin is Reset for a part of a buffer that nobody writes to. The reader may load bytes past the
// part's end, which makes short parts quicker, and it never returns those.
func (r *Reader) ResetWithin(part []byte) { *r = Reader{data: part[:cap(part)], end: 8 * len(part)} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail ends the stream and records err, unless there is an earlier error.
// A nil err does nothing.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.end = err, r.pos
	}
}

// Left returns the number of unread bits, which is zero after an error.
func (r *Reader) Left() int { return r.end - r.pos }

// Pos returns the number of bits read.
func (r *Reader) Pos() int { return r.pos }

// peek returns the next 56 bits or more, with zeros past the end of the data.
func (r *Reader) peek() uint64 {
	rest := r.data[r.pos>>3:]
	return load(rest[:len(rest):len(rest)]) >> (r.pos & 7)
}

// Bits reads n bits, for n from 0 to 64.
func (r *Reader) Bits(n int) uint64 {
	if uint(n) > uint(min(r.Left(), 64)) {
		r.Fail(ErrShort)
		return 0
	}
	if n > maxShort {
		low := r.Bits(32)
		return low | r.Bits(n-32)<<32
	}
	v := r.peek() & (1<<(n&63) - 1)
	r.pos += n
	return v
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) != 0 }

// Skip passes over n bits.
func (r *Reader) Skip(n int) {
	if uint(n) > uint(r.Left()) {
		r.Fail(ErrShort)
		return
	}
	r.pos += n
}

// Uvarint reads what [Writer.Uvarint] wrote.
func (r *Reader) Uvarint() uint64 {
	k := bits.TrailingZeros64(r.peek()) + 1
	if k > 16 && r.Left() >= 16 {
		r.Fail(ErrVarint)
	}
	r.Skip(k)
	return r.Bits(4 * k)
}

// Varint reads what [Writer.Varint] wrote.
func (r *Reader) Varint() int64 {
	v := r.Uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

// Count reads, as a Uvarint, the number of items that follow. It fails if that
// is above limit, or if the stream is too short for so many items of minBits
// each, so the result is safe to allocate from.
func (r *Reader) Count(limit, minBits int) int {
	n := r.Uvarint()
	switch {
	case n > uint64(max(limit, 0)):
		r.Fail(fmt.Errorf("%w: %d, where the most is %d", ErrTooLong, n, limit))
	case minBits > 0 && n > uint64(r.Left()/minBits):
		r.Fail(ErrShort)
	default:
		return int(n)
	}
	return 0
}

// Bytes reads what [Writer.Bytes] wrote, of at most limit bytes, and appends it to dst.
func (r *Reader) Bytes(dst []byte, limit int) []byte {
	return r.Take(dst, 8*r.Count(limit, 8))
}

// Take reads nbits bits and appends them to dst, padded with zeros to a whole
// byte. It is the mirror of [Writer.Append].
func (r *Reader) Take(dst []byte, nbits int) []byte {
	if uint(nbits) > uint(r.Left()) {
		r.Fail(ErrShort)
		return dst
	}
	dst = slices.Grow(dst, (nbits+7)/8)
	for ; nbits >= 64; nbits -= maxShort {
		dst = binary.LittleEndian.AppendUint64(dst, r.peek())[:len(dst)+maxShort/8]
		r.pos += maxShort
	}
	for v := r.Bits(nbits); nbits > 0; nbits, v = nbits-8, v>>8 {
		dst = append(dst, byte(v))
	}
	return dst
}
