package shadow

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// WriteUpdate encodes every visible field that changed after frame baseline, such
// that applying it to any state from baseline to now gives the present one. It
// appends to uses, if that is not nil, the symbols that the bits depend on.
//
// If no field changed, it writes an update of none and reports false.
func (t *Table) WriteUpdate(w *bitio.Writer, row Row, baseline uint64, visible layout.Mask, uses *[]uint32) (changed bool) {
	r := t.data(row)
	for i := range t.layout.Groups {
		fields := t.changedAfter(r, i, baseline, visible[i])
		changed = changed || fields != 0
		t.layout.Groups[i].WriteSet(w, fields)
		for ; fields != 0; fields &= fields - 1 {
			t.writeChange(w, row, &t.slots[64*i+bits.TrailingZeros64(fields)], baseline, uses)
		}
	}
	return changed
}

// changedAfter returns those of some fields of a group that are stamped after baseline.
func (t *Table) changedAfter(r rowData, group int, baseline, fields uint64) (changed uint64) {
	if r.stamp(t.restStampAt) <= baseline {
		fields &= t.motion[group]
	}
	for ; fields != 0; fields &= fields - 1 {
		if r.stamp(64*group+bits.TrailingZeros64(fields)) > baseline {
			changed |= fields & -fields
		}
	}
	return changed
}

// writeChange writes one field of an update.
func (t *Table) writeChange(w *bitio.Writer, row Row, s *slot, baseline uint64, uses *[]uint32) {
	switch s.form {
	case layout.FormPosition, layout.FormVector:
		t.writeMove(w, row, s, baseline, bitio.NewCode(layout.WholeCode, layout.WidthCodeBits))
	case layout.FormRotation:
		t.writeMove(w, row, s, baseline, bitio.NewCode(uint64(len(s.field.Rotation.Widths)), uint(s.field.Rotation.CodeBits)))
	case layout.FormArray:
		t.cell(row, s).writeArray(w, s.node, baseline, uses)
	case layout.FormCollection:
		t.cell(row, s).collection.writeUpdate(w, s.node.Kind == layout.KindSlice, baseline, uses)
	case layout.FormChain:
		c := t.cell(row, s)
		c.history.writeUpdate(w, &c.blob, baseline)
	default:
		t.writeWhole(w, row, s, uses)
	}
}

// writeMove writes a move or, if there is none, the code for a whole value and then that.
func (t *Table) writeMove(w *bitio.Writer, row Row, s *slot, baseline uint64, whole bitio.Code) {
	if move := t.data(row).move(s, baseline); move != 0 {
		w.Code(move)
		return
	}
	w.Code(whole)
	t.writeWhole(w, row, s, nil)
}

// ChangedSince reports whether a visible field changed after frame baseline.
func (t *Table) ChangedSince(row Row, baseline uint64, visible layout.Mask) bool {
	for group := range t.layout.Groups {
		if t.changedAfter(t.data(row), group, baseline, visible[group]) != 0 {
			return true
		}
	}
	return false
}
