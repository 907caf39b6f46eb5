package nodes_test

import (
	"fmt"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

// A kind is a way to make a node.
type kind struct {
	name string
	make func(*graph.Graph) graph.Node
}

func gridKind(name string, config nodes.GridConfig) kind {
	return kind{name, func(g *graph.Graph) graph.Node { return must(nodes.NewGrid(g, config)) }}
}

func allowAll(graph.Conn, graph.Actor) bool { return true }

// culling lists the nodes in which distance alone decides.
func culling() []kind {
	return []kind{
		gridKind("grid", nodes.GridConfig{}),
		gridKind("static grid", nodes.GridConfig{Mode: nodes.GridStatic, CellSize: 100}),
		gridKind("dynamic grid", nodes.GridConfig{Mode: nodes.GridDynamic, CellSize: 100}),
		gridKind("dormancy grid", nodes.GridConfig{Mode: nodes.GridDormancy}),
		gridKind("tiny cells", nodes.GridConfig{CellSize: 1e-9}),
		{"tree", func(g *graph.Graph) graph.Node { return nodes.NewTree(g) }},
		{"list", func(g *graph.Graph) graph.Node { return must(nodes.NewList(g, nodes.ListConfig{})) }},
		{"dormancy", func(g *graph.Graph) graph.Node { return must(nodes.NewDormancy(g, nodes.DormancyConfig{})) }},
		{"filter", func(g *graph.Graph) graph.Node { return must(nodes.NewFilter(g, nodes.FilterConfig{Allow: allowAll})) }},
		{"spatial frequency", func(g *graph.Graph) graph.Node {
			return must(nodes.NewSpatialFrequency(g, nodes.SpatialFrequencyConfig{Bands: []nodes.Band{{Distance: 1}}}))
		}},
	}
}

// holding lists the nodes that give a viewer at the origin an actor beside it.
func holding() []kind {
	return append(culling(), []kind{
		{"always relevant", func(g *graph.Graph) graph.Node { return nodes.NewAlwaysRelevant(g) }},
		{"buckets", func(g *graph.Graph) graph.Node {
			return must(nodes.NewFrequencyBuckets(g, nodes.FrequencyBucketsConfig{}))
		}},
		{"limiter", func(g *graph.Graph) graph.Node {
			return must(nodes.NewFrequencyLimiter(g, nodes.FrequencyLimiterConfig{}))
		}},
		{"volume", func(g *graph.Graph) graph.Node {
			return must(nodes.NewVolume(g, nodes.VolumeConfig{Volumes: map[string]spatial.Box{"hall": room(0)}}))
		}},
	}...)
}

func forEach(t *testing.T, kinds []kind, test func(*testing.T, *world, graph.Node)) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			w := newWorld(t)
			node := k.make(w.Graph)
			w.use(node)
			test(t, w, node)
		})
	}
}

func lenOf(n graph.Node) int { return n.(interface{ Len() int }).Len() }

func TestSteadyFramesAskNoNode(t *testing.T) {
	forEach(t, holding(), func(t *testing.T, w *world, _ graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(1, 1))
		w.move(a, at(2, 1))
		w.settle()
		wantEqual(t, "gathers", w.gathersIn(func() { w.churn(30, a) }), 0)
		if c.count(update(a)) < 10 {
			t.Errorf("updates stopped: %v", c.events)
		}
	})
}

func TestDestroyedAndTornOffActorsLeaveEveryNode(t *testing.T) {
	forEach(t, holding(), func(t *testing.T, w *world, node graph.Node) {
		c, destroyed, torn := w.join(at(0, 0)), w.spawn(at(1, 1)), w.spawn(at(2, 2))
		w.settle()
		wantEqual(t, "Len", lenOf(node), 2)
		w.ok(w.Destroy(destroyed))
		w.step()
		w.ok(w.TearOff(torn))
		w.run(2)
		c.wantEvents(leave(destroyed, graph.Destroyed), leave(torn, graph.TornOff))
		wantEqual(t, "Len", lenOf(node), 0)
	})
}

func TestAConnectionsOwnNodeServesItAloneAndForgetsTheDestroyed(t *testing.T) {
	for _, k := range holding() {
		t.Run(k.name, func(t *testing.T) {
			w := newWorld(t)
			node, mine, other := k.make(w.Graph), w.join(at(0, 0)), w.join(at(0, 0))
			w.ok(w.SetNodeFor(mine.conn, "own", node))
			a, b := must(w.Spawn("Unrouted", at(1, 1))), must(w.Spawn("Unrouted", at(1, 1)))
			node.Add(a)
			node.Add(a)
			node.Add(b)
			w.step()
			mine.wantHolds(a, b)
			other.wantHolds()
			w.ok(w.Destroy(a))
			wantEqual(t, "Len after a destroy", lenOf(node), 1)
			w.ok(w.Disconnect(mine.conn))
			wantEqual(t, "Len after the disconnect", lenOf(node), 0)
		})
	}
}

func TestReplacingANodeInARunningWorldIsInvisible(t *testing.T) {
	forEach(t, holding(), func(t *testing.T, w *world, old graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(1, 1))
		w.settle()
		for _, k := range holding() {
			w.use(k.make(w.Graph))
			w.step()
		}
		c.wantEvents()
		c.wantHolds(a)
		wantEqual(t, "the old node's Len", lenOf(old), 0)
	})
}

func TestLevelsGateEveryNode(t *testing.T) {
	forEach(t, holding(), func(_ *testing.T, w *world, _ graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(1, 1))
		w.ok(w.SetLevel(a, "cave"))
		w.step()
		c.wantEvents()
		w.ok(w.SetLevelLoaded(c.conn, "cave", true))
		w.step()
		w.ok(w.SetLevelLoaded(c.conn, "cave", false))
		w.step()
		c.wantEvents(enter(a), leave(a, graph.LevelUnloaded))
	})
}

func TestSeveralViewersGetEachListOnce(t *testing.T) {
	forEach(t, holding(), func(t *testing.T, w *world, _ graph.Node) {
		c, a := w.join(at(0, 0), at(5, 5), at(0, 0)), w.spawn(at(1, 1))
		for i := range 400 { // enough cells that a grid looks them up, and does not scan them
			w.spawn(at(float64(i)*500, 9000))
		}
		w.step()
		wantEqual(t, "sources", len(must(w.Explain(a, c.conn)).Sources), 1)
	})
}

func TestLongerCullDistanceOnOneConnectionTakesEffectAtOnce(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		scoped, other, a := w.join(at(-250, 1)), w.join(at(-250, 1)), w.spawn(at(1, 1))
		w.step()
		w.ok(w.SetFor(a, scoped.conn, graph.CullDistance(251)))
		w.step()
		scoped.wantHolds(a)
		other.wantHolds()
	})
}

func TestActorEntersTheMomentACreepingViewerIsInRange(t *testing.T) {
	forEach(t, culling(), func(t *testing.T, w *world, _ graph.Node) {
		c, a := w.join(), w.spawn(at(0, 0))
		for x := -170.0; x < -140; x += 0.25 {
			c.goTo(at(x, 0))
			w.step()
			wantEqual(t, fmt.Sprint("held at ", x), c.holds[a], x >= -150)
		}
	})
}

func TestTornOffActorCannotBeAddedBack(t *testing.T) {
	forEach(t, holding(), func(t *testing.T, w *world, node graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(1, 1))
		w.ok(w.TearOff(a))
		w.settle()
		node.Add(a)
		w.step()
		w.ok(w.Destroy(a))
		w.step()
		c.wantEvents()
		wantEqual(t, "Len", lenOf(node), 0)
	})
}
