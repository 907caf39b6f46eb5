package layout

import (
	"errors"
	"iter"
	"math/bits"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A Mask is a set of field indexes, a bit for each.
type Mask []uint64

// NewMask returns an empty mask with room for n fields.
func NewMask(n int) Mask { return make(Mask, MaskWords(n)) }

// MaskWords returns the length of a mask over n fields.
func MaskWords(n int) int { return max(1, (n+63)/64) }

// Has reports whether field is in the mask. A nil mask has no field.
func (m Mask) Has(field int) bool { return field>>6 < len(m) && m[field>>6]>>(field&63)&1 != 0 }

// Set adds field to the mask.
func (m Mask) Set(field int) { m[field>>6] |= 1 << (field & 63) }

// Clear removes field from the mask.
func (m Mask) Clear(field int) { m[field>>6] &^= 1 << (field & 63) }

// Equal reports whether two masks of one layout hold the same fields.
func (m Mask) Equal(other Mask) bool { return slices.Equal(m, other) }

// Count returns the number of fields in the mask.
func (m Mask) Count() int {
	n := 0
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the fields in rising order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// MaxDenseMask is the most fields for which a mask always travels as a bit for each.
const MaxDenseMask = 8

// ErrMask is the cause of an error when a mask on the wire is malformed.
var ErrMask = errors.New("a field mask is out of order or names no field")

// Write encodes a mask over n fields as a bit for each or, if shorter, as a list of
// indexes.
func (m Mask) Write(w *bitio.Writer, n int) {
	buf, at := w.Lend(w.Len() + 1 + n)
	width := uint(bits.Len(uint(n - 1)))
	if n > MaxDenseMask && m.Count()*int(width+1)+1 < n {
		at = at.Put(buf, 0, 1)
		for field := range m.All() {
			at = at.Put(buf, uint64(field)<<1|1, width+1)
		}
		w.TakeBack(at.Put(buf, 0, 1))
		return
	}
	if n > MaxDenseMask {
		w.Bool(true)
	}
	for i, word := range m {
		w.Bits(word, min(64, n-64*i))
	}
}

// ReadMask decodes a mask over n fields, reusing the memory of m.
func ReadMask(r *bitio.Reader, m Mask, n int) Mask {
	m = m.Emptied(n)
	m.read(r, n)
	return m
}

// read decodes into an empty mask.
func (m Mask) read(r *bitio.Reader, n int) {
	if n <= MaxDenseMask || r.Bool() {
		for i := range m {
			m[i] = r.Bits(min(64, n-64*i))
		}
		return
	}
	for next := 0; r.Bool(); {
		field := int(r.Bits(bits.Len(uint(n - 1))))
		if field < next || field >= n {
			r.Fail(ErrMask)
			break
		}
		m.Set(field)
		next = field + 1
	}
}

// Emptied returns an empty mask over n fields, reusing the memory of m.
func (m Mask) Emptied(n int) Mask {
	m = slices.Grow(m[:0], MaskWords(n))[:MaskWords(n)]
	clear(m)
	return m
}
