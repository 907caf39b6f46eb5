package shadow

import (
	"math/bits"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// This file encodes moves. A move has enough low bits of each number to cover the farthest
// that it can have gone in some frames: those from the baseline to its stamp.

// A moveShape is where the bits of a move go. A field has one for each number of binary digits
// that its distance can have, and with three axes, for each that its climb can have too.
type moveShape struct {
	size   uint8    // in all; noMove if the field must go whole
	codes  uint8    // that it starts with
	widths [4]uint8 // of each number
	at     [4]uint8
	_      [6]byte
}

const (
	noMove = 64
	// pointDigits is more than the digits of any distance that a point's speed can give.
	pointDigits = 18
)

// bitsToCover returns the fewest low bits that cover a distance of so many digits, either way.
func bitsToCover(digits int) uint8 { return uint8(digits + min(digits, 1)) }

func newShape(codes, codeBits uint8, widths ...uint8) moveShape {
	shape := moveShape{size: codeBits, codes: codes}
	for i, width := range widths {
		shape.widths[i], shape.at[i] = width, shape.size
		shape.size += width
	}
	return shape
}

func (s *slot) makeShapes(height layout.Height) {
	s.shapes = nil
	switch {
	case s.form == layout.FormRotation:
		for digits := range 32 {
			s.shapes = append(s.shapes, rotationShape(&s.field.Rotation, bitsToCover(digits)))
		}
	case s.form.IsMotion():
		for i := range pointDigits * pointDigits {
			s.shapes = append(s.shapes, s.pointShape(bitsToCover(i/pointDigits), bitsToCover(i%pointDigits), height))
		}
	}
}

func rotationShape(f *layout.RotationFormat, needed uint8) moveShape {
	code := slices.IndexFunc(f.Widths, func(width uint8) bool { return width >= needed })
	if code < 0 {
		return moveShape{size: noMove}
	}
	return newShape(uint8(code), f.CodeBits, slices.Repeat(f.Widths[code:code+1], int(f.Numbers))...)
}

// widthCode returns the code of the narrowest [layout.LowWidth] of so many bits, or [layout.WholeCode].
func widthCode(needed uint8) (code uint) {
	for code < layout.WholeCode && layout.LowWidth(code) < uint(needed) {
		code++
	}
	return code
}

func (s *slot) pointShape(needed, neededToClimb uint8, height layout.Height) moveShape {
	code := widthCode(needed)
	width := layout.LowWidth(code)
	if code == layout.WholeCode || width >= uint(s.width) {
		return moveShape{size: noMove}
	}
	widths := [4]uint8{uint8(width), uint8(width), uint8(width), uint8(width)}
	if s.axes != 3 {
		return newShape(uint8(code), layout.WidthCodeBits, widths[:s.axes]...)
	}
	heightCode := uint(1<<layout.HeightCodeBits - 1)
	for heightCode > 0 && layout.HeightWidth(heightCode, width) < uint(neededToClimb) {
		heightCode--
	}
	widths[height.Axis()] = uint8(layout.HeightWidth(heightCode, width))
	return newShape(uint8(code|heightCode<<layout.WidthCodeBits), layout.WidthCodeBits+layout.HeightCodeBits, widths[:3]...)
}

// move returns that of a motion field, or zero if it must go whole or has not changed since baseline.
func (r rowData) move(s *slot, baseline uint64) bitio.Code {
	bound, frames := r.bound(s), r.stamp(s.index)-baseline
	if !bound.covers(frames) {
		return 0
	}
	var x, y, z, w uint64
	index := bits.Len64(bound.speed.over(frames))
	if s.form == layout.FormRotation {
		f := &s.field.Rotation
		x = r.code(s) >> (f.Skip & 63)
		y = x >> (f.Bits & 63)
		z = y >> (f.Bits & 63)
	} else {
		x, y, z, w = r.point(s)
		index = index*pointDigits + bits.Len64(r.track(s).height.over(frames))
	}
	shape := &s.shapes[index]
	if shape.size == noMove {
		return 0
	}
	return bitio.NewCode(uint64(shape.codes)|shape.place(0, x)|shape.place(1, y)|shape.place(2, z)|shape.place(3, w), uint(shape.size))
}

func (shape *moveShape) place(i int, number uint64) uint64 {
	return number & (1<<(shape.widths[i]&63) - 1) << (shape.at[i] & 63)
}
