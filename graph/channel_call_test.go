package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestCallBringsItsActorsUpdateWhateverThePeriod(t *testing.T) {
	w := newWorld(t, graph.PeriodFrames(100))
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Call(a, graph.Conn{}, false))
	w.want("call a, update a", "")
}

func TestActorThatEntersWithACallGetsNoUpdateBesides(t *testing.T) {
	w := newWorldWith(t, graph.Config{MaxChannels: 1})
	w.spawn("near", 10)
	far := w.spawn("far", 100)
	w.want("enter near")
	w.must(w.Changed(far))
	w.must(w.Call(far, w.conn, true))
	w.want("enter and call far")
	w.must(w.Changed(far))
	w.want("update far")
}

func TestLostEnterCostsNoCallInEitherOrder(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.want("enter a")
	lose := func() { w.Lost(w.conn, w.Channel(a, w.conn), graph.EnterPart) }

	lose()
	w.must(w.Call(a, w.conn, false))
	w.want("enter and call a")

	w.must(w.Call(a, w.conn, false))
	lose()
	w.want("enter and call a")
}

func TestCallThatOpensADependentOpensItsParentFirst(t *testing.T) {
	w := newWorld(t)
	knight, sword := w.spawn("knight", 10), w.spawnAs("loose", "sword", 10)
	w.must(w.SetDependent(sword, knight, true))
	w.must(w.Call(sword, graph.Conn{}, true))
	w.want("enter and call knight, enter and call sword")
}
