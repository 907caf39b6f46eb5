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
	Resized                    // a field of no fixed size changed, and updates may take more or fewer bits

	badValue // never leaves the package
)

// Commit quantizes v, compares it with the row, and stamps the fields that
// differ with frame. Frames start at 1 and never go back. A row may be
// committed again in the same frame until that frame has been encoded.
//
// A field with a bad value keeps its last good one, and is reported once until
// it is good again. A first commit stamps every field; a bad one is then the
// valid value nearest to zero.
func (t *Table) Commit(row Row, v layout.Ptr, frame uint64) Change {
	if t.data(row).stamp(0) == 0 {
		return t.commitFirst(row, v.Addr(), frame)
	}
	items := [1]Item{t.item(row, v.Addr())}
	t.CommitNumbers(items[:], frame, 0)
	change := items[0].Change
	if change&badValue != 0 || t.hasFault(row) {
		return change&^badValue | t.commitEach(row, v.Addr(), frame)
	}
	for _, s := range t.cellSlots {
		if !t.skipsUntouched || !t.cell(row, s).isUntouched(s, unsafe.Add(v.Addr(), s.offset)) {
			change |= t.commitField(row, s, v.Addr(), frame)
		}
	}
	return change
}

// stampRest stamps a field that is not a motion field.
func (t *Table) stampRest(r rowData, s *slot, frame uint64) Change {
	*r.word(s.index), *r.word(t.restStampAt) = frame, frame
	if !s.isPrivate {
		*r.word(t.commonStampAt) = frame
	}
	return Changed
}

// commitField commits any one field, and notes whether it is bad.
func (t *Table) commitField(row Row, s *slot, v unsafe.Pointer, frame uint64) (change Change) {
	r, p := t.data(row), unsafe.Add(v, s.offset)
	var err error
	if s.form == layout.FormScalar || s.form.IsMotion() {
		items := [1]Item{t.item(row, v)}
		t.commitNumber(s, items[:], frame)
		change = items[0].Change
	} else {
		var changed bool
		changed, err = t.commitCell(row, s, p, frame)
		if changed {
			change = t.stampRest(r, s, frame) | t.cell(row, s).resizing()
		}
	}
	if change == badValue || err != nil {
		t.noteBad(row, s, p, err)
		return 0
	}
	t.noteGood(row, s)
	return change
}

// commitEach looks at every field, for a row that is new or has a bad one.
func (t *Table) commitEach(row Row, v unsafe.Pointer, frame uint64) (change Change) {
	for i := range t.slots {
		change |= t.commitField(row, &t.slots[i], v, frame)
	}
	return change
}

// commitFirst starts each field at the valid value nearest to zero, and then commits it.
func (t *Table) commitFirst(row Row, v unsafe.Pointer, frame uint64) Change {
	r := t.data(row)
	*r.word(0), *r.word(t.restStampAt), *r.word(t.commonStampAt) = frame, frame, frame // even if there is no field
	for i := range t.slots {
		*r.word(i) = frame
		switch s := &t.slots[i]; s.form {
		case layout.FormPosition:
		case layout.FormVector:
			for axis := range r.axes(s) {
				r.axes(s)[axis] = int64(s.node.Elem.Scalar.Blank() + s.node.Elem.Scalar.Lo)
			}
		case layout.FormScalar, layout.FormRotation:
			r.setCode(s, s.node.Scalar.Blank())
		default:
			t.blankCell(t.cell(row, s), s, frame)
		}
	}
	for i := range t.rawWords {
		t.rawWords[i].refresh(r, v)
	}
	t.commitEach(row, v, frame)
	if t.position != nil {
		return Changed | Moved
	}
	return Changed
}
