package layout

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A motion field is a position, a vector, an angle or a quat. Each is a few whole
// numbers that change a little at a time, so an update carries only their low bits:
// a move. The reader takes the nearest numbers that have those bits.

// Steps are a motion field's numbers: its axes, its angle, or a quat's three
// components and then the index of its fourth.
type Steps [4]int64

// A Height is the index of the axis that points up. Of three axes it tends to change
// least, so a move gives it a width of its own.
type Height uint8

// The axes that can point up.
const (
	HeightZ Height = iota
	HeightY
)

// Axis returns the index of the axis.
func (h Height) Axis() int { return 2 - int(h&1) }

// The codes with which a move of a position or a vector starts.
const (
	// WidthCodeBits is the size of the code for [LowWidth].
	WidthCodeBits = 3
	// WholeCode is the width code of a whole value.
	WholeCode = 7
	// HeightCodeBits is the size of the code for [HeightWidth].
	HeightCodeBits = 2
)

// LowWidth returns the bits per axis of a width code: 4, 5, 6, 7, 8, 10, 13, or 0
// for whole.
func LowWidth(code uint) uint { return 0x0da87654 >> (4 * code & 31) & 15 }

// HeightWidth returns the bits of the height, where the other axes take width.
func HeightWidth(code, width uint) uint {
	return [...]uint{width, width - 2, width - 3, 0}[code%4]
}

// A RotationFormat is how an angle or a quat travels in an update: a code, and then the
// low bits of each of its numbers. The code after the last of Widths means whole.
type RotationFormat struct {
	Numbers  uint8 // how many: one or three
	Bits     uint8 // of each, whole
	Skip     uint8 // the bits before them in a scalar's code, which hold a quat's index
	CodeBits uint8
	Widths   []uint8 // from the narrowest
}

func rotationFormat(n *Node) RotationFormat {
	const mostWithOneWidth = 8
	f := RotationFormat{Numbers: 1, Bits: n.Scalar.Bits}
	if n.Kind == KindQuat {
		f = RotationFormat{Numbers: 3, Bits: uint8(n.Scalar.componentBits()), Skip: 2}
	}
	if f.Bits <= mostWithOneWidth {
		f.CodeBits, f.Widths = 1, []uint8{max(f.Bits, 3) - 3}
	} else {
		f.CodeBits, f.Widths = 2, []uint8{f.Bits - 6, f.Bits - 4, f.Bits - 2}
	}
	return f
}

func (f *RotationFormat) steps(code uint64) (steps Steps) {
	steps[3] = int64(code & (1<<f.Skip - 1))
	for i := range f.Numbers {
		steps[i] = int64(code >> (f.Skip + i*f.Bits) & (1<<f.Bits - 1))
	}
	return steps
}

// code undoes steps. Numbers wrap, as an angle's must.
func (f *RotationFormat) code(steps *Steps) uint64 {
	code := uint64(steps[3]) & (1<<f.Skip - 1)
	for i := range f.Numbers {
		code |= uint64(steps[i]) & (1<<f.Bits - 1) << (f.Skip + i*f.Bits)
	}
	return code
}

// A Move is what an open or an update says of a motion field.
type Move struct {
	Steps Steps
	// Partial says that Steps holds only low bits, so many of each.
	Partial bool
	widths  [4]uint8
}

// ApplyTo turns the numbers last received into the new ones.
func (m *Move) ApplyTo(steps *Steps) {
	if !m.Partial {
		*steps = m.Steps
		return
	}
	for i, width := range m.widths {
		steps[i] += (m.Steps[i] - steps[i]) << (64 - width) >> (64 - width)
	}
}

// ReadMove decodes a motion field of an update.
func (f *Field) ReadMove(r *bitio.Reader, height Height) Move {
	m, numbers, width := Move{Partial: true}, f.Node.Length, uint(0)
	if f.Form == FormRotation {
		code := int(r.Bits(int(f.Rotation.CodeBits)))
		if code == len(f.Rotation.Widths) {
			return f.ReadWhole(r)
		}
		numbers, width = int(f.Rotation.Numbers), uint(f.Rotation.Widths[code])
	} else {
		width = LowWidth(uint(r.Bits(WidthCodeBits)))
		if width == 0 {
			return f.ReadWhole(r)
		}
	}
	for i := range numbers {
		m.widths[i] = uint8(width)
	}
	if f.Form != FormRotation && numbers == 3 {
		m.widths[height.Axis()] = uint8(HeightWidth(uint(r.Bits(HeightCodeBits)), width))
	}
	for i := range numbers {
		m.Steps[i] = int64(r.Bits(int(m.widths[i])))
	}
	return m
}

// ReadReplayMove decodes a motion field of an update in a replay.
func (f *Field) ReadReplayMove(r *bitio.Reader) Move {
	var width uint
	if f.Form == FormPosition {
		width = LowWidth(uint(r.Bits(WidthCodeBits)))
	}
	if width == 0 {
		return f.ReadWhole(r)
	}
	m := Move{Partial: true}
	for i := range f.Node.Length {
		m.Steps[i], m.widths[i] = int64(r.Bits(int(width))), uint8(width)
	}
	return m
}

// ReadWhole decodes the whole value of a motion field.
func (f *Field) ReadWhole(r *bitio.Reader) (m Move) {
	switch n := f.Node; f.Form {
	case FormPosition:
		q := n.ReadPoint(r, 0)
		m.Steps = Steps{int64(q[0]), int64(q[1]), int64(q[2])}
	case FormRotation:
		m.Steps = f.Rotation.steps(n.Scalar.readCode(r))
	default:
		for i := range n.Length {
			m.Steps[i] = int64(n.Elem.Scalar.readCode(r) + n.Elem.Scalar.Lo)
		}
	}
	return m
}

// QuantizeSteps returns the numbers of the motion field at p, and whether they are in range.
func (f *Field) QuantizeSteps(p unsafe.Pointer) (steps Steps, ok bool) {
	switch n := f.Node; f.Form {
	case FormPosition:
		q, ok := n.QuantizePoint(p)
		return Steps{int64(q[0]), int64(q[1]), int64(q[2])}, ok
	case FormRotation:
		code, ok := n.Scalar.Quantize(p)
		return f.Rotation.steps(code), ok
	default:
		s := &n.Elem.Scalar
		ok = true
		for i := range n.Length {
			steps[i] = s.quanta(LoadFloat(p, i, s.Wide()))
			ok = ok && uint64(steps[i])-s.Lo <= s.Span
		}
		return steps, ok
	}
}

// StoreSteps undoes [Field.QuantizeSteps]. Whatever the numbers, the value is in range.
func (f *Field) StoreSteps(p unsafe.Pointer, steps *Steps) {
	switch n := f.Node; f.Form {
	case FormPosition:
		n.StorePoint(p, Point{int32(steps[0]), int32(steps[1]), int32(steps[2])})
	case FormRotation:
		n.Scalar.store(p, f.Rotation.code(steps))
	default:
		s := &n.Elem.Scalar
		for i := range n.Length {
			StoreFloat(p, i, s.Wide(), s.units(min(max(steps[i], int64(s.Lo)), int64(s.Lo+s.Span))))
		}
	}
}
