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
	r := t.record(row)
	mask, span := r.changedAfter(n, base, visible[0])
	out := packer{mask, uint(n)}
	if n > maxPlainMask {
		out = packMask(mask, n)
		if out.n == 0 {
			Mask{mask}.write(w, n)
		}
	}
	var move move
	if s := t.position; s != nil && mask>>(s.index&63)&1 != 0 {
		var same Span
		move, same = r.move(s, base)
		span = span.Intersect(same)
	}
	out, rest := r.pack(out, t.slots, mask, move)
	out.flush(w)
	if rest != 0 {
		span = span.Intersect(t.writeRest(w, row, t.slots, rest, base, move, uses))
	}
	return span, mask != 0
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
	var move move
	if s := t.position; s != nil && mask.Has(s.index) {
		var same Span
		move, same = t.record(row).move(s, base)
		span = span.Intersect(same)
	}
	for i, word := range mask {
		span = span.Intersect(t.writeRest(w, row, t.slots[64*i:], word, base, move, uses))
	}
	return span, mask.Count() > 0
}

// changedAfter returns which of the first n stamps, for n up to 64, are visible
// and after base, and the bases that give the same answer.
func (r record) changedAfter(n int, base, visible uint64) (mask uint64, span Span) {
	span.To = math.MaxUint64
	first := 0
	if hasKernels && n > maxPlainMask {
		var after uint64
		mask, span.From, after = stampsKernel(r.word(0), n/4, min(base, math.MaxInt64), visible)
		if mask != 0 {
			span.To = after - 1
		}
		first = n &^ 3
	}
	for i, bit := first, uint64(1)<<first; i < n; i, bit = i+1, bit<<1 {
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

// A move is a position's width code and low bits. It is empty if the position must go whole.
type move packer

// move encodes a position that changed after base, and returns the bases that give the same bits.
func (r record) move(s *slot, base uint64) (move, Span) {
	track, last := r.track(s), r.stamp(s.index)
	step := uint32(max(track.pace.current(), track.pace.previous(), 1))
	frames, horizon := last-base, track.pace.horizon()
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
	return move{track.lowBits(width)<<widthCodeBits | uint64(c.code), widthCodeBits + uint(s.axes)*width},
		Span{last - min(horizon, uint64(c.mostFrames)), last - uint64(c.leastFrames)}
}

// A moveCode is the width for so many frames of moves of some step, and the
// numbers of frames that have the same.
type moveCode struct{ code, width, leastFrames, mostFrames uint8 }

func moveCodeFor(frames, step uint32) moveCode {
	code := codeFor(frames * step)
	return moveCode{uint8(code), uint8(lowWidth(code)), uint8(reach(code-1)/step + 1), uint8(min(reach(code)/step, math.MaxUint8))}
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
func (r record) pack(out packer, slots []slot, mask uint64, move move) (packer, uint64) {
	for ; mask != 0; mask &= mask - 1 {
		next := packer(move)
		if s := &slots[bits.TrailingZeros64(mask)]; s.form != formPosition {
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

// writeRest writes the slots in mask, and returns the bases that give the same bits.
func (t *Table) writeRest(w *bitio.Writer, row Row, slots []slot, mask, base uint64, move move, uses *[]uint32) Span {
	span := Span{0, math.MaxUint64}
	for mask != 0 {
		out, rest := t.record(row).pack(packer{}, slots, mask, move)
		out.flush(w)
		if rest == mask {
			span = span.Intersect(t.writeAlone(w, row, &slots[bits.TrailingZeros64(mask)], base, uses))
			rest &= rest - 1
		}
		mask = rest
	}
	return span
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
	case formPosition:
		w.Bits(wholeCode, widthCodeBits)
		s.node.writePoint(w, t.record(row).track(s).point)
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
