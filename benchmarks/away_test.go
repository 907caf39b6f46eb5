package benchmarks_test

import (
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// An item is one connection's frame, in which the 500 actors that it holds all move. The
// connections are all present, or all away.
func BenchmarkAway(b *testing.B) {
	const clients, actors = 200, 500
	for _, state := range []string{"present", "away"} {
		b.Run(state, func(b *testing.B) {
			m := &meter{TB: b}
			a := newArena(m)
			var things []replication.Actor[thing]
			for i := range actors {
				things = append(things, a.spawn(spatial.Vec3{X: float64(i % 25), Y: float64(i / 25)}))
			}
			a.join(clients)
			if state == "away" {
				for _, e := range a.ends {
					e.receiver.Closed(netcore.Reason{Code: netcore.Broken})
				}
				a.ends, a.players = nil, nil
			}
			for stride := 0.25; b.Loop(); stride = -stride {
				a.timedFrame(clients, func() {
					for _, t := range things {
						t.Edit().Position.X += stride
					}
				})
			}
			if stats := a.server.Stats(); stats.Connections != clients || (stats.Away == clients) != (state == "away") {
				b.Fatalf("the server has %+v", stats)
			}
			b.ReportMetric(float64(m.spent)/float64(b.N), "ns/op")
			b.ReportMetric(float64(m.spent)/float64(m.items), "ns/item")
			b.ReportMetric(float64(m.allocations)/float64(m.items), "allocs/item")
		})
	}
}
