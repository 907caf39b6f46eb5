package shadow

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// WriteMirrorUpdate is [Table.WriteUpdate] for a reader that lacks the game's codecs, as
// one with a stand-in does. It sends a chain whole, and never by its deltas.
func (t *Table) WriteMirrorUpdate(w *bitio.Writer, row Row, baseline uint64, visible layout.Mask, uses *[]uint32) (changed bool) {
	if !t.hasChains {
		return t.WriteUpdate(w, row, baseline, visible, uses)
	}
	for group := range t.layout.Groups {
		fields := t.changedAfter(t.data(row), group, baseline, visible[group])
		changed = changed || fields != 0
		t.layout.Groups[group].WriteSet(w, fields)
		for ; fields != 0; fields &= fields - 1 {
			if s := &t.slots[64*group+bits.TrailingZeros64(fields)]; s.form == layout.FormChain {
				w.Bool(false)
				t.writeWhole(w, row, s, uses)
			} else {
				t.writeChange(w, row, s, baseline, uses)
			}
		}
	}
	return changed
}
