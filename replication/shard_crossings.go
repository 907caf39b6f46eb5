package replication

import "github.com/repgraph/repgraph/internal/introspect"

// crossings is a ring of a server's latest handovers, for the inspector to draw.
type crossings struct {
	ring  [512]introspect.Crossing
	count uint64
}

func (sh *shard) noteCrossings(actors []AnyActor, arrived bool) {
	c, s := &sh.crossings, sh.server
	for _, h := range actors {
		if h.Alive() && h.o.Class().HasPosition() && h.o.Carrier() == nil {
			x, y := s.world.Up().Ground(h.o.Position())
			c.ring[c.count%uint64(len(c.ring))] = introspect.Crossing{X: x, Y: y, Frame: s.Frame(), Arrived: arrived}
			c.count++
		}
	}
}

// Crossings implements [introspect.Shard].
func (sh *shard) Crossings() []introspect.Crossing {
	c := &sh.crossings
	return c.ring[:min(c.count, uint64(len(c.ring)))]
}

// WriterName implements [introspect.Shard].
func (sh *shard) WriterName(id ID) string {
	if p := sh.likelyWriter(id); p != nil {
		return p.Name
	}
	return ""
}
