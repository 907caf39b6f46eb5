package shadow

import (
	"math/bits"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A rowData is the memory of a row. It is one pointer and checks no bounds, which
// keeps the hot loops in registers; every index comes from the table's own slots.
type rowData struct{ p unsafe.Pointer }

func (r rowData) word(i int) *uint64 { return (*uint64)(unsafe.Add(r.p, 8*i)) }

// stamp returns the frame of a field's last change, which is 0 before the first commit.
func (r rowData) stamp(field int) uint64 { return *r.word(field) }

func (r rowData) track(s *slot) *track { return (*track)(unsafe.Add(r.p, 8*s.at)) }

func (r rowData) code(s *slot) uint64 { return *r.word(s.at) >> (s.shift & 63) & s.mask }

// setCode stores a scalar's code and, if that is a change, stamps it.
func (r rowData) setCode(s *slot, code, frame uint64) Change {
	word := r.word(s.at)
	difference := (code ^ *word>>(s.shift&63)) & s.mask
	if difference == 0 {
		return 0
	}
	*word ^= difference << (s.shift & 63)
	*r.word(s.index) = frame
	return Changed
}

// A slot is a field as commits and encoders need it, in one place.
type slot struct {
	form   layout.Form
	load   load
	shift  uint8 // of a scalar's code in its word
	width  uint8 // of a scalar on the wire, or 0 if that is not fixed
	axes   uint8 // of a position
	index  int   // of the field, and so of its stamp
	at     int   // the index in the row of a scalar's word, a track or a cell
	offset uintptr
	mask   uint64 // of a scalar's code, before the shift

	// With a load, a good value is from lo to lo+span, and its code is the
	// masked distance from lo.
	lo, span uint64
	scale    float64

	node *layout.Node
}

// A load is how a commit gets a number out of a field without making a call.
type load uint8

const (
	noLoad load = iota
	load8
	load16
	load32
	load64
	loadFloat32 // and scale it
	loadFloat64
)

func newSlot(f *layout.Field, index int) slot {
	n, scalar := f.Node, &f.Node.Scalar
	s := slot{form: f.Form, index: index, offset: f.Offset, lo: scalar.Lo, span: scalar.Span, scale: scalar.Scale, node: n}
	if f.Form == layout.FormPosition {
		s.load, s.axes = floatLoad(scalar), uint8(n.Length)
	}
	if f.Form != layout.FormScalar {
		return s
	}
	s.mask = ^uint64(0) >> (64 - scalar.Bits)
	if !scalar.Varying {
		s.width = scalar.Bits
	}
	if scalar.OverflowsInt || scalar.IsFineAngle() {
		return s // only Scalar.Quantize gets these right
	}
	switch n.Kind {
	case layout.KindBool, layout.KindInt:
		s.load = load8 + load(bits.TrailingZeros(uint(n.Size)))
	case layout.KindStepped:
		s.load = floatLoad(scalar)
	case layout.KindAngle:
		// lo is a whole number of turns, so the mask wraps the angle.
		s.load, s.span = floatLoad(scalar), 2*layout.MaxQuanta
		s.lo -= layout.MaxQuanta
	}
	return s
}

func floatLoad(s *layout.Scalar) load {
	if s.Wide() {
		return loadFloat64
	}
	return loadFloat32
}
