package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A rowData is the memory of a row. It is one pointer and checks no bounds, which
// keeps the hot loops in registers; every index comes from the table's own slots.
type rowData struct{ p unsafe.Pointer }

func (r rowData) word(i int) *uint64 { return (*uint64)(unsafe.Add(r.p, 8*i)) }

// stamp returns the frame of a field's last change, which is 0 before the first commit.
func (r rowData) stamp(field int) uint64 { return *r.word(field) }

// restamp stamps a field, and returns the frames since its last change.
func (r rowData) restamp(s *slot, frame uint64) (gap uint64) {
	gap = frame - r.stamp(s.index)
	*r.word(s.index) = frame
	return gap
}

func (r rowData) code(s *slot) uint64 { return *r.word(s.at) >> (s.shift & 63) & s.mask }

func (r rowData) setCode(s *slot, code uint64) {
	word := r.word(s.at)
	*word ^= (code ^ *word>>(s.shift&63)) & s.mask << (s.shift & 63)
}

func (r rowData) position(s *slot) *positionData {
	return (*positionData)(unsafe.Pointer(r.word(s.trackAt)))
}

func (r rowData) track(s *slot) *track { return (*track)(unsafe.Pointer(r.word(s.trackAt))) }

func (r rowData) axes(s *slot) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(r.word(s.at))), s.axes)
}

// point returns the axes of a position or a vector. Those that it lacks are arbitrary.
func (r rowData) point(s *slot) (x, y, z, w uint64) {
	if s.form == layout.FormPosition {
		p := &r.position(s).point
		return uint64(p[0]), uint64(p[1]), uint64(p[2]), 0
	}
	last := s.at + int(s.axes) - 1
	return *r.word(s.at), *r.word(s.at + 1), *r.word(min(s.at+2, last)), *r.word(last)
}

// bound returns that of any motion field.
func (r rowData) bound(s *slot) *speedBound { return (*speedBound)(unsafe.Pointer(r.word(s.trackAt))) }

// A slot is a field as commits and encoders need it, in one place.
type slot struct {
	form      layout.Form
	shift     uint8 // of a code in its word
	width     uint8 // of a scalar or an axis on the wire, or anyWidth
	axes      uint8 // of a position or a vector
	isPrivate bool
	limits    stepLimits
	index     int // of the field, and so of its stamp
	at        int // the index in the row of a code's word or a vector's axes; or that of a cell
	trackAt   int // the index in the row of a motion field's speeds
	offset    uintptr
	mask      uint64 // of a code, before the shift
	node      *layout.Node
	field     *layout.Field
	shallow   *layout.Node      // the type of what a cell keeps a raw copy of, if it can
	matcher   layout.MapMatcher // of a map, if it can
	shapes    []moveShape
	kernel    *kernelArgs // or nil
}

// anyWidth is the width of a varint.
const anyWidth = 255

func newSlot(f *layout.Field, index int) slot {
	s := slot{form: f.Form, index: index, offset: f.Offset, node: f.Node, field: f, width: anyWidth, isPrivate: f.Condition.IsPrivate()}
	scalar := &f.Node.Scalar
	switch f.Form {
	case layout.FormScalar:
	case layout.FormRotation:
		s.limits = rotationLimits(&f.Rotation)
	case layout.FormPosition:
		s.axes, s.limits = uint8(f.Node.Length), pointLimits()
	case layout.FormVector:
		s.axes, scalar = uint8(f.Node.Length), &f.Node.Elem.Scalar
	default:
		s.shallow = shallowPart(f.Node)
		if f.Node.Kind == layout.KindMap {
			s.matcher = f.Node.Matcher()
		}
		return s
	}
	s.mask = ^uint64(0) >> (64 - scalar.Bits)
	if !scalar.Varying {
		s.width = scalar.Bits
	}
	return s
}
