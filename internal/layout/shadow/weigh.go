package shadow

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// WeighUpdate calls add with the bits of each field that [Table.WriteUpdate]
// would write. It only reads the table, and overwrites scratch.
func (t *Table) WeighUpdate(scratch *bitio.Writer, row Row, baseline uint64, visible layout.Mask, add func(field, bits int)) {
	r := t.data(row)
	for i := range t.slots {
		if !visible.Has(i) || r.stamp(i) <= baseline {
			continue
		}
		scratch.Reset()
		t.writeChange(scratch, row, &t.slots[i], baseline, nil)
		add(i, scratch.Len())
	}
}

// WeighOpen is [Table.WeighUpdate] for [Table.WriteOpen].
func (t *Table) WeighOpen(scratch *bitio.Writer, row, baseline Row, visible layout.Mask, add func(field, bits int)) {
	unknown := t.faultsOf(baseline)
	for i := range t.slots {
		if s := &t.slots[i]; visible.Has(i) && t.opens(s, row, baseline, unknown) {
			scratch.Reset()
			t.writeWhole(scratch, row, s, nil)
			add(i, scratch.Len())
		}
	}
}
