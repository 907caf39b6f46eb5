package layout

import (
	"math"
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A Span is the frames From to To, both included.
type Span struct{ From, To uint64 }

// Contains reports whether frame is in the span.
func (s Span) Contains(frame uint64) bool { return s.From <= frame && frame <= s.To }

// Intersect returns the frames that are in both spans.
func (s Span) Intersect(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

// narrow keeps the bases that are on the same side of stamp as base is.
func (s *Span) narrow(stamp, base uint64) {
	if stamp > base {
		s.To = min(s.To, stamp-1)
	} else {
		s.From = max(s.From, stamp)
	}
}

// WriteUpdate encodes every visible field that changed after frame base, such
// that applying it to any state from base to now gives the present one. It
// appends to uses, if that is not nil, the symbols that the bits depend on.
//
// Until the row's next commit, every base in span gives the very same bits. If
// no field changed, it writes an empty mask and reports false.
func (t *Table) WriteUpdate(w *bitio.Writer, row Row, base uint64, visible Mask, uses *[]uint32) (span Span, changed bool) {
	words, n := t.row(row), len(t.slots)
	if n > 64 {
		return t.writeLargeUpdate(w, row, base, visible, uses)
	}
	mask, span := changedAfter(words, base, visible[0])
	var out packer
	if n <= maxPlainMask {
		out = packer{mask, uint(n)}
	} else {
		Mask{mask}.write(w, n)
	}
	return t.writeFields(w, out, row, 0, mask, base, span, uses), mask != 0
}

func (t *Table) writeLargeUpdate(w *bitio.Writer, row Row, base uint64, visible Mask, uses *[]uint32) (Span, bool) {
	var room [MaxFields / 64]uint64
	mask, span := Mask(room[:len(visible)]), Span{0, math.MaxUint64}
	for i := range mask {
		var part Span
		mask[i], part = changedAfter(t.row(row)[64*i:], base, visible[i])
		span = span.Intersect(part)
	}
	mask.write(w, len(t.slots))
	for i, word := range mask {
		span = t.writeFields(w, packer{}, row, 64*i, word, base, span, uses)
	}
	return span, mask.Count() > 0
}

// changedAfter returns which of up to 64 visible stamps are after base, and the
// bases that give the same answer.
func changedAfter(stamps []uint64, base, visible uint64) (mask uint64, span Span) {
	span.To = math.MaxUint64
	for rest := visible; rest != 0; rest &= rest - 1 {
		if stamp := stamps[bits.TrailingZeros64(rest)]; stamp > base {
			mask |= rest & -rest
			span.To = min(span.To, stamp-1)
		} else {
			span.From = max(span.From, stamp)
		}
	}
	return mask, span
}

// A packer gathers short codes in a register, to hand the writer many at once.
type packer struct {
	bits uint64
	n    uint
}

// packerBits is what a writer takes in one store.
const packerBits = 56

func (p packer) add(code uint64, n uint) packer { return packer{p.bits | code<<(p.n&63), p.n + n} }

func (p packer) flush(w *bitio.Writer) packer {
	w.Bits(p.bits, int(p.n))
	return packer{}
}

// writeFields writes out, and then the fields in mask, whose lowest bit stands
// for field first. It returns span, narrowed to the bases that give the same bits.
func (t *Table) writeFields(w *bitio.Writer, out packer, row Row, first int, mask, base uint64, span Span, uses *[]uint32) Span {
	words := t.row(row)
	for ; mask != 0; mask &= mask - 1 {
		i := first + bits.TrailingZeros64(mask)
		switch s := &t.slots[i]; {
		case s.form == formScalar && !s.scalar.varying:
			if out.n+uint(s.scalar.bits) > packerBits {
				out = out.flush(w)
			}
			out = out.add(s.code(words), uint(s.scalar.bits))
		case s.form == formPosition:
			track := t.trackOf(words)
			code, same := track.pace.width(base, words[i])
			span = span.Intersect(same)
			width := lowWidth(code)
			if out.n+widthCodeBits+3*width > packerBits {
				out = out.flush(w)
			}
			out = out.add(uint64(code), widthCodeBits)
			if code == wholeCode {
				out = out.flush(w)
				s.node.writePoint(w, track.point)
			} else {
				out = out.add(track.lowBits(width), uint(s.node.length)*width)
			}
		default:
			out = out.flush(w)
			span = span.Intersect(t.writeVarying(w, row, s, base, uses))
		}
	}
	out.flush(w)
	return span
}

// lowBits returns the low width bits of each axis, x first.
func (q point) lowBits(width uint) uint64 {
	width &= 15
	mask := uint64(1)<<width - 1
	return uint64(q.x)&mask | (uint64(q.y)&mask|(uint64(q.z)&mask)<<width)<<width
}

// writeVarying writes a field that has no fixed width, and returns the bases
// that give the same bits.
func (t *Table) writeVarying(w *bitio.Writer, row Row, s *slot, base uint64, uses *[]uint32) Span {
	switch s.form {
	case formScalar:
		s.scalar.write(w, s.code(t.row(row)))
	case formWhole:
		t.cell(row, s).write(w, uses)
	case formCollection:
		return t.cell(row, s).collection.writeUpdate(w, s.node.kind == KindSlice, base, uses)
	case formChain:
		c := t.cell(row, s)
		return c.history.writeUpdate(w, &c.blob, base)
	}
	return Span{0, math.MaxUint64}
}
