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

		// Short codes gather in a register, and go to the writer many at once.
		var short bitio.Code
		if group := &t.layout.Groups[i]; fields == group.Usual && fields != 0 {
			short = bitio.NewCode(1, 1)
		} else {
			group.WriteSet(w, fields)
		}
		for ; fields != 0; fields &= fields - 1 {
			s := &t.slots[64*i+bits.TrailingZeros64(fields)]
			code := t.shortChange(r, s, baseline)
			if code == 0 || short.Len()+code.Len() > bitio.MaxCode {
				w.Code(short)
				short = 0
			}
			if code == 0 {
				t.writeLongChange(w, row, s, baseline, uses)
			}
			short = short.Then(code)
		}
		w.Code(short)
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

// shortChange returns a field's part of an update if that is a move or a number of a
// fixed width, and otherwise zero.
func (t *Table) shortChange(r rowData, s *slot, baseline uint64) bitio.Code {
	frames := r.stamp(s.index) - baseline
	switch {
	case s.form == layout.FormPosition:
		p := r.position(s)
		return t.pointMove(s, &p.track, int64(p.point[0]), int64(p.point[1]), int64(p.point[2]), frames)
	case s.form == layout.FormRotation:
		return r.rotationMove(s, frames)
	case s.form == layout.FormVector:
		return t.vectorMove(r, s, frames)
	case s.width <= bitio.MaxCode:
		return bitio.NewCode(r.code(s), uint(s.width))
	}
	return 0
}

// writeLongChange writes a field that has no short change.
func (t *Table) writeLongChange(w *bitio.Writer, row Row, s *slot, baseline uint64, uses *[]uint32) {
	switch s.form {
	case layout.FormPosition, layout.FormVector:
		w.Bits(layout.WholeCode, layout.WidthCodeBits)
		t.writeWhole(w, row, s, uses)
	case layout.FormRotation:
		w.Bits(uint64(len(s.field.Rotation.Widths)), int(s.field.Rotation.CodeBits))
		t.writeWhole(w, row, s, uses)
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

// ChangedSince reports whether a visible field changed after frame baseline.
func (t *Table) ChangedSince(row Row, baseline uint64, visible layout.Mask) bool {
	for group := range t.layout.Groups {
		if t.changedAfter(t.data(row), group, baseline, visible[group]) != 0 {
			return true
		}
	}
	return false
}
