package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
)

// newJumpedWorld returns a world whose connection is the last of many to have followed
// its pawn from 0, where "old" is, to 1,000, where "new" is. The pawn is not in its plans.
func newJumpedWorld(t *testing.T) (w *world, old, next, global graph.Actor) {
	w = newWorld(t, graph.CloseFrames(0))
	w.SetTurnSize(fastpath.Key{}, 1)
	w.route(graph.ListConfig{Cull: true, OnMove: func(graph.Actor) {}})
	pawn := w.spawn("pawn", 0)
	w.must(w.SetOwnerOnly(pawn, true))
	for range 8 {
		w.must(w.SetViewers(w.conn, graph.Viewer{Target: pawn}))
		w.conn = w.join()
	}
	w.must(w.SetViewers(w.conn, graph.Viewer{Target: pawn}))
	old, next, global = w.spawn("old", 10), w.spawn("new", 1010), w.spawnAs("loose", "global", 0)
	w.gather("all", graph.ListConfig{}).Add(global)
	w.want("enter old, enter global")
	w.must(w.Move(pawn, at(1000)))
	w.want("")
	return w, old, next, global
}

func TestASuspendedConnectionGetsNothingOfWhereItWasAndMissesNoChange(t *testing.T) {
	w, old, _, global := newJumpedWorld(t)
	w.must(w.Changed(old))
	w.must(w.Changed(global))

	w.want("", "", "", "leave old (relevancy), enter new, update global", "")
}

func TestACallWhereASuspendedConnectionNowIsResumesIt(t *testing.T) {
	w, _, next, _ := newJumpedWorld(t)
	w.must(w.Call(w.spawn("elsewhere", 5000), graph.Conn{}, true))
	w.want("")

	w.must(w.Call(next, graph.Conn{}, true))
	w.want("leave old (relevancy), enter and call new")
}

func TestDestroyingWhatASuspendedConnectionHoldsResumesIt(t *testing.T) {
	w, old, _, _ := newJumpedWorld(t)
	w.must(w.Destroy(old))

	w.want("leave old (destroyed), enter new")
}
