package layout

import "unsafe"

// A record is the memory of a row. It is one pointer and checks no bounds, which
// keeps the hot loops in registers; every index comes from the table's own slots.
type record struct{ p unsafe.Pointer }

func (r record) word(i int) *uint64 { return (*uint64)(unsafe.Add(r.p, 8*i)) }

// stamp returns the frame of a field's last change, which is 0 before the first commit.
func (r record) stamp(field int) uint64 { return *r.word(field) }

func (r record) track(s *slot) *track { return (*track)(unsafe.Add(r.p, 8*s.at)) }

func (r record) code(s *slot) uint64 { return *r.word(s.at) >> (s.shift & 63) & s.mask }

// setCode stores a scalar's code and, if that is a change, stamps it.
func (r record) setCode(s *slot, code, frame uint64) Change {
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
	form   form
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

	node *node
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

func newSlot(f *Field, index int) slot {
	n, scalar := f.node, &f.node.scalar
	s := slot{form: f.form, index: index, offset: f.offset, lo: scalar.lo, span: scalar.span, scale: scalar.scale, node: n}
	if f.form == formPosition {
		s.load, s.axes = loadFloat32+load(scalar.op-opStep32), uint8(n.length)
	}
	if f.form != formScalar {
		return s
	}
	s.mask = ^uint64(0) >> (64 - scalar.bits)
	if !scalar.varying {
		s.width = scalar.bits
	}
	if scalar.cramped || scalar.isFineAngle() {
		return s // only scalar.quantize gets these right
	}
	switch n.kind {
	case KindBool, KindInt:
		s.load = load8 + load(scalar.op%opInt8)
	case KindStepped:
		s.load = loadFloat32 + load(scalar.op-opStep32)
	case KindAngle:
		// lo is a whole number of turns, so the mask wraps the angle.
		s.load, s.span = loadFloat32+load(scalar.op-opAngle32), 2*maxQuanta
		s.lo -= maxQuanta
	}
	return s
}
