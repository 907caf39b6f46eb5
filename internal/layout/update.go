package layout

import (
	"math"
	"math/bits"
	"unsafe"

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
	n := len(t.slots)
	if n > 64 {
		return t.writeLargeUpdate(w, row, base, visible, uses)
	}
	mask, span := t.record(row).changedAfter(n, base, visible[0])
	out := packer{mask, uint(n)}
	if n > maxPlainMask {
		out = packer{}
		Mask{mask}.write(w, n)
	}
	return t.writeFields(w, out, row, t.slots, mask, base, span, uses), mask != 0
}

func (t *Table) writeLargeUpdate(w *bitio.Writer, row Row, base uint64, visible Mask, uses *[]uint32) (Span, bool) {
	var room [MaxFields / 64]uint64
	n := len(t.slots)
	mask, span := Mask(room[:maskWords(n)]), Span{0, math.MaxUint64}
	for i := range mask {
		var part Span
		stamps := record{unsafe.Pointer(t.record(row).word(64 * i))}
		mask[i], part = stamps.changedAfter(min(64, n-64*i), base, visible[i])
		span = span.Intersect(part)
	}
	mask.write(w, n)
	for i, word := range mask {
		span = t.writeFields(w, packer{}, row, t.slots[64*i:], word, base, span, uses)
	}
	return span, mask.Count() > 0
}

// changedAfter returns which of the first n stamps, for n up to 64, are visible
// and after base, and the bases that give the same answer.
func (r record) changedAfter(n int, base, visible uint64) (mask uint64, span Span) {
	span.To = math.MaxUint64
	for i, bit := 0, uint64(1); i < n; i, bit = i+1, bit<<1 {
		if visible&bit == 0 {
			continue
		}
		if stamp := r.stamp(i); stamp > base {
			mask, span.To = mask|bit, min(span.To, stamp-1)
		} else if stamp > span.From {
			span.From = stamp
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

func (p packer) flush(w *bitio.Writer) { w.Bits(p.bits, int(p.n)) }

// writeFields writes out, and then the slots that are in mask. It returns span,
// narrowed to the bases that give the same bits.
func (t *Table) writeFields(w *bitio.Writer, out packer, row Row, slots []slot, mask, base uint64, span Span, uses *[]uint32) Span {
	r := t.record(row)
	for {
		if out, mask = r.pack(out, slots, mask); mask == 0 {
			out.flush(w)
			return span
		}
		s := &slots[bits.TrailingZeros64(mask)]
		mask &= mask - 1
		if s.form != formPosition {
			out.flush(w)
			out = packer{}
			span = span.Intersect(t.writeAlone(w, row, s, base, uses))
			continue
		}
		if out.n > packerBits-widthCodeBits-3*maxLowWidth {
			out.flush(w)
			out = packer{}
		}
		track := r.track(s)
		code, same := track.pace.width(base, r.stamp(s.index))
		span, out = span.Intersect(same), out.add(uint64(code), widthCodeBits)
		if width := lowWidth(code); width != 0 {
			out = out.add(track.lowBits(width), uint(s.node.length)*width)
		} else {
			out.flush(w)
			out = packer{}
			s.node.writePoint(w, track.point)
		}
	}
}

// pack adds the slots in mask to out, while they have a fixed width and fit. It
// returns the rest of the mask.
func (r record) pack(out packer, slots []slot, mask uint64) (packer, uint64) {
	for ; mask != 0; mask &= mask - 1 {
		s := &slots[bits.TrailingZeros64(mask)]
		if s.width == 0 || out.n+uint(s.width) > packerBits {
			break
		}
		out = out.add(r.code(s), uint(s.width))
	}
	return out, mask
}

// lowBits returns the low width bits of each axis, x first.
func (q point) lowBits(width uint) uint64 {
	width &= 15
	mask := uint64(1)<<width - 1
	return uint64(q.x)&mask | (uint64(q.y)&mask|(uint64(q.z)&mask)<<width)<<width
}

// writeAlone writes a field that a packer cannot take, and returns the bases
// that give the same bits.
func (t *Table) writeAlone(w *bitio.Writer, row Row, s *slot, base uint64, uses *[]uint32) Span {
	switch s.form {
	case formScalar:
		s.node.scalar.write(w, t.record(row).code(s))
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
