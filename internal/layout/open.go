package layout

import "github.com/repgraph/repgraph/internal/bitio"

// WriteOpen encodes a row's whole state for a reader that has the baseline: the
// visible fields that differ from it, and which hidden fields the reader must
// zero because the baseline sets them. It appends to uses, if that is not nil,
// the symbols that the bits depend on, perhaps more than once each.
//
// The baseline is a row that was committed once, from the value that the reader
// will pass to [Mirror.Apply].
func (t *Table) WriteOpen(w *bitio.Writer, row, baseline Row, visible Mask, uses *[]uint32) {
	// Where the baseline's value was bad, its row is not what the reader holds.
	t.writeOpenGiven(w, row, baseline, visible, t.faultsOf(baseline), uses)
}

// writeOpenGiven is WriteOpen for a reader whose baseline may differ in the unknown fields.
func (t *Table) writeOpenGiven(w *bitio.Writer, row, baseline Row, visible, unknown Mask, uses *[]uint32) {
	if len(t.slots) <= 64 {
		var sent, zeroed [1]uint64
		t.writeOpen(w, row, baseline, visible, unknown, uses, sent[:], zeroed[:])
		return
	}
	var sent, zeroed [MaxFields / 64]uint64
	n := maskWords(len(t.slots))
	t.writeOpen(w, row, baseline, visible, unknown, uses, sent[:n], zeroed[:n])
}

func (t *Table) writeOpen(w *bitio.Writer, row, baseline Row, visible, unknown Mask, uses *[]uint32, sent, zeroed Mask) {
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
		zeroed.write(w, len(t.slots))
	}
	sent.write(w, len(t.slots))
	for i := range sent.All() {
		t.writeWhole(w, row, &t.slots[i], uses)
	}
}

// opens reports whether an open carries a visible field. It always does a chain,
// since the reader needs its version.
func (t *Table) opens(s *slot, row, baseline Row, unknown Mask) bool {
	return s.form == formChain || unknown.Has(s.index) || !t.same(s, row, baseline)
}

func (t *Table) writeWhole(w *bitio.Writer, row Row, s *slot, uses *[]uint32) {
	switch s.form {
	case formScalar:
		s.node.scalar.write(w, t.record(row).code(s))
	case formPosition:
		s.node.writePoint(w, t.record(row).track(s).point)
	case formWhole:
		t.cell(row, s).write(w, uses)
	case formCollection:
		t.cell(row, s).collection.writeWhole(w, uses)
	case formChain:
		c := t.cell(row, s)
		c.history.writeWhole(w, &c.blob)
	}
}

// same reports whether two rows have the same value in a field.
func (t *Table) same(s *slot, a, b Row) bool {
	switch s.form {
	case formScalar:
		return t.record(a).code(s) == t.record(b).code(s)
	case formPosition:
		return t.record(a).track(s).point == t.record(b).track(s).point
	}
	return t.cell(a, s).equal(t.cell(b, s))
}
