package inspect

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
)

func wantMetrics(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if n, ok := got[name]; !ok || math.Abs(n-value) > 1e-9 {
			t.Errorf("%s is %v (present: %v), want %v", name, n, ok, value)
		}
	}
}

// A slowNode takes a millisecond to prepare, and two to gather.
type slowNode struct{}

func (slowNode) Add(graph.Actor)    {}
func (slowNode) Remove(graph.Actor) {}
func (slowNode) Prepare()           { time.Sleep(time.Millisecond) }
func (slowNode) Gather(*graph.View) { time.Sleep(2 * time.Millisecond) }

func TestEachPhaseIsChargedItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		g := s.addGame("w")
		g.join(memory.DialConfig{})
		check(t, g.Graph().SetNode("slow", slowNode{}))
		g.tick = func() { time.Sleep(4 * time.Millisecond) }
		g.Do(func() { time.Sleep(8 * time.Millisecond) })
		time.Sleep(time.Second) // between frames
		g.play(1)
		wantMetrics(t, s.metrics(), map[string]float64{
			`phase_seconds_sum{phase="prepare",world="w"}`:     0.001,
			`phase_seconds_sum{phase="connections",world="w"}`: 0.002,
			`phase_seconds_sum{phase="game",world="w"}`:        0.004,
			`phase_seconds_sum{phase="receive",world="w"}`:     0.008,
			`frame_seconds_sum{world="w"}`:                     0.015,
			`frame_seconds_bucket{world="w",le="0.008"}`:       10,
			`frame_seconds_bucket{world="w",le="0.016"}`:       11,
		})
	})
}

func TestNodesAreTimedOnlyWhileSomeoneWatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		w := s.addBare("w")
		w.join(at(0, 0))
		check(t, w.SetNode("slow", slowNode{}))
		load := func() nodeLoad { return *fetch[overview](s, "/api/overview?world=w").Nodes[1].Load }

		w.step()
		if got := load(); got != (nodeLoad{}) {
			t.Errorf("unwatched: %+v", got)
		}
		w.step()
		time.Sleep(watchedTime)
		w.step()
		if got := load(); got != (nodeLoad{PrepareMicros: 1000, GatherMicros: 2000}) {
			t.Errorf("after one watched frame: %+v", got)
		}
	})
}

func TestVisitsToARestingGraphAreNoPartOfItsNextFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		w := s.addBare("w")
		check(t, s.world("w").visit(t.Context(), func() { time.Sleep(time.Second) }))
		w.step()
		wantMetrics(t, s.metrics(), map[string]float64{`frame_seconds_sum{world="w"}`: 0, `phase_seconds_sum{phase="inspector",world="w"}`: 1})
	})
}

func TestAnUnwatchedFrameReadsTheClockThriceAndAllocatesNothing(t *testing.T) {
	var reads atomic.Int32
	s := newSite(t, Config{Now: func() time.Time { return time.Unix(int64(reads.Add(1)), 0) }})
	w := s.addBare("w")
	w.SetWorkers(1)
	for i := range 50 {
		w.join(at(float64(i), 0))
	}
	frame := func() {
		for a := range w.Actors() {
			check(t, w.Changed(a))
		}
		w.step()
	}
	for range 10 { // connections are admitted a few at a time, and each allocates
		frame()
	}
	reads.Store(0)
	const frames = 100
	if allocs := testing.AllocsPerRun(frames-1, frame); allocs > 0 || reads.Load() != 3*frames {
		t.Errorf("%v allocations a frame, and %d clock reads", allocs, reads.Load())
	}
}

type fixedListener netcore.Rejections

func (l fixedListener) Rejections() netcore.Rejections { return netcore.Rejections(l) }

func TestMetricsMatchTheServersOwnCounts(t *testing.T) {
	s := newSite(t, Config{})
	g := s.addGame("w")
	check(t, s.AddListener("udp", fixedListener{netcore.CauseReplayed: 3}))
	c := g.chests.Spawn(g.Server, chest{})
	g.tick = func() { c.Edit().Gold++ }
	g.join(memory.DialConfig{Conditions: netcore.Conditions{Loss: 0.2}})
	g.play(90)

	stats := g.Stats()
	if stats.PacketsLost == 0 {
		t.Fatal("nothing was lost")
	}
	wantMetrics(t, s.metrics(), map[string]float64{
		`actors{world="w"}`: 2, `connections{world="w"}`: 1, `channels{world="w"}`: 2, `tick_rate{world="w"}`: 30,
		`frame_seconds_count{world="w"}`:                             100,
		`sent_bytes_total{world="w"}`:                                float64(stats.BytesSent),
		`lost_packets_total{world="w"}`:                              float64(stats.PacketsLost),
		`listener_rejections_total{cause="replayed",listener="udp"}`: 3,
	})
	if problems := must(testutil.GatherAndLint(s.config.Registry)); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestAShortBudgetShowsAsWaiting(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	check(t, w.SetBandwidth(w.join(at(0, 0)), 30*32*10)) // ten enters a frame
	for range 99 {
		must(w.Spawn("Chest", at(1, 1)))
	}
	w.step()
	wantMetrics(t, s.metrics(), map[string]float64{`waiting{world="w"}`: 90, `planned_total{kind="enter",world="w"}`: 10})
}

func TestSampledBytesComeCloseToTheTruth(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	check(t, w.Configure(graph.Config{Bandwidth: graph.Unlimited}))
	for i := range 6 {
		w.join(at(float64(i), 0))
	}
	for range 31 {
		check(t, w.SetCost(must(w.Spawn("Chest", at(1, 1))), 20, 20))
	}
	const frames = 4000 // which makes the margin over six standard deviations
	for range frames {
		for a := range w.Actors() {
			check(t, w.Force(a))
		}
		w.step()
	}
	got := s.metrics()
	for class, want := range map[string]float64{"Chest": frames * 6 * 31 * 20, "Player": frames * 6 * 6 * 8} {
		if n := got[`class_bytes_total{class="`+class+`",world="w"}`]; math.Abs(n/want-1) > 0.15 {
			t.Errorf("%s: %v bytes, want about %v", class, n, want)
		}
	}
}

func TestClassLabelsAreBoundedAndValid(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	w.join(at(0, 0))
	for i := range 2 * maxClasses {
		class := fmt.Sprintf("\"\n\xff%d", i)
		check(t, w.SetClass(class, graph.Class{Route: []string{"world"}}))
		must(w.Spawn(class, at(0, 0)))
		w.step()
	}
	series := 0
	for name := range s.metrics() {
		if strings.HasPrefix(name, "class_bytes_total") {
			series++
		}
	}
	if series != maxClasses+1 {
		t.Errorf("%d series", series)
	}
}
