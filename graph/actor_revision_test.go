package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
)

// newSlowWorld returns a world in which a block of far things has its turn before any
// that are spawned later.
func newSlowWorld(t *testing.T, blocks int) *world {
	w := newWorld(t, graph.CloseFrames(0))
	w.SetTurnSize(fastpath.Key{}, 1)
	for range 64 * blocks {
		w.spawn("far", 1000)
	}
	return w
}

func (w *world) reviseThings(route string, settings ...graph.Setting) {
	w.Gradually(func() { w.must(w.SetClass("thing", graph.Class{Route: strings.Fields(route), Settings: settings})) })
}

func TestANarrowerDistanceLeaksNothingBeforeAnActorsTurn(t *testing.T) {
	w := newSlowWorld(t, 5)
	near, out, coming := w.spawn("near", 10), w.spawn("out", 120), w.spawn("coming", 500)
	w.want("enter near, enter out")

	w.reviseThings("world", graph.CullDistance(100))
	w.must(w.Changed(near))
	w.must(w.Changed(out))
	w.must(w.Move(coming, at(120)))

	w.want("update near")
	if !w.Outdated(out) {
		t.Fatal("the revision was not spread")
	}
	w.want("leave out (relevancy)", "", "")
}

func TestAPawnThatWasGivenAwayIsWithheldLikeAnyOtherActor(t *testing.T) {
	w := newSlowWorld(t, 5)
	pawn := w.spawn("pawn", 120)
	w.must(w.SetPawn(w.conn, pawn))
	w.must(w.SetOwner(pawn, graph.Conn{}))
	w.want("enter pawn")

	w.reviseThings("world", graph.CullDistance(100))
	w.must(w.Changed(pawn))

	w.want("", "leave pawn (relevancy)")
}

func TestPropertyThatIsGivenARouteIsWithheldFromAnOwnerOutOfRange(t *testing.T) {
	w := newSlowWorld(t, 5)
	w.must(w.SetClass("thing", graph.Class{Route: []string{}}))
	sword := w.spawn("sword", 900)
	w.must(w.SetOwner(sword, w.conn))
	w.want("enter sword")

	w.reviseThings("world")
	w.must(w.Changed(sword))

	w.want("", "leave sword (relevancy)")
}

func TestACallGoesByTheNewRulesEvenIfItWasMadeFirst(t *testing.T) {
	w := newSlowWorld(t, 5)
	a := w.spawn("a", 120)
	w.want("enter a")

	w.must(w.Call(a, graph.Conn{}, true))
	w.reviseThings("world", graph.CullDistance(100))

	w.want("leave a (relevancy)")
}

func TestAReplacedNodeGathersUntilItsLastActorHasMoved(t *testing.T) {
	w := newSlowWorld(t, 3)
	a, old := w.spawn("a", 10), w.Node("world").(listNode)
	w.want("enter a")

	w.Gradually(func() { w.route(graph.ListConfig{Cull: true}) })

	for range 5 {
		w.must(w.Changed(a))
		w.want("update a")
	}
	if w.Outdated(a) || old.Len() > 0 || len(w.NodeStats()) != 1 {
		t.Fatalf("the old node has %d actors", old.Len())
	}
}

func TestRevisionsThatOverlapLeaveEachActorInItsLastRouteAlone(t *testing.T) {
	w := newSlowWorld(t, 5)
	lists := []*graph.List{w.Node("world").(listNode).List}
	w.spawn("a", 10)
	w.want("enter a")

	for i := range 3 {
		lists = append(lists, w.NewList(graph.ListConfig{Cull: true}))
		w.must(w.SetNode(fmt.Sprint("n", i), listNode{lists[i+1]}))
		w.reviseThings(fmt.Sprint("n", i))
		w.want("")
	}
	w.want("", "", "", "", "", "")

	for i, want := range []int{0, 0, 0, w.Count("thing")} {
		if lists[i].Len() != want {
			t.Errorf("list %d has %d actors, want %d", i, lists[i].Len(), want)
		}
	}
}
