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
		t.writeGroup(w, row, i, fields, baseline, uses)
	}
	return changed
}

// changedAfter returns those of some fields of a group that are stamped after baseline.
func (t *Table) changedAfter(r rowData, group int, baseline, fields uint64) (changed uint64) {
	latestAt := t.restStampAt
	if fields&t.private[group] == 0 {
		latestAt = t.commonStampAt
	}
	if r.stamp(latestAt) <= baseline {
		fields &= t.motion[group]
	}
	for ; fields != 0; fields &= fields - 1 {
		_, isAfter := bits.Sub64(baseline, r.stamp(64*group+bits.TrailingZeros64(fields)), 0) // no branch could be predicted
		changed |= fields & -fields & -isAfter
	}
	return changed
}

// writeGroup says which of a group's fields an update has, and writes those. Most are
// one code each, which it writes with no call.
func (t *Table) writeGroup(w *bitio.Writer, row Row, group int, fields, baseline uint64, uses *[]uint32) {
	const room = 65 * bitio.MaxCode
	r, slots, set := t.data(row), t.slots[64*group:], t.layout.Groups[group].CommonSet(fields)
	if set == 0 {
		t.layout.Groups[group].WriteSet(w, fields)
	}
	buf, at := w.Lend(w.Len() + room)
	at = at.Put(buf, set.Bits(), set.Len())
	for ; fields != 0; fields &= fields - 1 {
		s, code := &slots[bits.TrailingZeros64(fields)], bitio.Code(0)
		if s.form.IsMotion() {
			code = r.move(s, baseline)
		} else if s.width <= bitio.MaxCode {
			code = bitio.NewCode(r.code(s), uint(s.width))
		}
		if code != 0 {
			at = at.Put(buf, code.Bits(), code.Len())
			continue
		}
		w.TakeBack(at)
		t.writeChange(w, row, s, baseline, uses)
		buf, at = w.Lend(w.Len() + room)
	}
	w.TakeBack(at)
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

// OnlyMovedSince reports whether no field but the motion fields changed after frame baseline.
func (t *Table) OnlyMovedSince(row Row, baseline uint64) bool {
	return t.data(row).stamp(t.restStampAt) <= baseline
}

// LastChange returns the last frame in which a visible field changed.
func (t *Table) LastChange(row Row, visible layout.Mask) (frame uint64) {
	r := t.data(row)
	for field := range visible.All() {
		frame = max(frame, r.stamp(field))
	}
	return frame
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
