package graph

import (
	"slices"

	"github.com/repgraph/repgraph/internal/cull"
)

// A channelColumn has a watch's channels, by slot. Many blocks use only their first few
// slots, so a column starts short: it owns only its first shortColumn numbers, and the
// rest overlap other columns. Hot loops index either kind alike, and read only held slots.
type channelColumn [cull.Lanes]Channel

const shortColumn = 16 // a cache line

// A columnPool hands out columns of both lengths.
type columnPool struct {
	short, long []*channelColumn // spare ones
	slab        []Channel
}

// reach makes sure that a watch's column has a slot.
func (p *columnPool) reach(wt *watch, slot uint8) {
	if slot >= wt.columnLength {
		p.lengthen(wt)
	}
}

// lengthen gives a watch a column for every slot that its block has in use.
func (p *columnPool) lengthen(wt *watch) {
	length := uint8(cull.Lanes)
	if wt.block.live>>shortColumn == 0 {
		length = shortColumn
	}
	column := p.take(length)
	if wt.channels != nil {
		copy(column[:], wt.channels[:wt.columnLength])
		p.reclaim(wt)
	}
	wt.channels, wt.columnLength = column, length
}

func (p *columnPool) spare(length uint8) *[]*channelColumn {
	if length == shortColumn {
		return &p.short
	}
	return &p.long
}

func (p *columnPool) take(length uint8) (column *channelColumn) {
	const slabLength = 64 * cull.Lanes
	if spare := p.spare(length); len(*spare) > 0 {
		last := len(*spare) - 1
		column, *spare = (*spare)[last], (*spare)[:last]
		return column
	}
	if len(p.slab) < cull.Lanes {
		p.slab = make([]Channel, slabLength)
	}
	column, p.slab = (*channelColumn)(p.slab), p.slab[length:]
	return column
}

// reclaim takes back a watch's column, if it has one.
func (p *columnPool) reclaim(wt *watch) {
	if wt.channels != nil {
		spare := p.spare(wt.columnLength)
		*spare = append(*spare, wt.channels)
	}
}

func (p *columnPool) len() int { return len(p.short) + len(p.long) }

// reclaimColumns takes back those of a connection that has gone. The garbage
// collector cannot, while others from the same slabs are in use.
func (p *workerPool) reclaimColumns(c *conn) {
	w := slices.MinFunc(p.workers, func(a, b *worker) int { return a.columns.len() - b.columns.len() })
	for _, wt := range slices.Concat(c.watches, c.dependents) {
		w.columns.reclaim(&wt)
	}
}
