package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A world is a graph with one connection at the origin, whose plans it tells in
// words. Its class "thing" routes to a culled list, and "loose" nowhere.
type world struct {
	*graph.Graph
	t     *testing.T
	conn  graph.Conn
	plan  graph.Plan
	names map[graph.Actor]string
}

func at(x float64) spatial.Vec3 { return spatial.Vec3{X: x} }

func newWorld(t *testing.T, settings ...graph.Setting) *world {
	return newWorldWith(t, graph.Config{Bandwidth: graph.Unlimited, Defaults: settings})
}

func newWorldWith(t *testing.T, config graph.Config) *world {
	g, err := graph.New(config)
	w := &world{Graph: g, t: t, names: map[graph.Actor]string{}}
	w.must(err)
	g.SetWorkers(1)
	w.route(graph.ListConfig{Cull: true})
	w.must(g.SetClass("thing", graph.Class{Route: []string{"world"}}))
	w.must(g.SetClass("loose", graph.Class{}))
	w.conn = w.join()
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// route replaces the node that things go to.
func (w *world) route(config graph.ListConfig) {
	w.must(w.SetNode("world", listNode{w.NewList(config)}))
}

// gather adds a list that the connection gets and no class routes to.
func (w *world) gather(name string, config graph.ListConfig) *graph.List {
	l := w.NewList(config)
	w.must(w.SetNodeFor(w.conn, name, listNode{l}))
	return l
}

func (w *world) join() graph.Conn {
	c, err := w.Connect(graph.ConnConfig{})
	w.must(err)
	w.must(w.SetViewers(c, graph.Viewer{}))
	return c
}

func (w *world) spawn(name string, x float64) graph.Actor { return w.spawnAs("thing", name, x) }

func (w *world) spawnAs(class, name string, x float64) graph.Actor {
	a, err := w.Spawn(class, at(x))
	w.must(err)
	w.names[a] = name
	return a
}

func (w *world) step() string {
	w.Step(func(p *graph.Plan) {
		if p.Conn == w.conn {
			w.plan = copyPlan(p)
		}
	})
	var told []string
	for _, l := range w.plan.Leaves {
		how := map[bool]string{true: ", kept"}[l.Kept] + map[bool]string{true: ", unseen"}[l.Unseen]
		told = append(told, fmt.Sprintf("leave %s (%v%s)", w.names[l.Actor], l.Reason, how))
	}
	for _, c := range w.plan.Calls {
		told = append(told, map[bool]string{true: "enter and "}[c.Enters]+"call "+w.names[c.Actor])
	}
	for _, e := range w.plan.Enters {
		told = append(told, "enter "+w.names[e.Actor])
	}
	for _, u := range w.plan.Updates {
		told = append(told, "update "+w.names[u.Actor])
	}
	return strings.Join(told, ", ")
}

// want steps once for each plan given.
func (w *world) want(plans ...string) {
	w.t.Helper()
	for _, want := range plans {
		if got := w.step(); got != want {
			w.t.Fatalf("frame %d: got %q, want %q", w.plan.Frame, got, want)
		}
	}
}

// until steps until the plan is the one wanted, and returns its frame.
func (w *world) until(want string) graph.Frame {
	w.t.Helper()
	for range 1000 {
		if w.step() == want {
			return w.plan.Frame
		}
	}
	w.t.Fatalf("no plan was %q", want)
	return 0
}

func (w *world) wantNoLeftovers() {
	w.t.Helper()
	if left := w.Leftovers(); len(left) > 0 {
		w.t.Fatalf("the graph still holds %v", left)
	}
}
