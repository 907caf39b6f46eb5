package shadow

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// WriteReplayUpdate is [Table.WriteUpdate] in the form that replay files keep, which must
// never change. Its reader lacks the game's codecs, so a custom value always goes whole.
// It reports whether any field changed.
func (t *Table) WriteReplayUpdate(w *bitio.Writer, row Row, baseline uint64, visible layout.Mask, uses *[]uint32) bool {
	var room [layout.MaxFields / 64]uint64
	r, changed := t.data(row), layout.Mask(room[:len(t.layout.Groups)])
	for group := range changed {
		changed[group] = t.changedAfter(r, group, baseline, visible[group])
	}
	changed.Write(w, len(t.slots))
	for field := range changed.All() {
		switch s := &t.slots[field]; s.form {
		case layout.FormPosition:
			writeReplayPosition(w, s, r.position(s), r.stamp(field)-baseline)
		case layout.FormCollection:
			t.writeChange(w, row, s, baseline, uses)
		case layout.FormChain:
			w.Bool(false)
			t.writeWhole(w, row, s, uses)
		default:
			t.writeWhole(w, row, s, uses)
		}
	}
	return changed.Count() > 0
}

// writeReplayPosition gives every axis the same width.
func writeReplayPosition(w *bitio.Writer, s *slot, p *positionData, frames uint64) {
	code := uint(layout.WholeCode)
	if p.covers(frames) {
		code = widthCode(bitsToCover(bits.Len64(p.speed.over(frames))))
	}
	w.Bits(uint64(code), layout.WidthCodeBits)
	if code == layout.WholeCode {
		s.node.WritePoint(w, p.point)
		return
	}
	for _, axis := range p.point[:s.axes] {
		w.Bits(uint64(axis), int(layout.LowWidth(code)))
	}
}
