package service

import (
	"math"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

const standardRules = `
version: 1
connection: {bandwidth: unlimited, joins_per_frame: 10000}
nodes: {world: {type: grid}}
classes: {Body: {route: world}}
`

// BenchmarkRoundTrip plays each frame of a standard world twice: on a graph in
// this process, and on the service through a Unix socket and a stock gRPC client.
// A round trip runs from filling the batch to having decoded the plans. Its
// target is 1 ms plus three times the embedded graph's time; of-target is the
// ratio of its median to that.
func BenchmarkRoundTrip(b *testing.B) {
	b.Run("royale", func(b *testing.B) { roundTrips(b, workload.Royale()) })
	b.Run("mmo", func(b *testing.B) { roundTrips(b, workload.MMO()) })
}

func roundTrips(b *testing.B, size workload.Size) {
	const (
		turn   = 30 // frames in a row, so that each side has the caches to itself
		warmUp = 4  // turns, until the grid has told the still from the moving
	)
	here, there := workload.New(size), workload.New(size)
	r := start(b, Config{Policy: parse(standardRules), Workers: 1}, grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	near, far := newLinked(here), newRemote(there, r.open("bench"))
	var embedded, remote []time.Duration
	play := func(w *workload.World, frame func(*workload.World) int, times *[]time.Duration) (items int) {
		for range turn {
			w.Step()
			begun := time.Now()
			items += frame(w)
			*times = append(*times, time.Since(begun))
		}
		return items
	}
	takeTurns := func() {
		if want, got := play(here, near.frame, &embedded), play(there, far.frame, &remote); got != want || got == 0 {
			b.Fatalf("the service planned %d items, and the graph %d", got, want)
		}
	}
	for range warmUp {
		takeTurns()
	}
	embedded, remote = nil, nil
	for b.Loop() {
		takeTurns()
	}
	ms := func(times []time.Duration, percentile int) float64 {
		slices.Sort(times)
		return times[len(times)*percentile/100].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(embedded, 50), "embedded-ms")
	b.ReportMetric(ms(remote, 50), "trip-ms")
	b.ReportMetric(ms(remote, 99), "trip-p99-ms")
	b.ReportMetric(ms(remote, 50)/(1+3*ms(embedded, 50)), "of-target")
}

func positionOf(b *workload.Body) spatial.Vec3 {
	return spatial.Vec3{X: float64(b.X), Y: float64(b.Y), Z: float64(b.Z)}
}

// linked is a game that embeds the graph, and does no more with plans than count.
type linked struct {
	graph  *graph.Graph
	actors []graph.Actor
}

func newLinked(w *workload.World) *linked {
	l := &linked{graph: must(parse(standardRules).Build())}
	l.graph.SetWorkers(1)
	for i := range w.Bodies {
		l.actors = append(l.actors, must(l.graph.Spawn("Body", positionOf(&w.Bodies[i]))))
	}
	for _, pawn := range l.actors[:w.Conns] {
		must(0, l.graph.SetPawn(must(l.graph.Connect(graph.ConnConfig{})), pawn))
	}
	l.graph.Step(func(*graph.Plan) {})
	return l
}

func (l *linked) frame(w *workload.World) (items int) {
	for _, i := range w.Changed {
		if int(i) < w.Movers {
			must(0, l.graph.Move(l.actors[i], positionOf(&w.Bodies[i])))
		} else {
			must(0, l.graph.Changed(l.actors[i]))
		}
	}
	l.graph.Step(func(p *graph.Plan) { items += len(p.Leaves) + len(p.Enters) + len(p.Updates) })
	return items
}

// remote is a game that calls the service.
type remote struct {
	game
	request *pb.Request
}

// sparseID scatters IDs over 64 bits, as a game's own may be.
func sparseID(i int) uint64 { return uint64(i+1) * 0x9e3779b97f4a7c15 }

func newRemote(w *workload.World, g game) *remote {
	b := &pb.Batch{More: true, Spawns: new(pb.Spawns), Pawns: new(pb.Pairs)}
	for i := range w.Bodies {
		s, at := b.Spawns, positionOf(&w.Bodies[i])
		s.Actor, s.Class, s.X, s.Y, s.Z = append(s.Actor, sparseID(i)), append(s.Class, "Body"), append(s.X, at.X), append(s.Y, at.Y), append(s.Z, at.Z)
		if i < w.Conns {
			b.Connects, b.Pawns.Actor = append(b.Connects, uint64(i+1)), append(b.Pawns.Actor, sparseID(i))
		}
	}
	b.Pawns.Connection = b.Connects
	must(g.ask(sending(b)))
	must(g.ask(sending(new(pb.Batch))))
	return &remote{g, sending(&pb.Batch{Moves: new(pb.Moves), Changes: new(pb.Changes)})}
}

func (r *remote) frame(w *workload.World) (items int) {
	recycle(r.request)
	m, c := r.request.GetBatch().Moves, r.request.GetBatch().Changes
	for _, i := range w.Changed {
		if at := positionOf(&w.Bodies[i]); int(i) < w.Movers {
			m.Actor, m.X, m.Y, m.Z = append(m.Actor, sparseID(int(i))), append(m.X, at.X), append(m.Y, at.Y), append(m.Z, at.Z)
		} else {
			c.Actor = append(c.Actor, sparseID(int(i)))
		}
	}
	p := must(r.ask(r.request)).GetPlans()
	return len(p.GetLeaves()) + len(p.GetEnters()) + len(p.GetUpdates())
}
