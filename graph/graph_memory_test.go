package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestSteadyFrameAllocatesNothing(t *testing.T) {
	for name, setUp := range map[string]func(*world){
		"simple":        func(*world) {},
		"short budget":  func(w *world) { w.must(w.SetBandwidth(w.conn, 3000)) },
		"with a period": func(w *world) { w.route(graph.ListConfig{Cull: true, Still: true, Period: 2}) },
		"filtered": func(w *world) {
			fog := w.NewFilter(func(_ graph.Conn, a graph.Actor) bool { return a.Index%5 != 0 }, 3)
			w.must(w.SetNode("world", &node{Node: listNode{w.NewList(graph.ListConfig{Cull: true})}, g: w.Graph, filter: fog}))
		},
	} {
		w := newWorld(t)
		setUp(w)
		var actors []graph.Actor
		for range 150 {
			actors = append(actors, w.spawn("", 0))
		}
		w.must(w.SetPawn(w.join(), actors[1]))
		// In a lap, every actor leaves and enters again.
		lap := func() {
			for frame := range 32 {
				for i, a := range actors {
					_ = w.Move(a, at(float64((i+frame)%32*10)))
				}
				w.Step(func(*graph.Plan) {})
			}
		}
		for range 20 {
			lap()
		}
		if n := testing.AllocsPerRun(5, lap); n != 0 {
			t.Errorf("%s: %v allocations in 32 frames", name, n)
		}
	}
}

func TestConnectionForgetsADestroyedActorThatWasHiddenFromIt(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.must(w.SetHidden(a, w.conn, true))
	w.must(w.Destroy(a))
	w.want("")
	w.wantNoLeftovers()
}

func TestClosingChannelIsCountedOnceHoweverOftenItIsLookedAt(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(1000))
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Move(a, at(200)))
	for scope := range graph.Scope(50) {
		w.must(w.SetConnScope(w.conn, scope))
		w.want("")
	}
	if n := w.Leftovers()["closing"]; n != 1 {
		t.Fatalf("it is counted %d times", n)
	}
}

func TestNewConnectionReusesTheColumnsOfOneThatHasGone(t *testing.T) {
	w := newWorld(t)
	w.spawn("rock", 1)
	w.step()
	w.must(w.Disconnect(w.conn))
	if n := w.SpareColumns(); n != 1 {
		t.Fatalf("%d columns came back, want 1", n)
	}
	w.conn = w.join()
	w.want("enter rock")
	if w.SpareColumns() != 0 {
		t.Fatal("the column was not reused")
	}
}

func TestChangesThatWaitForTheirPeriodReuseTheirRoom(t *testing.T) {
	w := newWorld(t, graph.PeriodFrames(3))
	var actors []graph.Actor
	for range 100 {
		actors = append(actors, w.spawnAs("loose", "", 0))
	}
	frames := func() {
		for range 20 {
			for _, a := range actors {
				_ = w.Changed(a)
			}
			w.Step(func(*graph.Plan) {})
		}
	}

	if n := testing.AllocsPerRun(5, frames); n != 0 {
		t.Errorf("20 frames allocate %v times", n)
	}
}

func TestChannelsKeepTheirFramesPastThirtyTwoBits(t *testing.T) {
	for _, idle := range []graph.Frame{1<<31 - 3, 1<<32 - 3, 5 << 32} {
		w := newWorld(t)
		a := w.spawn("a", 10)
		w.want("enter a")
		w.SkipIdleFrames(idle)

		w.must(w.Move(a, at(200)))
		w.want("")
		w.SkipIdleFrames(1) // the origin moves while the channel is closing
		w.want("", "leave a (relevancy)")
		w.must(w.Move(a, at(10)))
		w.want("enter a")
		w.Lost(w.conn, w.Channel(a, w.conn), graph.UpdatePart)
		w.want("update a", "")
	}
}

func TestChangeFromBeforeTheOriginOfStampsIsStillFlushed(t *testing.T) {
	w := newWorld(t, graph.AutoFlush(false))
	a := w.spawn("a", 10)
	w.must(w.SetDormancy(a, graph.Dormant))
	w.want("enter a", "")
	w.must(w.Changed(a))
	w.want("", "")
	w.SkipIdleFrames(1 << 33)

	w.must(w.Flush(a))
	w.want("update a", "")
}

func TestActorStaysUntilTheLastOfThousandsOfListsLetsGo(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	a := w.spawnAs("loose", "a", 0)
	parents := make([]graph.Actor, 20_000)
	for i := range parents {
		parents[i] = w.spawn("", 0)
		w.must(w.SetDependent(a, parents[i], true))
	}
	w.step()

	for _, parent := range parents[1:] {
		w.must(w.Move(parent, at(200)))
	}
	w.step()
	if status := w.Status(a, w.conn); status != graph.StatusOpen {
		t.Fatalf("with one parent in range, it is %v", status)
	}
	w.must(w.Move(parents[0], at(200)))
	w.step()
	if status := w.Status(a, w.conn); status != graph.StatusAbsent {
		t.Fatalf("with no parent in range, it is %v", status)
	}
}

func TestConnectionFindsEachOfVeryManyChannelsWhileOthersGo(t *testing.T) {
	w := newWorld(t)
	actors := make([]graph.Actor, 70_000)
	for i := range actors {
		actors[i] = w.spawn("", 0)
	}
	w.step()
	for i := 0; i < len(actors); i += 2 {
		w.must(w.Destroy(actors[i]))
	}
	w.step()

	for i, a := range actors {
		if open := w.Status(a, w.conn) == graph.StatusOpen; open != (i%2 == 1) {
			t.Fatalf("actor %d is %v", i, w.Status(a, w.conn))
		}
	}
}
