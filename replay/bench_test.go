package replay_test

import (
	"io"
	"testing"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

// BenchmarkRecordingAFrame times the server's side of a frame in which 10,000 actors move.
func BenchmarkRecordingAFrame(b *testing.B) {
	for _, name := range []string{"off", "on"} {
		b.Run(name, func(b *testing.B) {
			type mover struct {
				Pos [3]float64 `rep:"position"`
			}
			g := newGame()
			movers := replication.NewClass[mover](g.schema, "Mover")
			g.server = must(replication.NewServer(g.schema, replication.ServerConfig{Workers: 1}))
			for i := range 10_000 {
				movers.Spawn(g.server, mover{Pos: [3]float64{float64(i % 100 * 10), float64(i / 100 * 10)}})
			}
			if name == "on" {
				recorder := must(replay.Record(g.server, io.Discard, replay.Config{MaxQueue: 1 << 30}))
				defer func() { check(b, recorder.Close()) }()
			}
			for b.Loop() {
				for m := range movers.All(g.server) {
					m.Edit().Pos[0] += 0.1
				}
				g.step(1)
			}
		})
	}
}
