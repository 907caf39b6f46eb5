package benchmarks

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

// A spike is something that a game does seldom, to the whole of the mmo workload.
type spike struct {
	name string
	// edit is the game's own loop, which is timed apart.
	edit func(*rig)
	// prepare returns a call, which is timed as part of its frame.
	prepare func(*testing.B, *rig) func()
}

func spikes() []spike {
	const grid = "nodes: {world: {type: grid}}\n"
	return []spike{
		{name: "nothing"},
		{name: "reload-priority", prepare: reload(grid + "defaults: {priority: 1}")},
		{name: "reload-period", prepare: reload(grid + "classes: {Chest: {period_frames: 3}}")},
		{name: "reload-nearer", prepare: reload(grid + "defaults: {cull_distance: 100}")},
		{name: "reload-further", prepare: reload(grid + "defaults: {cull_distance: 170}")},
		{name: "reload-cell-size", prepare: reload("nodes: {world: {type: grid, cell_size: 100}}")},
		{name: "reload-route", prepare: reload("nodes: {world: {type: grid}, other: {type: grid}}\nclasses: {Chest: {route: other}}")},
		{name: "record-world", prepare: record(func(*rig) *replication.Conn { return nil })},
		{name: "record-player", prepare: record(func(r *rig) *replication.Conn { return r.conns[0] })},
		{name: "save", prepare: saveInBackground},
		{name: "teleport-pawns", edit: func(r *rig) { r.teleport(0, r.size.Conns) }},
		{name: "teleport-walkers", edit: func(r *rig) { r.teleport(r.size.Conns, r.size.Movers) }},
		{name: "teleport-all", edit: func(r *rig) { r.teleport(0, r.size.Actors) }},
	}
}

func reload(rules string) func(*testing.B, *rig) func() {
	return func(b *testing.B, r *rig) func() {
		b.Helper()
		p, err := policy.Parse("reloaded", []byte("version: 1\nconnection: {bandwidth: unlimited}\n"+rules))
		must(b, err)
		r.config.Policy = p // so that the clients are checked by it
		return func() { must(b, r.server.SetPolicy(p)) }
	}
}

func record(follow func(*rig) *replication.Conn) func(*testing.B, *rig) func() {
	return func(b *testing.B, r *rig) func() {
		return func() {
			recorder, err := replay.Record(r.server, io.Discard, replay.Config{Follow: follow(r), CheckpointFrames: 50})
			must(b, err)
			b.Cleanup(func() { must(b, recorder.Close()) })
		}
	}
}

// teleport scatters some of the bodies afresh.
func (r *rig) teleport(from, to int) {
	actors, rng := r.game.(*standardGame).actors, rand.New(rand.NewPCG(3, r.server.Frame()))
	for i := from; i < to; i++ {
		body := &r.world.Bodies[i]
		body.X, body.Y = rng.Float32()*r.size.Side, rng.Float32()*r.size.Side
		actors[i].Edit().set(body)
		r.note(actors[i].Teleport())
	}
}

// BenchmarkSpike reports the worst frame that follows each spike, and its ratio to the
// steady frame before. Run it with -benchtime 1x. The -cpu flag sets the workers.
func BenchmarkSpike(b *testing.B) {
	const steadyFrames, framesAfter = 30, 200
	for _, s := range spikes() {
		b.Run(s.name, func(b *testing.B) {
			r := warmRig(b, Config{Workload: "mmo"})
			runtime.GC()
			steady := median(r.timeFrames(steadyFrames, nil))
			var after []float64
			for b.Loop() {
				var call func()
				if s.prepare != nil {
					call = s.prepare(b, r)
				}
				if s.edit != nil {
					b.ReportMetric(milliseconds(func() { s.edit(r) }), "edits-ms")
				}
				after = r.timeFrames(framesAfter, call)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(steady, "steady-ms")
			b.ReportMetric(slices.Max(after), "worst-ms")
			b.ReportMetric(slices.Max(after)/steady, "worst/steady")
			b.ReportMetric(median(after[framesAfter-steadyFrames:]), "later-ms")
			if testing.Verbose() {
				fmt.Fprintf(b.Output(), "frames: %.0f\n", after)
			}
			r.paced = true
			must(b, r.verify(b.Context()))
		})
	}
}

// timeFrames returns the milliseconds of some frames. The first includes a call.
func (r *rig) timeFrames(frames int, call func()) (ms []float64) {
	for range frames {
		r.frame(true, func(frame func()) {
			ms = append(ms, milliseconds(func() {
				if call != nil {
					call()
					call = nil
				}
				frame()
			}))
		})
	}
	return ms
}

func milliseconds(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds() * 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
