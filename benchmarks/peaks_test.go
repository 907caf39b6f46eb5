package benchmarks

import (
	"runtime"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// A peak loads a world for a while, and returns what takes that load away again.
type peak func(testing.TB, *rig) (end func())

func massSpawn(_ testing.TB, r *rig) (end func()) {
	game := r.game.(*standardGame)
	spawned := make([]replication.Actor[pose], r.size.Actors)
	for i := range spawned {
		var p pose
		p.set(&r.world.Bodies[i])
		spawned[i] = game.scenery.Spawn(r.server, p)
	}
	return func() {
		for _, a := range spawned {
			a.Destroy()
		}
		spawned = nil
	}
}

func joinStorm(tb testing.TB, r *rig) (end func()) {
	must(tb, r.dial(r.latecomers))
	_, err := r.join(tb.Context(), untimed)
	must(tb, err)
	return func() {
		n := r.network
		for i := r.size.Conns; i < len(n.wires); i++ {
			n.wires[i].receiver.Closed(netcore.Reason{Code: netcore.Kicked})
			n.wires[i], n.peers[i] = wire{closed: true}, nobodyThere{}
			delete(r.real, i)
			delete(r.conns, i)
		}
		r.frame(true, untimed)
		r.trouble = nil // the rig takes every leave for a fault
	}
}

// nobodyThere is the far end of a wire whose client has left.
type nobodyThere struct{}

func (nobodyThere) answer(time.Time, [][]byte, func([]byte)) {}
func (nobodyThere) complete() bool                           { return true }

func massTeleport(_ testing.TB, r *rig) (end func()) {
	r.teleport(0, r.size.Actors)
	return func() {}
}

// heapsAround returns the live heap in MiB before a peak, during it, and some time after.
func (r *rig) heapsAround(tb testing.TB, p peak) (before, at, after float64) {
	heapAfter := func(frames int) float64 {
		for range frames {
			r.frame(true, untimed)
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before = heapAfter(100)
	end := p(tb, r)
	at = heapAfter(40)
	end()
	return before, at, heapAfter(600)
}

// BenchmarkPeak reports how much of the memory that a peak takes is given back. The heap
// includes the benchmark's own clients. Run it with -benchtime 1x.
func BenchmarkPeak(b *testing.B) {
	for _, c := range []struct {
		name string
		peak peak
	}{{"spawn", massSpawn}, {"join", joinStorm}, {"teleport", massTeleport}} {
		b.Run(c.name, func(b *testing.B) {
			r := warmRig(b, Config{Workload: "storm", Scale: 0.25})
			for b.Loop() {
				before, at, after := r.heapsAround(b, c.peak)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(before, "before-MiB")
				b.ReportMetric(at, "peak-MiB")
				b.ReportMetric(after, "after-MiB")
			}
			must(b, r.verify(b.Context()))
		})
	}
}

func TestMuchOfTheMemoryOfAMassSpawnIsGivenBack(t *testing.T) {
	r := warmRig(t, Config{Workload: "storm", Scale: 0.05, Workers: 1})
	before, at, after := r.heapsAround(t, massSpawn)
	if kept := (after - before) / (at - before); kept > 0.85 {
		t.Errorf("the heap was %.1f MiB, %.1f at the peak, and is still %.1f", before, at, after)
	}
	must(t, r.verify(t.Context()))
	massSpawn(t, r) // into the tables that have shrunk
	for range 10 {
		r.frame(true, untimed)
	}
	must(t, r.trouble)
}
