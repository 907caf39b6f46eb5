package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// An Item is a row whose numbers are to be committed, and what became of it.
type Item struct {
	row   rowData
	value unsafe.Pointer

	// X, Y and Z are [Table.Position], if it moved.
	X, Y, Z float64
	code    uint64 // of the field in hand
	bits    uint64 // of its usual update
	size    uint32 // of that; too large for a code if it has none
	Change  Change
}

// UsualUpdate returns what [Table.WriteUpdate] would write from the baseline that was given to
// [Table.CommitNumbers], if that is a move of each usual field and fits in one code. Otherwise
// it returns zero. It is the same for every audience that the layout's own conditions make,
// but for an owner or a group: see [Table.OnlyMovedSince].
func (it *Item) UsualUpdate() bitio.Code {
	if it.size > bitio.MaxCode {
		return 0
	}
	return bitio.NewCode(it.bits, uint(it.size))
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
// A caller that knows nothing else to have been written can say so.
func (t *Table) NeedsOnlyNumbers(row Row, value layout.Ptr, isRestUntouched bool) bool {
	v := value.Addr()
	for i := 0; i < len(t.cellSlots) && !isRestUntouched; i++ {
		if s := t.cellSlots[i]; !t.skipsUntouched || !t.cell(row, s).isUntouched(s, unsafe.Add(v, s.offset)) {
			return false
		}
	}
	return !t.hasFault(row)
}

// CommitNumbers commits all that lies in the rows themselves. It takes a field at a time, so
// that what is known of the field stays in registers. It needs none of the table's scratch
// space and none of the game's code, so several goroutines may run it for different rows.
//
// With a baseline that is not zero, it also encodes each item's [Item.UsualUpdate].
func (t *Table) CommitNumbers(items []Item, frame, baseline uint64) {
	if len(t.rawWords) == 0 {
		for _, s := range t.scalars {
			t.commitScalars(s, items, frame)
		}
	} else {
		for i := range items {
			t.commitTouchedScalars(items[i:i+1], frame)
		}
	}
	if !t.hasUsualUpdates {
		baseline = 0
	}
	for i := range items {
		it := &items[i]
		it.bits, it.size = 1, 1 // the set of the usual fields
		if it.row.stamp(t.commonStampAt) > baseline {
			it.size = noMove
		}
	}
	for _, s := range t.motionSlots {
		t.commitMotion(s, items, frame, baseline)
	}
}

// joinMoves adds a field's moves to the items' usual updates.
func joinMoves(s *slot, items []Item, baseline uint64) {
	for i := range items {
		it := &items[i]
		if it.size > bitio.MaxCode {
			continue
		}
		move := it.row.move(s, baseline)
		it.bits |= move.Bits() << it.size
		it.size += uint32(move.Len())
		if move == 0 {
			it.size = noMove
		}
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
