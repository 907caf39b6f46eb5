package shadow

import (
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// Differs returns the first field in which v has a good value that the row
// lacks. It changes no row, and ignores the marks of keyed lists.
func (t *Table) Differs(row Row, v layout.Ptr) (field string, differs bool) {
	for i := range t.slots {
		if s := &t.slots[i]; t.data(row).stamp(i) == 0 || t.fieldDiffers(row, s, unsafe.Add(v.Addr(), s.offset)) {
			return s.field.Name, true
		}
	}
	return "", false
}

func (t *Table) fieldDiffers(row Row, s *slot, p unsafe.Pointer) bool {
	switch r := t.data(row); s.form {
	case layout.FormScalar, layout.FormRotation:
		code, ok := s.node.Scalar.Quantize(p)
		return ok && code != r.code(s)
	case layout.FormPosition:
		q, ok := s.node.QuantizePoint(p)
		return ok && q != r.position(s).point
	case layout.FormVector:
		steps, ok := s.field.QuantizeSteps(p)
		return ok && !slices.Equal(steps[:s.axes], r.axes(s))
	}
	return t.compareCell(t.cell(row, s), s, p)
}

// CompareCost returns about how much work [Table.Differs] is for a row, in
// units of one number compared.
func (t *Table) CompareCost(row Row) int {
	const bytesPerUnit, elementCost = 32, 8
	cost := 1 + len(t.slots)
	for _, c := range t.cellsOf(row) {
		cost += len(c.data) / bytesPerUnit
		if c.collection == nil {
			continue
		}
		for e := c.collection.live.oldest; e != nil; e = e.newer {
			cost += elementCost + len(e.value.data)/bytesPerUnit
		}
	}
	return cost
}

// DistrustMarks has the row's next commit compare all of each keyed list, and
// not only the keys that were marked.
func (t *Table) DistrustMarks(row Row) {
	for _, c := range t.cellsOf(row) {
		if c.collection != nil {
			c.collection.seen = layout.Bookmark{}
		}
	}
}

func (t *Table) cellsOf(row Row) []cell {
	return t.cells[int(row)*len(t.cellSlots):][:len(t.cellSlots)]
}
