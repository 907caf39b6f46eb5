package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A Change says what a commit found.
type Change uint8

// The flags of a Change.
const (
	Changed Change = 1 << iota // some field changed, perhaps the position
	Moved                      // the position changed

	badPosition // never leaves the package
)

// Commit quantizes v, compares it with the row, and stamps the fields that
// differ with frame. Frames start at 1 and never go back. A row may be
// committed again in the same frame until that frame has been encoded.
//
// A field with a bad value keeps its last good one, and is reported once until
// it is good again. A first commit stamps every field; a bad one is then the
// valid value nearest to zero.
func (t *Table) Commit(row Row, v layout.Ptr, frame uint64) Change {
	r := t.data(row)
	if r.stamp(0) == 0 || t.HasFault(row) {
		return t.commitAll(row, v.Addr(), frame)
	}
	var change Change
	if s := t.position; s != nil {
		change = r.commitPosition(s, v.Addr(), frame)
		if change == badPosition {
			return t.commitAll(row, v.Addr(), frame)
		}
	}
	slots := t.others
	if len(t.raw.words) > 0 {
		slots = t.raw.refresh(t.touched, r, v.Addr())
	}
	done, numbers := r.commitNumbers(slots, v.Addr(), frame)
	if done == len(slots) {
		return change | numbers
	}
	return change | numbers | t.commitSlots(row, slots[done:], v.Addr(), frame)
}

// commitSlots commits any slots but the position.
func (t *Table) commitSlots(row Row, slots []*slot, v unsafe.Pointer, frame uint64) (change Change) {
	for r := t.data(row); len(slots) > 0; {
		done, numbers := r.commitNumbers(slots, v, frame)
		change |= numbers
		if done == len(slots) {
			break
		}
		s := slots[done]
		change |= t.commitOther(row, r, s, unsafe.Add(v, s.offset), frame)
		slots = slots[done+1:]
	}
	return change
}

// commitNumbers commits slots until one has no load or a bad value, and returns
// how many it did. It is Scalar.Quantize for the common cases, without a call.
func (r rowData) commitNumbers(slots []*slot, v unsafe.Pointer, frame uint64) (done int, change Change) {
	for i, s := range slots {
		p := unsafe.Add(v, s.offset)
		var code uint64
		// Subtracting in the field's own width makes its sign irrelevant.
		switch s.load {
		case load8:
			code = uint64(*(*uint8)(p) - uint8(s.lo))
		case load16:
			code = uint64(*(*uint16)(p) - uint16(s.lo))
		case load32:
			code = uint64(*(*uint32)(p) - uint32(s.lo))
		case load64:
			code = *(*uint64)(p) - s.lo
		case loadFloat32:
			code = uint64(layout.Quanta(float64(*(*float32)(p)), s.scale)) - s.lo
		case loadFloat64:
			code = uint64(layout.Quanta(*(*float64)(p), s.scale)) - s.lo
		default:
			return i, change
		}
		if code > s.span {
			return i, change
		}
		change |= r.setCode(s, code, frame)
	}
	return len(slots), change
}

// commitPosition is Node.QuantizePoint and its comparison, without a call.
func (r rowData) commitPosition(s *slot, v unsafe.Pointer, frame uint64) Change {
	x, y, z := layout.LoadAxes(unsafe.Add(v, s.offset), s.axes, s.load == loadFloat64)
	qx, qy, qz := layout.Quanta(x, s.scale), layout.Quanta(y, s.scale), layout.Quanta(z, s.scale)
	if uint64(qx)-s.lo > s.span || uint64(qy)-s.lo > s.span || uint64(qz)-s.lo > s.span {
		return badPosition
	}
	track := r.track(s)
	step := distance(qx-int64(track.X), qy-int64(track.Y), qz-int64(track.Z))
	if step == 0 {
		return 0
	}
	track.Point = layout.Point{X: int32(qx), Y: int32(qy), Z: int32(qz)}
	last := r.stamp(s.index)
	*r.word(s.index) = frame
	track.speed = track.speed.after(step, last, frame)
	return Changed | Moved
}

func (t *Table) commitOther(row Row, r rowData, s *slot, p unsafe.Pointer, frame uint64) Change {
	if s.form == layout.FormScalar {
		code, ok := s.node.Scalar.Quantize(p)
		if ok {
			return r.setCode(s, code, frame)
		}
		t.fault(row, s, p, nil)
	} else if changed, err := t.commitCell(t.cell(row, s), s, p, frame); err != nil {
		t.fault(row, s, p, err)
	} else if changed {
		*r.word(s.index) = frame
		return Changed
	}
	return 0
}

// commitAll looks at every field, for a row that is new or has a bad field.
func (t *Table) commitAll(row Row, v unsafe.Pointer, frame uint64) Change {
	r := t.data(row)
	first := r.stamp(0) == 0
	if first {
		t.blank(row, frame)
	}
	if len(t.raw.words) > 0 {
		t.raw.refresh(t.touched, r, v)
	}
	clear(t.failed)
	var change Change
	if s := t.position; s != nil {
		change = r.commitPosition(s, v, frame)
		if change == badPosition {
			t.fault(row, s, unsafe.Add(v, s.offset), nil)
			change = 0
		}
	}
	change |= t.commitSlots(row, t.others, v, frame)
	if t.failed.Count() > 0 {
		copy(t.faults[row], t.failed)
	} else if len(t.faults) > 0 {
		delete(t.faults, row)
	}
	if first {
		change = Changed
		if t.position != nil {
			r.track(t.position).speed = 0
			change |= Moved
		}
	}
	return change
}

// blank sets each field of a new row to the valid value nearest to zero.
func (t *Table) blank(row Row, frame uint64) {
	r := t.data(row)
	*r.word(0) = frame // even if there is no field
	for i := range t.slots {
		s := &t.slots[i]
		*r.word(i) = frame
		switch s.form {
		case layout.FormPosition:
		case layout.FormScalar:
			r.setCode(s, s.node.Scalar.Blank(), frame)
		default:
			t.blankCell(t.cell(row, s), s, frame)
		}
	}
}

// fault records that the field at p is bad, and reports it if that is news.
// For a scalar or a position, err is nil, and is only built if it is needed.
func (t *Table) fault(row Row, s *slot, p unsafe.Pointer, err error) {
	field := s.index
	t.failed.Set(field)
	if t.faults[row].Has(field) {
		return
	}
	if t.faults[row] == nil {
		t.faults[row] = layout.NewMask(len(t.slots))
	}
	t.faults[row].Set(field)
	switch s.form {
	case layout.FormScalar:
		err = s.node.Scalar.Fault(s.node.Value(p))
	case layout.FormPosition:
		err = s.node.PointFault(p)
	}
	if t.report != nil {
		t.report(t.layout.Fields[field].Name, err)
	}
}

// Differs returns the first field in which v has a good value that the row
// lacks. It changes no row, and ignores the marks of keyed lists.
func (t *Table) Differs(row Row, v layout.Ptr) (field string, differs bool) {
	r := t.data(row)
	for i := range t.slots {
		s := &t.slots[i]
		p := unsafe.Add(v.Addr(), s.offset)
		switch {
		case r.stamp(i) == 0:
			differs = true
		case s.form == layout.FormScalar:
			code, ok := s.node.Scalar.Quantize(p)
			differs = ok && code != r.code(s)
		case s.form == layout.FormPosition:
			q, ok := s.node.QuantizePoint(p)
			differs = ok && q != r.track(s).Point
		default:
			differs = t.compareCell(t.cell(row, s), s, p)
		}
		if differs {
			return t.layout.Fields[i].Name, true
		}
	}
	return "", false
}
