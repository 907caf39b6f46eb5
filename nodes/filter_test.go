package nodes_test

import (
	"fmt"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestAFiltersAnswerCanStandUntilItIsRechecked(t *testing.T) {
	w := newWorld(t)
	visible, asked := true, 0
	node := must(nodes.NewFilter(w.Graph, nodes.FilterConfig{
		EveryFrames: graph.OnlyOnRecheck, Allow: func(graph.Conn, graph.Actor) bool { asked++; return visible },
	}))
	w.use(node)
	c, a := w.join(at(0, 0)), w.spawn(at(1, 1))
	w.spawn(at(160, 0))
	w.settle()
	wantEqual(t, "questions", asked, 1)
	for _, recheck := range []func(){node.Recheck, func() { w.ok(node.RecheckActor(a)) }, func() { w.ok(node.RecheckConn(c.conn)) }} {
		for _, want := range []event{leave(a, graph.Relevancy), enter(a)} {
			visible = !visible
			w.run(3)
			c.wantEvents()
			recheck()
			w.step()
			c.wantEvents(want)
		}
	}
}

func TestARecheckReachesAReplacedFilterThatStillGathers(t *testing.T) {
	w, visible := newWorld(t), true
	config := nodes.FilterConfig{EveryFrames: graph.OnlyOnRecheck, Allow: func(graph.Conn, graph.Actor) bool { return visible }}
	old, next := must(nodes.NewFilter(w.Graph, config)), must(nodes.NewFilter(w.Graph, config))
	w.use(old)
	c := w.join(at(0, 0))
	w.spawn(at(1, 1))
	w.settle()
	next.Inherit(old)

	visible = false
	next.Recheck()
	w.step()

	c.wantHolds()
}

func TestFilterAsksAgainEverySoManyFrames(t *testing.T) {
	w := newWorld(t)
	asked := 0
	w.use(must(nodes.NewFilter(w.Graph, nodes.FilterConfig{EveryFrames: 5, Allow: func(graph.Conn, graph.Actor) bool { asked++; return true }})))
	w.join(at(0, 0))
	w.spawn(at(1, 1))
	w.run(1 + 20)
	wantEqual(t, "questions", asked, 1+4)
}

func TestFilterAsksAgainWithinATenthOfASecondByDefault(t *testing.T) {
	w := newWorld(t)
	var askedAt graph.Frame
	w.use(must(nodes.NewFilter(w.Graph, nodes.FilterConfig{Allow: func(graph.Conn, graph.Actor) bool { askedAt = w.Frame(); return true }})))
	w.join(at(0, 0))
	w.spawn(at(1, 1))
	for _, c := range []struct{ tickRate, frames int }{{5, 1}, {19, 1}, {30, 3}, {128, 12}, {1000, 100}} {
		w.ok(w.Configure(graph.Config{TickRate: c.tickRate}))
		longest := 0
		for range 300 {
			w.step()
			longest = max(longest, int(w.Frame()-askedAt))
		}
		wantEqual(t, fmt.Sprint("frames between questions at a tick rate of ", c.tickRate), longest, c.frames)
	}
}

// restless is a node that never says it is steady.
type restless struct{ graph.Node }

func (restless) Gather(*graph.View) {}

func TestWrappersAreNotSteadyUnlessTheirInnerNodesAre(t *testing.T) {
	w := newWorld(t)
	inner := restless{nodes.NewAlwaysRelevant(w.Graph)}
	w.join()
	for _, node := range []graph.Node{
		must(nodes.NewFilter(w.Graph, nodes.FilterConfig{Inner: inner, Allow: allowAll})),
		must(nodes.NewSpatialFrequency(w.Graph, nodes.SpatialFrequencyConfig{Inner: inner})),
		must(nodes.NewDormancy(w.Graph, nodes.DormancyConfig{Awake: inner})),
		must(nodes.NewDormancy(w.Graph, nodes.DormancyConfig{Asleep: inner})),
	} {
		w.use(node)
		w.step()
		wantEqual(t, fmt.Sprintf("gathers of %T", node), w.gathersIn(func() { w.run(5) }), 5)
	}
}

func TestFilterRefusesABadConfig(t *testing.T) {
	g := newWorld(t).Graph
	wantError(t, errorOf(nodes.NewFilter(g, nodes.FilterConfig{})), graph.ErrInvalid, "set Allow")
	wantError(t, errorOf(nodes.NewFilter(g, nodes.FilterConfig{Allow: allowAll, EveryFrames: -1})), graph.ErrInvalid, "-1")
	var inner graph.Node
	for range graph.MaxFilters {
		inner = must(nodes.NewDormancy(g, nodes.DormancyConfig{Awake: must(nodes.NewFilter(g, nodes.FilterConfig{Inner: inner, Allow: allowAll}))}))
	}
	wantError(t, errorOf(nodes.NewFilter(g, nodes.FilterConfig{Inner: inner, Allow: allowAll})), graph.ErrInvalid, "filters")
}
