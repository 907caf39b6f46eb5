package shadow

import "github.com/repgraph/repgraph/internal/layout"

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

func (t *Table) cellsOf(row Row) []cell { return t.cells[int(row)*t.cellCount:][:t.cellCount] }
