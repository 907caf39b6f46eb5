package layout

import "github.com/repgraph/repgraph/internal/bitio"

// isPublic reports whether every connection gets the field when its object enters.
func (f *Field) isPublic() bool { return f.Condition.refused&^anyOf(Initial).refused == 0 }

// WritePublic encodes, without symbols, the fields of v that every connection
// gets when its object enters. The bits say nothing of the others, so a digest
// of them may be shown to anyone.
func (l *Layout) WritePublic(w *bitio.Writer, v Ptr) error {
	e := encoder{w: w}
	for i := range l.Fields {
		if f := &l.Fields[i]; f.isPublic() && !e.encodeOK(f.node, f.in(v.p)) {
			return inField(f.Name, e.err)
		}
	}
	return nil
}

// WritePlacedOpen is [Table.WriteOpen] for a reader whose baseline is known to
// agree with the row given only in the fields of [Layout.WritePublic].
func (t *Table) WritePlacedOpen(w *bitio.Writer, row, baseline Row, visible Mask, uses *[]uint32) {
	var unknown [MaxFields / 64]uint64
	for i := range t.layout.Fields {
		if !t.layout.Fields[i].isPublic() {
			Mask(unknown[:]).Set(i)
		}
	}
	t.writeOpenGiven(w, row, baseline, visible, unknown[:], uses)
}

// WriteFullOpen writes an open that gives the same state from any baseline.
func (t *Table) WriteFullOpen(w *bitio.Writer, row Row, visible Mask, uses *[]uint32) {
	var unknown [MaxFields / 64]uint64
	for i := range maskWords(len(t.slots)) {
		unknown[i] = ^uint64(0)
	}
	t.writeOpenGiven(w, row, row, visible, unknown[:], uses)
}
