package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func perConnectionWorld(t *testing.T) (*world, *nodes.PerConnection) {
	w := newWorld(t)
	node := nodes.NewPerConnection(w.Graph)
	w.use(node)
	return w, node
}

func TestChainOfOwnedActorsFollowsItsOwner(t *testing.T) {
	w, _ := perConnectionWorld(t)
	first, second, bag, gem := w.join(), w.join(), w.spawn(at(0, 0)), must(w.Spawn("Unrouted", at(1e4, 0)))
	w.step()
	w.ok(w.SetOwnerActor(gem, bag))
	w.ok(w.SetOwner(bag, first.conn))
	w.step()
	first.wantHolds(bag, gem)
	second.wantHolds()
	wantEqual(t, "gathers", w.gathersIn(func() { w.churn(5, bag) }), 0)

	w.ok(w.SetOwner(bag, second.conn))
	w.step()
	first.wantHolds()
	second.wantHolds(bag, gem)
	w.ok(w.Destroy(bag))
	w.step()
	second.wantHolds()
}

func TestActorStaysWhileItIsOwnedFollowedOrAdded(t *testing.T) {
	w, node := perConnectionWorld(t)
	c, a := w.join(), w.spawn(at(0, 0))
	w.ok(w.SetOwner(a, c.conn))
	w.step()
	w.ok(w.SetViewers(c.conn, graph.Viewer{Target: a}, graph.Viewer{Target: a}))
	w.ok(w.SetOwner(a, graph.Conn{}))
	w.ok(node.RemoveFor(c.conn, a))
	w.step()
	w.ok(node.AddFor(c.conn, a))
	c.goTo(at(0, 0))
	w.step()
	c.wantEvents(enter(a))
	w.ok(node.RemoveFor(c.conn, a))
	w.step()
	c.wantEvents(leave(a, graph.Relevancy))
}

func TestPerConnectionKeepsNothingOfWhatHasGone(t *testing.T) {
	w, node := perConnectionWorld(t)
	c, actors := w.join(), w.spawnMany(3, at(0, 0))
	for _, a := range actors {
		w.ok(node.AddFor(c.conn, a))
		w.ok(w.SetOwner(a, c.conn))
	}
	w.ok(w.Destroy(actors[0]))
	w.ok(w.TearOff(actors[1]))
	w.step()
	w.ok(node.AddFor(c.conn, actors[1]))
	wantEqual(t, "Len", node.Len(), 1)

	w.ok(w.Disconnect(c.conn))
	heir := w.join()
	w.step()
	wantEqual(t, "Len", node.Len(), 0)
	heir.wantEvents()
	wantError(t, node.AddFor(c.conn, actors[2]), graph.ErrStale, c.conn.String())
	wantError(t, node.RemoveFor(heir.conn, actors[0]), graph.ErrStale, actors[0].String())
}

func TestNewPerConnectionNodeTakesUpOwnersAndTargets(t *testing.T) {
	w, old := perConnectionWorld(t)
	c, bag, target := w.join(), w.spawn(at(0, 0)), w.spawn(at(0, 0))
	w.ok(w.SetOwner(bag, c.conn))
	successor := nodes.NewPerConnection(w.Graph)
	w.ok(w.SetViewers(c.conn, graph.Viewer{Target: target}))
	w.settle()
	w.use(successor)
	w.step()
	c.wantEvents()
	c.wantHolds(bag, target)
	wantEqual(t, "the old node's Len", old.Len(), 0)
}
