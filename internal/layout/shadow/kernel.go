package shadow

import "github.com/repgraph/repgraph/internal/layout"

// The kernels are a fast path for the two fields that most actors change in most frames: a
// position and an angle. Each commits items and joins their moves, as commitNumber and
// joinMoves do and in a third of the instructions. It stops at an item that needs more thought,
// such as one with a jump or a bad value, and returns how many it did.

// kernelArgs is all that a kernel knows of its field.
type kernelArgs struct {
	lanes                  [4]int64 // all ones for each axis of a position
	lanes32                [4]int32
	height                 [4]int32 // the index of that axis, in the first lane
	scale, divisor, factor float64
	offset, stampAt        uintptr // in bytes: of the field in a value, and its stamp in a row
	trackAt, codeAt        uintptr
	shapes                 *moveShape
	mask                   uint64
	limits                 stepLimits
	shift, above           uint64 // the bits below an angle's code in its word, and above it in a register
	isWide                 bool
}

// newKernelArgs returns nil for a field that has no kernel.
func newKernelArgs(s *slot, height layout.Height) *kernelArgs {
	scalar := &s.node.Scalar
	if s.form != layout.FormPosition && (s.node.Kind != layout.KindAngle || scalar.IsFineAngle()) {
		return nil
	}
	args := &kernelArgs{
		height: [4]int32{int32(height.Axis())}, scale: scalar.Scale, divisor: scalar.Divisor, factor: scalar.Factor,
		offset: s.offset, stampAt: 8 * uintptr(s.index), trackAt: 8 * uintptr(s.trackAt), codeAt: 8 * uintptr(s.at),
		shapes: &s.shapes[0], mask: s.mask, limits: s.limits, shift: uint64(s.shift), above: 64 - uint64(scalar.Bits), isWide: scalar.Wide(),
	}
	for i := range s.axes {
		args.lanes[i], args.lanes32[i] = -1, -1
	}
	return args
}

// commitMotion commits a motion field of some items, and joins its moves from baseline to their updates.
func (t *Table) commitMotion(s *slot, items []Item, frame, baseline uint64) {
	for len(items) > 0 {
		rest := items
		if s.kernel != nil {
			items = items[runKernel(s, items, frame, baseline):]
			rest = items[:min(len(items), 1)]
		}
		t.commitNumber(s, rest, frame)
		if baseline != 0 {
			joinMoves(s, rest, baseline)
		}
		items = items[len(rest):]
	}
}

func runKernel(s *slot, items []Item, frame, baseline uint64) int {
	if s.form == layout.FormPosition {
		return positionKernel(s.kernel, items, frame, baseline)
	}
	return angleKernel(s.kernel, items, frame, baseline)
}
