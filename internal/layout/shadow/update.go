package shadow

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Span is the frames From to To, both included.
type Span struct{ From, To uint64 }

// Contains reports whether frame is in the span.
func (s Span) Contains(frame uint64) bool { return s.From <= frame && frame <= s.To }

// Intersect returns the frames that are in both spans.
func (s Span) Intersect(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

// narrow keeps the baselines that are on the same side of stamp as baseline is.
func (s *Span) narrow(stamp, baseline uint64) {
	if stamp > baseline {
		s.To = min(s.To, stamp-1)
	} else {
		s.From = max(s.From, stamp)
	}
}

// WriteUpdate encodes every visible field that changed after frame baseline, such
// that applying it to any state from baseline to now gives the present one. It
// appends to uses, if that is not nil, the symbols that the bits depend on.
//
// Until the row's next commit, every baseline in span gives the very same bits. If
// no field changed, it writes an empty mask and reports false.
func (t *Table) WriteUpdate(w *bitio.Writer, row Row, baseline uint64, visible layout.Mask, uses *[]uint32) (span Span, changed bool) {
	n := len(t.slots)
	if n > t.mostPacked {
		return t.writeUnpackedUpdate(w, row, baseline, visible, uses)
	}
	r := t.data(row)
	mask, span := r.changedAfter(n, baseline, visible[0], t.useKernels)
	out := packer{mask, uint(n)}
	if n > layout.MaxDenseMask {
		out = packMask(mask, n)
		if out.n == 0 {
			layout.Mask{mask}.Write(w, n)
		}
	}
	var move move
	if s := t.position; s != nil && mask>>(s.index&63)&1 != 0 {
		var same Span
		move, same = r.move(s, baseline)
		span = span.Intersect(same)
	}
	out, rest := r.pack(out, t.slots, mask, move)
	out.flush(w)
	if rest != 0 {
		span = span.Intersect(t.writeRest(w, row, t.slots, rest, baseline, move, uses))
	}
	return span, mask != 0
}

func (t *Table) writeUnpackedUpdate(w *bitio.Writer, row Row, baseline uint64, visible layout.Mask, uses *[]uint32) (Span, bool) {
	if t.mostPacked < 0 {
		return t.writeSimpleUpdate(w, row, baseline, visible, uses)
	}
	var room [layout.MaxFields / 64]uint64
	n := len(t.slots)
	mask, span := layout.Mask(room[:layout.MaskWords(n)]), Span{0, math.MaxUint64}
	for i := range mask {
		var part Span
		stamps := rowData{unsafe.Pointer(t.data(row).word(64 * i))}
		mask[i], part = stamps.changedAfter(min(64, n-64*i), baseline, visible[i], t.useKernels)
		span = span.Intersect(part)
	}
	mask.Write(w, n)
	var move move
	if s := t.position; s != nil && mask.Has(s.index) {
		var same Span
		move, same = t.data(row).move(s, baseline)
		span = span.Intersect(same)
	}
	for i, word := range mask {
		span = span.Intersect(t.writeRest(w, row, t.slots[64*i:], word, baseline, move, uses))
	}
	return span, mask.Count() > 0
}

// changedAfter returns which of the first n stamps, for n up to 64, are visible
// and after baseline, and the baselines that give the same answer.
func (r rowData) changedAfter(n int, baseline, visible uint64, useKernel bool) (mask uint64, span Span) {
	span.To = math.MaxUint64
	first := 0
	if useKernel && n > layout.MaxDenseMask {
		var after uint64
		mask, span.From, after = stampsKernel(r.word(0), n/4, min(baseline, math.MaxInt64), visible)
		if mask != 0 {
			span.To = after - 1
		}
		first = n &^ 3
	}
	for i, bit := first, uint64(1)<<first; i < n; i, bit = i+1, bit<<1 {
		if visible&bit == 0 {
			continue
		}
		if stamp := r.stamp(i); stamp > baseline {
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

// A move is a position's width code and low bits. It is empty if the position must
// go whole.
type move packer

// move encodes a position that changed after baseline, and returns the baselines
// that give the same bits.
func (r rowData) move(s *slot, baseline uint64) (move, Span) {
	track, last := r.track(s), r.stamp(s.index)
	step := uint32(max(track.speed.current(), track.speed.previous(), 1))
	frames, horizon := last-baseline, track.speed.horizon()
	if frames > horizon || uint32(frames)*step > maxStep {
		return move{}, Span{0, last - min(horizon, uint64(maxStep/step)) - 1}
	}
	var c moveCode
	if frames < uint64(len(usualMoves)) && step < uint32(len(usualMoves[0])) {
		c = usualMoves[frames][step]
	} else {
		c = moveCodeFor(uint32(frames), step)
	}
	width := uint(c.width)
	return move{track.LowBits(width)<<layout.WidthCodeBits | uint64(c.code), layout.WidthCodeBits + uint(s.axes)*width},
		Span{last - min(horizon, uint64(c.mostFrames)), last - uint64(c.leastFrames)}
}

// A moveCode is the width for so many frames of moves of some step, and the
// numbers of frames that have the same.
type moveCode struct{ code, width, leastFrames, mostFrames uint8 }

func moveCodeFor(frames, step uint32) moveCode {
	code := codeFor(frames * step)
	return moveCode{uint8(code), uint8(layout.LowWidth(code)), uint8(reach(code-1)/step + 1), uint8(min(reach(code)/step, math.MaxUint8))}
}

const usualSteps = 128

// usualMoves spares most updates two divisions. It never changes.
var usualMoves = func() (moves [16][usualSteps]moveCode) {
	for frames := range moves {
		for step := 1; step < len(moves[0]); step++ {
			moves[frames][step] = moveCodeFor(uint32(frames), uint32(step))
		}
	}
	return moves
}()

// pack adds the slots in mask to out, while they have a fixed width and fit. It
// returns the rest of the mask.
func (r rowData) pack(out packer, slots []slot, mask uint64, move move) (packer, uint64) {
	for ; mask != 0; mask &= mask - 1 {
		next := packer(move)
		if s := &slots[bits.TrailingZeros64(mask)]; s.form != layout.FormPosition {
			next.n = uint(s.width)
			if next.n != 0 {
				next.bits = r.code(s)
			}
		}
		if next.n == 0 || out.n+next.n > packerBits {
			break
		}
		out = out.add(next.bits, next.n)
	}
	return out, mask
}

// writeRest writes the slots in mask, and returns the baselines that give the same bits.
func (t *Table) writeRest(w *bitio.Writer, row Row, slots []slot, mask, baseline uint64, move move, uses *[]uint32) Span {
	span := Span{0, math.MaxUint64}
	for mask != 0 {
		out, rest := t.data(row).pack(packer{}, slots, mask, move)
		out.flush(w)
		if rest == mask {
			span = span.Intersect(t.writeAlone(w, row, &slots[bits.TrailingZeros64(mask)], baseline, uses))
			rest &= rest - 1
		}
		mask = rest
	}
	return span
}

// writeAlone writes a field that a packer cannot take, and returns the baselines
// that give the same bits.
func (t *Table) writeAlone(w *bitio.Writer, row Row, s *slot, baseline uint64, uses *[]uint32) Span {
	switch s.form {
	case layout.FormScalar:
		s.node.Scalar.Write(w, t.data(row).code(s))
	case layout.FormPosition:
		w.Bits(layout.WholeCode, layout.WidthCodeBits)
		s.node.WritePoint(w, t.data(row).track(s).Point)
	case layout.FormWhole:
		t.cell(row, s).write(w, uses)
	case layout.FormCollection:
		return t.cell(row, s).collection.writeUpdate(w, s.node.Kind == layout.KindSlice, baseline, uses)
	case layout.FormChain:
		c := t.cell(row, s)
		return c.history.writeUpdate(w, &c.blob, baseline)
	}
	return Span{0, math.MaxUint64}
}

// WriteWithoutDeltas is [Table.WriteUpdate] for a reader that lacks the game's
// codecs: a custom value always goes whole. It reports whether any field changed.
func (t *Table) WriteWithoutDeltas(w *bitio.Writer, row Row, baseline uint64, visible layout.Mask, uses *[]uint32) bool {
	if t.cellCount == 0 || !slices.ContainsFunc(t.layout.Fields, func(f layout.Field) bool { return f.Form == layout.FormChain }) {
		_, changed := t.WriteUpdate(w, row, baseline, visible, uses)
		return changed
	}
	sent := layout.NewMask(len(t.slots))
	for i := range visible.All() {
		if t.data(row).stamp(i) > baseline {
			sent.Set(i)
		}
	}
	sent.Write(w, len(t.slots))
	for i := range sent.All() {
		if s := &t.slots[i]; s.form == layout.FormChain {
			c := t.cell(row, s)
			w.Bool(false)
			c.history.writeWhole(w, &c.blob)
		} else {
			t.writeAlone(w, row, s, baseline, uses)
		}
	}
	return sent.Count() > 0
}

// packMask is [layout.Mask.Write] for one word over more than layout.MaxDenseMask
// fields. It returns an empty packer if the bits do not fit in one.
func packMask(mask uint64, n int) packer {
	width := uint(bits.Len(uint(n-1))) + 1
	listed := uint(bits.OnesCount64(mask))*width + 1
	if min(listed, uint(n)) >= packerBits {
		return packer{}
	}
	if listed >= uint(n) {
		return packer{mask<<1 | 1, uint(n) + 1}
	}
	p := packer{n: 1}
	for ; mask != 0; mask &= mask - 1 {
		p = p.add(uint64(bits.TrailingZeros64(mask))<<1|1, width)
	}
	return p.add(0, 1)
}
