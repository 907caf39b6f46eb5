package graph_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func (w *world) wantOwned(want ...graph.Actor) {
	w.t.Helper()
	if got := slices.Collect(w.Owned(w.conn)); !slices.Equal(got, want) {
		w.t.Fatalf("the connection owns %v, want %v", got, want)
	}
}

func TestOwnershipThatOnlyAPossessionGaveEndsWithIt(t *testing.T) {
	w := newWorld(t)
	first, gun, second := w.spawn("first", 0), w.spawn("gun", 0), w.spawn("second", 0)
	w.must(w.SetOwnerActor(gun, first))
	w.must(w.SetPawn(w.conn, first))
	w.must(w.SetPawn(w.conn, first))
	var lost []graph.Actor
	w.Observe(func(e graph.Event) {
		if e.Kind == graph.OwnerChanged && e.Conn == w.conn {
			lost = append(lost, e.Actor)
		}
	})
	w.must(w.SetPawn(w.conn, second))
	w.wantOwned(second)
	w.must(w.SetPawn(w.conn, graph.Actor{}))
	w.wantOwned()
	if !slices.Equal(lost, []graph.Actor{first, gun, second}) {
		t.Errorf("the events were for %v", lost)
	}
}

func TestOwnershipThatWasGivenOutlastsAPossession(t *testing.T) {
	w := newWorld(t)
	before, during, chained := w.spawn("", 0), w.spawn("", 0), w.spawn("", 0)
	w.must(w.SetOwner(before, w.conn))
	w.must(w.SetOwnerActor(chained, before))
	w.must(w.SetPawn(w.conn, during))
	w.must(w.SetOwner(during, w.conn))
	for _, pawn := range []graph.Actor{before, chained, {}} {
		w.must(w.SetPawn(w.conn, pawn))
	}
	w.wantOwned(before, during, chained)
}

func TestAnActorWithNoRouteReachesItsOwnerWithNoNode(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	bag, gem := w.spawnAs("loose", "bag", 999), w.spawnAs("loose", "gem", 999)
	w.must(w.SetOwnerActor(gem, bag))
	w.must(w.SetOwner(bag, w.conn))
	w.want("enter bag, enter gem")
	if e, _ := w.Explain(gem, w.conn); !strings.Contains(e.String(), "The connection owns it.") {
		t.Errorf("the explanation is %q", e)
	}
	w.must(w.SetOwner(bag, w.join()))
	w.want("leave bag (relevancy), leave gem (relevancy)")
}

func TestASpectatorKeepsItsPawnWithNoNode(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	w.must(w.SetViewers(w.conn))
	w.must(w.SetPawn(w.conn, w.spawn("pawn", 0)))
	w.want("enter pawn")
	w.must(w.SetViewers(w.conn, graph.Viewer{Position: at(999)}))
	w.want("")
	w.must(w.SetPawn(w.conn, graph.Actor{}))
	w.want("leave pawn (relevancy)")
}

func TestADependencyCanBeEndedOnAnActorThatWasJustTornOffAndDestroyed(t *testing.T) {
	w := newWorld(t)
	crate, score := w.spawn("crate", 1), w.spawn("score", 1)
	w.must(w.SetDependent(score, crate, true))
	w.must(w.TearOff(crate))
	w.must(w.Destroy(crate))
	w.must(w.SetDependent(score, w.Parents(score)[0], false))
	if parents := w.Parents(score); len(parents) > 0 {
		t.Errorf("it still depends on %v", parents)
	}
}
