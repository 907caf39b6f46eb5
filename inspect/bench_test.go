package inspect

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/benchmarks"
	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/checks/browsertest"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}

// An alternator passes every other frame on to a probe, and times both kinds. As
// they are mixed in one run, the machine's noise falls on them alike.
type alternator struct {
	probe   graph.Probe
	frames  int
	started time.Time
	times   [2][]time.Duration
}

func (a *alternator) Begin(phase graph.Phase) {
	if phase == replication.PhaseReceive {
		a.started = time.Now()
	}
	if a.on() {
		a.probe.Begin(phase)
	}
	if phase == graph.PhaseIdle {
		a.times[a.side()] = append(a.times[a.side()], time.Since(a.started))
		a.frames++
	}
}

// side shifts its parity now and then, lest it follow some period of the world's.
func (a *alternator) side() int { return (a.frames + a.frames/7) % 2 }

func (a *alternator) on() bool { return a.side() == 1 }

func (a *alternator) Planned(p *graph.Plan) {
	if a.on() {
		a.probe.Planned(p)
	}
}

// BenchmarkUnwatched reports what the handler adds to a frame when nobody looks.
func BenchmarkUnwatched(b *testing.B) {
	for name, frames := range map[string]int{"royale": 4000, "crowd": 1500, "mmo": 400} {
		b.Run(name, func(b *testing.B) {
			a := new(alternator)
			for b.Loop() {
				must(benchmarks.Run(b.Context(), benchmarks.Config{Workload: name, Workers: 1, Frames: frames, Prepare: func(server *replication.Server) {
					s := newSite(b, Config{})
					check(b, s.AddServer("w", server))
					a.probe = s.world("w").recorder
					server.SetProbe(a)
				}}))
			}
			without, with := median(a.times[0]), median(a.times[1])
			b.ReportMetric(without, "ms/frame")
			b.ReportMetric(100*(with/without-1), "%added")
		})
	}
}

// addMMO adds the mmo workload as a bare graph, and times each turn that it gives.
func (s site) addMMO(turns *[]time.Duration) {
	w := s.addBare("w")
	world := workload.New(workload.MMO())
	for i, body := range world.Bodies {
		switch where := at(float64(body.X), float64(body.Y)); {
		case i < world.Conns:
			w.join(where)
		case i < world.Movers:
			must(w.Spawn("Player", where))
		default:
			must(w.Spawn("Chest", where))
		}
	}
	for range 40 {
		w.step()
	}
	s.world("w").do = func(f func()) {
		w.do(func() {
			start := time.Now()
			f()
			*turns = append(*turns, time.Since(start))
		})
	}
}

// BenchmarkRequests reports how long each request holds up the mmo world.
func BenchmarkRequests(b *testing.B) {
	var turns []time.Duration
	s := newSite(b, Config{})
	s.addMMO(&turns)
	const view = "map?world=w&x=4000&y=4000&width=960&height=810&connection=0.1&scale="
	for _, r := range [][2]string{
		{"whole_map", view + "12"}, {"most_dots", view + "2.5"}, {"close_up", view + "0.6"},
		{"overview", "overview?world=w"}, {"actor", "actor?world=w&actor=9.1"}, {"search", "search?world=w&find=chest"},
	} {
		b.Run(r[0], func(b *testing.B) {
			var size int
			for b.Loop() {
				size = len(s.want(http.StatusOK, "/api/"+r[1]))
			}
			var mine []time.Duration
			s.world("w").do(func() { mine, turns = turns, nil })
			b.ReportMetric(median(mine), "ms/turn")
			b.ReportMetric(float64(size)/1000, "kB")
		})
	}
}

// BenchmarkDrawing reports how long the browser takes to draw the mmo world's map.
func BenchmarkDrawing(b *testing.B) {
	s := newSite(b, Config{Timeout: time.Minute})
	s.addMMO(new([]time.Duration))
	p := s.open(browsertest.Chromium(b), s.Link(""))
	p.WaitFor("map.picture?.inView === 200000")
	for _, view := range []struct {
		name, arrived string
		scale         float64
	}{{"whole_map", "map.picture.density", 13}, {"most_dots", "map.picture.dots.length > 9000", 2.4}, {"close_up", "map.picture.inView < 3000", 0.6}} {
		b.Run(view.name, func(b *testing.B) {
			browsertest.Eval[float64](p.Tab, fmt.Sprint("map.camera.scale = ", view.scale))
			p.WaitFor(view.arrived)
			var times []time.Duration
			for b.Loop() {
				// Reading a pixel makes the browser finish the drawing.
				times = append(times, time.Duration(1e6*browsertest.Eval[float64](p.Tab,
					`((start) => (map.draw(), colorAt(4000, 4000), performance.now() - start))(performance.now())`)))
			}
			b.ReportMetric(median(times), "ms/draw")
			b.ReportMetric(browsertest.Eval[float64](p.Tab, "map.picture.inView"), "actors")
		})
	}
}
