package shadow

import (
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// WriteOpen encodes a row's whole state for a reader that has the baseline: the
// visible fields that differ from it, and which hidden fields the reader must
// zero because the baseline sets them. It appends to uses, if that is not nil,
// the symbols that the bits depend on, perhaps more than once each.
//
// The baseline is a row that was committed once, from the value that the reader
// will pass to mirror.Mirror.Apply.
func (t *Table) WriteOpen(w *bitio.Writer, row, baseline Row, visible layout.Mask, uses *[]uint32) {
	// Where the baseline's value was bad, its row is not what the reader holds.
	t.writeOpenGiven(w, row, baseline, visible, t.faultsOf(baseline), uses)
}

// writeOpenGiven is WriteOpen for a reader whose baseline may differ in the unknown fields.
func (t *Table) writeOpenGiven(w *bitio.Writer, row, baseline Row, visible, unknown layout.Mask, uses *[]uint32) {
	if len(t.slots) <= 64 {
		var sent, zeroed [1]uint64
		t.writeOpen(w, row, baseline, visible, unknown, uses, sent[:], zeroed[:])
		return
	}
	var sent, zeroed [layout.MaxFields / 64]uint64
	n := layout.MaskWords(len(t.slots))
	t.writeOpen(w, row, baseline, visible, unknown, uses, sent[:n], zeroed[:n])
}

func (t *Table) writeOpen(w *bitio.Writer, row, baseline Row, visible, unknown layout.Mask, uses *[]uint32, sent, zeroed layout.Mask) {
	for i := range t.slots {
		s := &t.slots[i]
		if visible.Has(i) {
			if t.opens(s, row, baseline, unknown) {
				sent.Set(i)
			}
		} else if baseline != ZeroRow && (unknown.Has(i) || t.zeroFaults.Has(i) || !t.same(s, baseline, ZeroRow)) {
			zeroed.Set(i)
		}
	}
	anyZeroed := zeroed.Count() > 0
	w.Bool(anyZeroed)
	if anyZeroed {
		zeroed.Write(w, len(t.slots))
	}
	sent.Write(w, len(t.slots))
	for i := range sent.All() {
		t.writeWhole(w, row, &t.slots[i], uses)
	}
}

// opens reports whether an open carries a visible field. It always does a chain,
// since the reader needs its version.
func (t *Table) opens(s *slot, row, baseline Row, unknown layout.Mask) bool {
	return s.form == layout.FormChain || unknown.Has(s.index) || !t.same(s, row, baseline)
}

func (t *Table) writeWhole(w *bitio.Writer, row Row, s *slot, uses *[]uint32) {
	switch s.form {
	case layout.FormScalar, layout.FormRotation:
		s.node.Scalar.Write(w, t.data(row).code(s))
	case layout.FormPosition:
		s.node.WritePoint(w, t.data(row).position(s).point)
	case layout.FormVector:
		scalar := &s.node.Elem.Scalar
		for _, axis := range t.data(row).axes(s) {
			scalar.Write(w, uint64(axis)-scalar.Lo)
		}
	case layout.FormWhole, layout.FormArray:
		t.cell(row, s).write(w, uses)
	case layout.FormCollection:
		t.cell(row, s).collection.writeWhole(w, uses)
	case layout.FormChain:
		c := t.cell(row, s)
		c.history.writeWhole(w, &c.blob)
	}
}

// same reports whether two rows have the same value in a field.
func (t *Table) same(s *slot, a, b Row) bool {
	switch s.form {
	case layout.FormScalar, layout.FormRotation:
		return t.data(a).code(s) == t.data(b).code(s)
	case layout.FormPosition:
		return t.data(a).position(s).point == t.data(b).position(s).point
	case layout.FormVector:
		return slices.Equal(t.data(a).axes(s), t.data(b).axes(s))
	}
	return t.cell(a, s).equal(t.cell(b, s))
}

// WritePlacedOpen is [Table.WriteOpen] for a reader whose baseline is known to
// agree with the row given only in the fields of [layout.Layout.WritePublic].
func (t *Table) WritePlacedOpen(w *bitio.Writer, row, baseline Row, visible layout.Mask, uses *[]uint32) {
	var unknown [layout.MaxFields / 64]uint64
	for i := range t.layout.Fields {
		if !t.layout.Fields[i].IsPublic() {
			layout.Mask(unknown[:]).Set(i)
		}
	}
	t.writeOpenGiven(w, row, baseline, visible, unknown[:], uses)
}

// WriteFullOpen writes an open that gives the same state from any baseline.
func (t *Table) WriteFullOpen(w *bitio.Writer, row Row, visible layout.Mask, uses *[]uint32) {
	var unknown [layout.MaxFields / 64]uint64
	for i := range layout.MaskWords(len(t.slots)) {
		unknown[i] = ^uint64(0)
	}
	t.writeOpenGiven(w, row, row, visible, unknown[:], uses)
}
