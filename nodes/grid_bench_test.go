package nodes_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

// A walk is a world whose first actors are pawns, and whose first movers walk at 6 m/s.
type walk struct {
	name                         string
	conns, actors, movers, edits int
	side                         float64
}

func walks() []walk {
	return []walk{
		{"royale", 100, 50_000, 2_000, 50, 2_000},
		{"crowd", 500, 500, 500, 0, 70},
		{"mmo", 2_000, 200_000, 20_000, 200, 8_000},
		{"planet", 10_000, 1_000_000, 100_000, 1_000, 16_000},
		{"idle", 10_000, 1_000_000, 0, 0, 16_000},
	}
}

type walker struct {
	actor   graph.Actor
	at      spatial.Vec3
	heading float64
}

func (wk walk) populate(b *testing.B, r *rand.Rand) (*world, []walker) {
	w, _ := gridWorld(b, nodes.GridConfig{})
	w.ok(w.Configure(graph.Config{Bandwidth: graph.Unlimited, JoinsPerFrame: graph.Unlimited}))
	walkers := make([]walker, wk.actors)
	for i := range walkers {
		p := spatial.Vec3{X: r.Float64() * wk.side, Y: r.Float64() * wk.side, Z: 5}
		walkers[i] = walker{w.spawn(p), p, r.Float64() * 2 * math.Pi}
	}
	return w, walkers
}

func (p *walker) advance(r *rand.Rand, side float64) {
	p.heading += (r.Float64() - 0.5) * 0.2
	sin, cos := math.Sincos(p.heading)
	if x, y := p.at.X+cos*0.2, p.at.Y+sin*0.2; x < 0 || y < 0 || x >= side || y >= side {
		p.heading += math.Pi
	} else {
		p.at = spatial.Vec3{X: x, Y: y, Z: 5 + math.Sin((x+y)/20)}
	}
}

// BenchmarkGridFrame times a frame's moves, edits and plans on one worker.
func BenchmarkGridFrame(b *testing.B) {
	for _, wk := range walks() {
		b.Run(wk.name, func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 2))
			w, walkers := wk.populate(b, r)
			for _, p := range walkers[:wk.conns] {
				w.ok(w.SetPawn(must(w.Connect(graph.ConnConfig{})), p.actor))
			}
			updates := 0
			advance := func() {
				for i := range wk.movers {
					walkers[i].advance(r, wk.side)
				}
			}
			frame := func() {
				for i := range wk.movers {
					_ = w.Move(walkers[i].actor, walkers[i].at)
				}
				for range wk.edits {
					_ = w.Changed(walkers[wk.movers+r.IntN(wk.actors-wk.movers)].actor)
				}
				w.Step(func(p *graph.Plan) { updates += len(p.Updates) })
			}
			for range 60 {
				advance()
				frame()
			}
			updates = 0
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				advance()
				b.StartTimer()
				frame()
			}
			b.ReportMetric(float64(updates)/float64(b.N), "updates/op")
		})
	}
}

// BenchmarkGridMillionSpawns times the spawns and the frame that files them.
func BenchmarkGridMillionSpawns(b *testing.B) {
	for b.Loop() {
		w, _ := walk{actors: 1_000_000, side: 16_000}.populate(b, rand.New(rand.NewPCG(1, 2)))
		w.step()
	}
}
