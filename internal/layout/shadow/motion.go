package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// This file commits positions, vectors and rotations, and keeps track of how fast each changes.

// A track is how a position or a vector has moved lately.
type track struct {
	speedBound       // of its fastest axis
	height     speed // of the axis that points up
}

// A positionData is a position's part of a row.
type positionData struct {
	track
	point layout.Point
}

const (
	positionWords = 3
	vectorWords   = 2 // before its axes
	rotationWords = 1 // its code lies among the scalars'
)

func pointLimits() stepLimits { return stepLimits{longest: 1<<12 - 1, slack: 64} }

func rotationLimits(f *layout.RotationFormat) stepLimits {
	const longest = 1 << 24 // keeps a speed within its type
	return stepLimits{uint32(min(uint64(1)<<f.Widths[len(f.Widths)-1]/2, longest)), uint32(min(uint64(1)<<f.Bits/32, longest))}
}

func abs(v int64) uint64 { return uint64((v ^ v>>63) - v>>63) }

func (t *Table) commitPositions(s *slot, items []Item, frame uint64) {
	scalar := &s.node.Scalar
	scale, divisor, factor := scalar.Scale, scalar.Divisor, scalar.Factor
	for i := range items {
		it := &items[i]
		x, y, z := layout.LoadAxes(unsafe.Add(it.value, s.offset), s.axes, scalar.Wide())
		qx, qy, qz := layout.Quanta(x, scale), layout.Quanta(y, scale), layout.Quanta(z, scale)
		if !layout.FitsPoint(qx) || !layout.FitsPoint(qy) || !layout.FitsPoint(qz) {
			it.Change |= badValue
			continue
		}
		it.X, it.Y, it.Z = float64(qx)/divisor*factor, float64(qy)/divisor*factor, float64(qz)/divisor*factor
		p := it.row.position(s)
		dx, dy, climb := abs(qx-int64(p.point[0])), abs(qy-int64(p.point[1])), abs(qz-int64(p.point[2]))
		p.point[0], p.point[1], p.point[2] = int32(qx), int32(qy), int32(qz)
		step := max(dx, dy, climb)
		if step == 0 {
			continue
		}
		if t.height == layout.HeightY {
			climb = dy
		}
		it.Change |= Changed | Moved
		if gap := it.row.restamp(s, frame); p.isJump(step, gap, pointLimits()) {
			p.track = track{}
		} else {
			p.advance(step, gap)
			p.height = p.height.after(climb, gap)
		}
	}
}

func (t *Table) commitVectors(s *slot, items []Item, frame uint64) {
	for i := range items {
		it := &items[i]
		steps, ok := s.field.QuantizeSteps(unsafe.Add(it.value, s.offset))
		if !ok {
			it.Change |= badValue
			continue
		}
		var moved [len(steps)]uint64
		axes := it.row.axes(s)
		for axis := range axes {
			moved[axis] = abs(steps[axis] - axes[axis])
			axes[axis] = steps[axis]
		}
		step := max(moved[0], moved[1], moved[2], moved[3])
		if step == 0 {
			continue
		}
		it.Change |= Changed
		if v, gap := it.row.track(s), it.row.restamp(s, frame); v.isJump(step, gap, pointLimits()) {
			*v = track{}
		} else {
			v.advance(step, gap)
			v.height = v.height.after(moved[t.height.Axis()], gap)
		}
	}
}

func commitRotations(s *slot, items []Item, frame uint64) {
	s.quantize(items)
	for i := range items {
		it := &items[i]
		old := it.row.code(s)
		if it.code == old {
			continue
		}
		step := turn(it.code-old, s.field.Rotation.Bits)
		if s.field.Kind == layout.KindQuat {
			step = quatTurn(&s.field.Rotation, old, it.code)
		}
		it.row.setCode(s, it.code)
		it.Change |= Changed
		if bound, gap := it.row.bound(s), it.row.restamp(s, frame); bound.isJump(step, gap, s.limits) {
			*bound = speedBound{}
		} else {
			bound.advance(step, gap)
		}
	}
}

// turn returns the size of a difference in so many low bits, the short way round.
func turn(difference uint64, bits uint8) uint64 {
	above := -bits & 63
	return abs(int64(difference) << above >> above)
}

// quatTurn returns the farthest that any of a quat's numbers has gone. If it leaves out another
// component than before, that is too far for any move.
func quatTurn(f *layout.RotationFormat, from, to uint64) (step uint64) {
	if (from^to)&(1<<(f.Skip&63)-1) != 0 {
		return 1 << 32
	}
	for shift := f.Skip; shift < f.Skip+f.Numbers*f.Bits; shift += f.Bits {
		step = max(step, turn(to>>(shift&63)-from>>(shift&63), f.Bits))
	}
	return step
}

// SetHeight says which axis points up. Clients must be told it with each update.
func (t *Table) SetHeight(height layout.Height) {
	if height == t.height {
		return
	}
	t.height = height
	for _, s := range t.motionSlots {
		t.prepareMoves(s)
		for row := Row(0); int(row) < t.rows && s.axes == 3; row++ {
			*t.data(row).track(s) = track{}
		}
	}
}

func (t *Table) prepareMoves(s *slot) {
	s.makeShapes(t.height)
	if t.usesKernels {
		s.kernel = newKernelArgs(s, t.height)
	}
}
