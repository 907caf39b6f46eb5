package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestFiredAndForgottenActorReachesThoseInRangeOnce(t *testing.T) {
	w := newWorld(t)
	node := nodes.NewTearOff(w.Graph)
	w.use(node)
	near, far := w.join(at(0, 0)), w.join(at(500, 0))
	w.step()
	kept := w.spawn(at(1, 0))
	w.step()
	near.wantEvents(enter(kept), leave(kept, graph.TornOff))

	gone := w.spawn(at(1, 0))
	w.ok(w.Destroy(gone))
	w.step()
	far.goTo(at(0, 0))
	w.churn(3, kept)
	near.wantEvents(enter(gone), leave(gone, graph.TornOff))
	far.wantEvents()
	wantEqual(t, "Len", node.Len(), 0)
	wantEqual(t, "living actors", w.Stats().Actors, 1)
}
