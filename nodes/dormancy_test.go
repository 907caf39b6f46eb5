package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestDormancyPassesActorsBetweenItsNodesUnseen(t *testing.T) {
	w := newWorld(t)
	asleep, awake := must(nodes.NewGrid(w.Graph, nodes.GridConfig{})), nodes.NewTree(w.Graph)
	w.use(must(nodes.NewDormancy(w.Graph, nodes.DormancyConfig{Asleep: asleep, Awake: awake})))
	c, a := w.join(at(0, 0)), w.spawn(at(1, 1))
	w.settle()
	for _, mode := range []graph.Dormancy{graph.Dormant, graph.Awake, graph.InitiallyDormant, graph.PartlyDormant} {
		w.ok(w.SetDormancy(a, mode))
		w.step()
		wantEqual(t, "among the sleepers when "+mode.String(), asleep.Len() == 1, mode == graph.Dormant || mode == graph.InitiallyDormant)
		wantEqual(t, "actors in the two nodes", asleep.Len()+awake.Len(), 1)
		c.wantHolds(a)
	}
}

func TestSleepersEditsWaitForAFlushWithoutAutoFlush(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewDormancy(w.Graph, nodes.DormancyConfig{NoCull: true})), graph.AutoFlush(false))
	c, a := w.join(), w.spawn(at(1e4, 0))
	w.ok(w.SetDormancy(a, graph.Dormant))
	w.settle()
	w.churn(3, a)
	c.wantEvents()
	w.ok(w.Flush(a))
	w.run(2)
	c.wantEvents(update(a))
}
