package graph

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

func (t *connTable) addToOrder(c *conn) {
	c.place = len(t.order)
	t.order = append(t.order, c)
	t.unsorted++
}

// removeFromOrder gives a connection's place to the last.
func (t *connTable) removeFromOrder(c *conn) {
	last := len(t.order) - 1
	t.order[last].place = c.place
	t.order[c.place] = t.order[last]
	t.order = slices.Delete(t.order, last, last+1)
}

// sortConns now and then puts connections that look at the same blocks next to
// each other, so that they find those blocks in the cache.
func (g *Graph) sortConns() {
	const interval = 256
	if g.frame%interval != 0 && (g.unsorted <= len(g.order)/4 || g.frame%8 != 0) {
		return
	}
	grid := spatial.Grid{CellSize: g.typicalDistance() / 2, Up: g.config.Up}
	for _, c := range g.order {
		if len(c.viewpoints) > 0 {
			cell := grid.CellAt(c.viewpoints[0].Position)
			c.sortKey = interleave(uint32(cell.X+1<<31)) | interleave(uint32(cell.Y+1<<31))<<1
		}
	}
	slices.SortFunc(g.order, func(a, b *conn) int { return cmp.Compare(a.sortKey, b.sortKey) })
	for i, c := range g.order {
		c.place = i
	}
	g.unsorted = 0
}

// interleave puts a zero between every two bits of v, for a Z-order curve.
func interleave(v uint32) uint64 {
	x := uint64(v)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & 0x5555555555555555
}

// typicalDistance gives the scale of the world's units.
func (g *Graph) typicalDistance() float64 { return min(g.defaults.CullDistance, maxOffset) }
