package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Change says what a commit found.
type Change uint8

// The flags of a Change.
const (
	Changed Change = 1 << iota // some field changed, perhaps the position
	Moved                      // the position changed
	Resized                    // a field of no fixed size changed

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
	t.CommitNumbers(items[:], frame)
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

// An Item is a row whose numbers are to be committed, and what became of it.
type Item struct {
	row   rowData
	value unsafe.Pointer
	code  uint64 // of the field in hand

	Change Change
	// X, Y and Z are [Table.Position], if it moved.
	X, Y, Z float64
	// Update is set by [Table.EncodeUsual], to zero if it has none.
	Update bitio.Code
}

// Done reports whether the item's commit is over. If not, it has a bad value: [Table.Commit]
// must finish the job, and the two changes together are the result.
func (it *Item) Done() bool { return it.Change&badValue == 0 }

func (t *Table) item(row Row, v unsafe.Pointer) Item { return Item{row: t.data(row), value: v} }

// Prepare makes an item for a row that has had its first commit.
func (t *Table) Prepare(it *Item, row Row, v layout.Ptr) {
	it.row, it.value, it.Change = t.data(row), v.Addr(), 0
}

// IsAllNumbers reports whether [Table.NeedsOnlyNumbers] is true of every row.
func (t *Table) IsAllNumbers() bool { return len(t.cellSlots)+len(t.faults) == 0 }

// NeedsOnlyNumbers reports whether [Table.CommitNumbers] can do a row's commit. It only reads the table.
func (t *Table) NeedsOnlyNumbers(row Row, value layout.Ptr) bool {
	v := value.Addr()
	for _, s := range t.cellSlots {
		if !t.skipsUntouched || !t.cell(row, s).isUntouched(s, unsafe.Add(v, s.offset)) {
			return false
		}
	}
	return !t.hasFault(row)
}

// CommitNumbers commits all that lies in the rows themselves. It takes a field at a time, so
// that what is known of the field stays in registers. It needs none of the table's scratch
// space and none of the game's code, so several goroutines may run it for different rows.
func (t *Table) CommitNumbers(items []Item, frame uint64) {
	for _, s := range t.motionSlots {
		t.commitNumber(s, items, frame)
	}
	if len(t.rawWords) == 0 {
		for _, s := range t.scalars {
			t.commitNumber(s, items, frame)
		}
		return
	}
	for i := range items {
		t.commitTouchedScalars(items[i:i+1], frame)
	}
}

func (t *Table) commitNumber(s *slot, items []Item, frame uint64) {
	switch s.form {
	case layout.FormPosition:
		t.commitPositions(s, items, frame)
	case layout.FormVector:
		t.commitVectors(s, items, frame)
	case layout.FormRotation:
		commitRotations(s, items, frame)
	default:
		t.commitScalars(s, items, frame)
	}
}

func (t *Table) commitScalars(s *slot, items []Item, frame uint64) {
	s.quantize(items)
	for i := range items {
		if it := &items[i]; it.code != it.row.code(s) {
			it.row.setCode(s, it.code)
			it.Change |= t.stampRest(it.row, s, frame)
		}
	}
}

// stampRest stamps a field that is not a motion field.
func (t *Table) stampRest(r rowData, s *slot, frame uint64) Change {
	*r.word(s.index), *r.word(t.restStampAt) = frame, frame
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
			change = t.stampRest(r, s, frame) | Resized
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
	*r.word(0), *r.word(t.restStampAt) = frame, frame // even if there is no field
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
