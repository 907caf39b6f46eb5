package shadow

import "math"

// A usualMoveArgs holds what the usual moves of one field in one frame have in
// common. A move is usual if it is short, and follows another in the same epoch.
//
// Its kernel commits and packs such moves with no branch that is hard to predict,
// in a third of the instructions of commitPosition and packPosition. It gives the
// same results, and leaves all other moves to them.
type usualMoveArgs struct {
	axes      [4]int64 // all ones for each that there is
	axes32    [4]int32
	low, high [4]int32 // in quanta

	scale, divisor, factor float64 // the last two undo the first, as in Scalar.Units
	wide                   bool
	axisCount              uint32

	offset       uintptr // of the field in a value
	track, stamp int     // in a row, in words
	flag         uint64  // the field's bit in an update's mask

	frame   uint64
	inEpoch uint64 // how many frames of its epoch came before it
	frames  uint64 // since the baseline
	codes   *[usualSteps]moveCode
}

func newUsualMoveArgs(s *slot) usualMoveArgs {
	w := usualMoveArgs{
		scale: s.scale, divisor: s.scale, factor: 1, wide: s.load == loadFloat64, axisCount: uint32(s.axes),
		offset: s.offset, track: s.at, stamp: s.index, flag: 1 << s.index,
	}
	if s.scale != math.Trunc(s.scale) { // as in Scalar.Units
		w.divisor, w.factor = 1, s.node.Scalar.Step
	}
	for i := range s.axes {
		w.axes[i], w.axes32[i], w.low[i], w.high[i] = -1, -1, int32(s.lo), int32(s.lo+s.span)
	}
	return w
}

// begin reports whether the kernel can be used for updates from a baseline.
func (w *usualMoveArgs) begin(frame, baseline uint64) bool {
	if baseline >= frame || frame-baseline >= uint64(len(usualMoves)) {
		return false
	}
	w.frame, w.inEpoch, w.frames, w.codes = frame, frame%epochFrames, frame-baseline, &usualMoves[frame-baseline]
	return true
}

func (w *usualMoveArgs) units(q int32) float64 { return float64(q) / w.divisor * w.factor }
