package shadow

import (
	"math/bits"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// This file commits positions, vectors and rotations, and encodes their moves. A move
// has enough low bits of each number to cover the farthest that it can have gone
// since the baseline.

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

var pointLimits = stepLimits{longest: 1<<12 - 1, slack: 64}

func rotationLimits(f *layout.RotationFormat) stepLimits {
	const longest = 1 << 24 // keeps a speed within its type
	return stepLimits{uint32(min(uint64(1)<<f.Widths[len(f.Widths)-1]/2, longest)), uint32(min(uint64(1)<<f.Bits/32, longest))}
}

func abs(v int64) uint64 { return uint64((v ^ v>>63) - v>>63) }

func (t *track) advance(step, height, gap uint64) {
	if t.speedBound.advance(step, gap, pointLimits) {
		t.height = t.height.after(height)
	} else {
		t.height = 0
	}
}

func (t *Table) commitPosition(r rowData, s *slot, v unsafe.Pointer, frame uint64) Change {
	scalar := &s.node.Scalar
	x, y, z := layout.LoadAxes(unsafe.Add(v, s.offset), s.axes, scalar.Wide())
	qx, qy, qz := layout.Quanta(x, scalar.Scale), layout.Quanta(y, scalar.Scale), layout.Quanta(z, scalar.Scale)
	if max(uint64(qx)-scalar.Lo, uint64(qy)-scalar.Lo, uint64(qz)-scalar.Lo) > scalar.Span {
		return badValue
	}
	p := r.position(s)
	dx, dy, dz := abs(qx-int64(p.point[0])), abs(qy-int64(p.point[1])), abs(qz-int64(p.point[2]))
	step := max(dx, dy, dz)
	if step == 0 {
		return 0
	}
	if t.height == layout.HeightY {
		dz = dy
	}
	p.point[0], p.point[1], p.point[2] = int32(qx), int32(qy), int32(qz)
	p.advance(step, dz, r.restamp(s, frame))
	return Changed | Moved
}

func (t *Table) commitVector(r rowData, s *slot, v unsafe.Pointer, frame uint64) Change {
	steps, ok := s.field.QuantizeSteps(unsafe.Add(v, s.offset))
	if !ok {
		return badValue
	}
	var moved [len(steps)]uint64
	axes := r.axes(s)
	for i := range axes {
		moved[i] = abs(steps[i] - axes[i])
		axes[i] = steps[i]
	}
	step := max(moved[0], moved[1], moved[2], moved[3])
	if step == 0 {
		return 0
	}
	r.track(s).advance(step, moved[t.height.Axis()], r.restamp(s, frame))
	return Changed
}

func (r rowData) commitRotation(s *slot, v unsafe.Pointer, frame uint64) Change {
	code, ok := s.node.Scalar.Quantize(unsafe.Add(v, s.offset))
	if !ok {
		return badValue
	}
	old := r.code(s)
	if code == old {
		return 0
	}
	r.setCode(s, code)
	r.rotation(s).advance(turn(&s.field.Rotation, old, code), r.restamp(s, frame), s.limits)
	return Changed
}

// turn returns how far a rotation's numbers have gone, the short way round. A quat that
// leaves out another component than before has gone too far for any move.
func turn(f *layout.RotationFormat, from, to uint64) (step uint64) {
	if (from^to)&(1<<(f.Skip&63)-1) != 0 {
		return 1 << 32
	}
	from, to = from>>(f.Skip&63), to>>(f.Skip&63)
	above := (64 - f.Bits) & 63
	for range f.Numbers {
		step = max(step, abs(int64(to-from)<<above>>above))
		from, to = from>>(f.Bits&63), to>>(f.Bits&63)
	}
	return step
}

// widthFor returns the fewest low bits that cover a distance in either direction.
func widthFor(distance uint64) uint { return uint(bits.Len64(2 * distance)) }

func lowBits(number int64, width uint) uint64 { return uint64(number) & (1<<(width&63) - 1) }

// widthCode returns the code of the narrowest [layout.LowWidth] that covers the last so
// many frames, or [layout.WholeCode].
func (b *speedBound) widthCode(frames uint64) uint {
	const byWidth = 0x7766655432100000 // a digit for each
	if frames > uint64(b.horizon) {
		return layout.WholeCode
	}
	return uint(uint64(byWidth) >> (4 * min(widthFor(b.speed.over(frames)), 15)) & 7)
}

// heightCode returns the code of the narrowest [layout.HeightWidth] that does so.
func (t *track) heightCode(frames uint64, width uint) (code uint) {
	needed := widthFor(t.height.over(frames))
	if needed <= width-2 {
		code = 1
	}
	if needed <= width-3 {
		code = 2
	}
	if needed == 0 {
		code = 3
	}
	return code
}

// pointMove encodes the move of two or three axes, in the last so many frames up to
// their stamp. It returns zero if they must go whole.
func (t *Table) pointMove(s *slot, track *track, x, y, z int64, frames uint64) bitio.Code {
	code := track.widthCode(frames)
	width := layout.LowWidth(code)
	if code == layout.WholeCode || width >= uint(s.width) {
		return 0
	}
	if s.axes == 2 {
		low := lowBits(x, width) | lowBits(y, width)<<(width&63)
		return bitio.NewCode(uint64(code)|low<<layout.WidthCodeBits, layout.WidthCodeBits+2*width)
	}
	const codeBits = layout.WidthCodeBits + layout.HeightCodeBits
	heightCode := track.heightCode(frames, width)
	yWidth, zWidth := width, layout.HeightWidth(heightCode, width)
	if t.height == layout.HeightY {
		yWidth, zWidth = zWidth, yWidth
	}
	low := lowBits(x, width) | (lowBits(y, yWidth)|lowBits(z, zWidth)<<(yWidth&63))<<(width&63)
	return bitio.NewCode(uint64(code|heightCode<<layout.WidthCodeBits)|low<<codeBits, codeBits+width+yWidth+zWidth)
}

// vectorMove is [Table.pointMove] for a vector.
func (t *Table) vectorMove(r rowData, s *slot, frames uint64) bitio.Code {
	var steps layout.Steps
	copy(steps[:], r.axes(s))
	if int(s.axes) < len(steps) {
		return t.pointMove(s, r.track(s), steps[0], steps[1], steps[2], frames)
	}
	code := r.track(s).widthCode(frames)
	width := layout.LowWidth(code)
	if code == layout.WholeCode || width >= uint(s.width) {
		return 0
	}
	var low uint64
	for i, axis := range steps {
		low |= lowBits(axis, width) << (uint(i) * width)
	}
	return bitio.NewCode(uint64(code)|low<<layout.WidthCodeBits, layout.WidthCodeBits+4*width)
}

// rotationMove is [Table.pointMove] for an angle or a quat.
func (r rowData) rotationMove(s *slot, frames uint64) bitio.Code {
	bound, f := r.rotation(s), &s.field.Rotation
	if frames > uint64(bound.horizon) {
		return 0
	}
	needed := widthFor(bound.speed.over(frames))
	for code, width := range f.Widths {
		if uint(width) < needed {
			continue
		}
		move, size, numbers := uint64(code), uint(f.CodeBits), r.code(s)>>(f.Skip&63)
		for range f.Numbers {
			move |= lowBits(int64(numbers), uint(width)) << (size & 63)
			size, numbers = size+uint(width), numbers>>(f.Bits&63)
		}
		return bitio.NewCode(move, size)
	}
	return 0
}

// SetHeight says which axis points up. Clients must be told it with each update.
func (t *Table) SetHeight(height layout.Height) {
	if height == t.height {
		return
	}
	t.height = height
	for i := range t.slots {
		if s := &t.slots[i]; s.axes == 3 {
			for row := range Row(t.rows) {
				*t.data(row).track(s) = track{}
			}
		}
	}
}
