package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// hasFault reports whether a row's last commit met a bad value.
func (t *Table) hasFault(row Row) bool { return len(t.faults) > 0 && t.faults[row] != nil }

// faultsOf returns the fields whose value at the row's last commit was bad.
func (t *Table) faultsOf(row Row) layout.Mask {
	if row == ZeroRow {
		return t.zeroFaults
	}
	return t.faults[row]
}

// noteBad records that the field at p is bad, and reports it if that is news. For a
// number, err is nil, and is only built if it is needed.
func (t *Table) noteBad(row Row, s *slot, p unsafe.Pointer, err error) {
	if t.faults[row].Has(s.index) {
		return
	}
	if t.faults[row] == nil {
		t.faults[row] = layout.NewMask(len(t.slots))
	}
	t.faults[row].Set(s.index)
	if err == nil {
		e := layout.Encoder{Writer: new(bitio.Writer)}
		e.Encode(s.node, p)
		err = e.Err
	}
	if t.report != nil {
		t.report(s.field.Name, err)
	}
}

func (t *Table) noteGood(row Row, s *slot) {
	if !t.hasFault(row) {
		return
	}
	t.faults[row].Clear(s.index)
	if t.faults[row].Count() == 0 {
		delete(t.faults, row)
	}
}
