package shadow

import (
	"math"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// writeSimpleUpdate is [Table.WriteUpdate] without its shortcuts: a mask of the
// fields that changed, and then each of them. The packed writers give the same bits.
func (t *Table) writeSimpleUpdate(w *bitio.Writer, row Row, baseline uint64, visible layout.Mask, uses *[]uint32) (Span, bool) {
	r := t.data(row)
	changed, span := layout.NewMask(len(t.slots)), Span{0, math.MaxUint64}
	for field := range t.slots {
		if !visible.Has(field) {
			continue
		}
		span.narrow(r.stamp(field), baseline)
		if r.stamp(field) > baseline {
			changed.Set(field)
		}
	}
	changed.Write(w, len(t.slots))
	for field := range changed.All() {
		span = span.Intersect(t.writeChange(w, row, &t.slots[field], baseline, uses))
	}
	return span, changed.Count() > 0
}

// writeChange writes one field of an update, and returns the baselines that give the
// same bits.
func (t *Table) writeChange(w *bitio.Writer, row Row, s *slot, baseline uint64, uses *[]uint32) Span {
	if s.form != layout.FormPosition {
		return t.writeAlone(w, row, s, baseline, uses)
	}
	move, span := t.data(row).move(s, baseline)
	if move.n == 0 {
		t.writeAlone(w, row, s, baseline, uses)
	} else {
		w.Bits(move.bits, int(move.n))
	}
	return span
}
