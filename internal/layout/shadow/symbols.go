package shadow

// VisitSymbols gives visit the symbols that each value in the table depends on,
// and returns how many values it looked at.
func (t *Table) VisitSymbols(visit func(uses []uint32)) (values int) {
	if !t.layout.HasSymbols() {
		return 0
	}
	for i := range t.cells {
		c := &t.cells[i]
		visit(c.uses)
		values++
		if c.collection == nil {
			continue
		}
		for _, q := range [...]*queue{&c.collection.live, &c.collection.removed} {
			for e := q.oldest; e != nil; e = e.newer {
				visit(e.key.uses)
				visit(e.value.uses)
			}
			values += q.length
		}
	}
	return values
}
