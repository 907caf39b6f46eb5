package nodes_test

import (
	"math"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestReachIsTheCullDistanceOnlyWhereEveryNodeOfTheRouteCulls(t *testing.T) {
	others := []kind{
		{"per connection", func(g *graph.Graph) graph.Node { return nodes.NewPerConnection(g) }},
		{"group", func(g *graph.Graph) graph.Node { return must(nodes.NewGroup(g, nodes.GroupConfig{})) }},
		{"of unknown kind", func(g *graph.Graph) graph.Node { return &probe{Node: nodes.NewTree(g)} }},
		{"half culled", func(g *graph.Graph) graph.Node {
			return must(nodes.NewDormancy(g, nodes.DormancyConfig{Asleep: nodes.NewAlwaysRelevant(g)}))
		}},
	}
	for _, k := range append(holding(), others...) {
		if k.name == "volume" { // it has a bound of its own
			continue
		}
		want := math.Inf(1)
		if slices.ContainsFunc(culling(), func(c kind) bool { return c.name == k.name }) {
			want = 42
		}
		w := newWorld(t)
		w.ok(w.SetNode("tree", nodes.NewTree(w.Graph)))
		w.ok(w.SetNode("node", k.make(w.Graph)))
		w.ok(w.SetClass("Thing", graph.Class{Route: []string{"tree", "node"}, Settings: []graph.Setting{graph.CullDistance(40), graph.Hysteresis(2)}}))
		a := w.spawn(at(0, 0))
		w.ok(w.SetExtents(a, at(3, 4)))
		wantEqual(t, k.name+": the class's reach", w.ClassReach("Thing"), want)
		wantEqual(t, k.name+": the actor's reach", w.ActorReach(a), want+5)
	}
}

func TestReachIsUnboundedWithNoRouteOrNoCull(t *testing.T) {
	w := newWorld(t)
	w.ok(w.SetNode("tree", nodes.NewTree(w.Graph)))
	w.ok(w.SetClass("Thing", graph.Class{Route: []string{"tree"}}))
	a := w.spawn(at(0, 0))
	w.ok(w.SetFor(a, w.join().conn, graph.NoCull()))
	wantEqual(t, "with no cull on one connection", w.ActorReach(a), math.Inf(1))
	wantEqual(t, "with no route", w.ClassReach("Unrouted"), math.Inf(1))
}
