package nodes_test

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A world is a graph with one node under test, to which the class "Thing" routes.
// Its actors leave in the first frame in which they are irrelevant.
type world struct {
	*graph.Graph
	t       testing.TB
	clients map[graph.Conn]*client
	probe   *probe
}

func newWorld(t testing.TB) *world {
	g := must(graph.New(graph.Config{Bandwidth: graph.Unlimited, Defaults: []graph.Setting{graph.CloseFrames(0)}}))
	g.SetWorkers(1)
	w := &world{Graph: g, t: t, clients: map[graph.Conn]*client{}}
	w.ok(g.SetClass("Unrouted", graph.Class{}))
	return w
}

// use installs the node under test.
func (w *world) use(node graph.Node, settings ...graph.Setting) {
	w.t.Helper()
	w.probe = &probe{Node: node}
	w.ok(w.SetNode("node", w.probe))
	w.ok(w.SetClass("Thing", graph.Class{Route: []string{"node"}, Settings: settings}))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func at(x, y float64) spatial.Vec3 { return spatial.Vec3{X: x, Y: y} }

func (w *world) spawn(p spatial.Vec3) graph.Actor { return must(w.Spawn("Thing", p)) }

func (w *world) spawnMany(n int, p spatial.Vec3) (actors []graph.Actor) {
	for range n {
		actors = append(actors, w.spawn(p))
	}
	return actors
}

func (w *world) move(a graph.Actor, to spatial.Vec3) {
	w.t.Helper()
	w.ok(w.Move(a, to))
}

func (w *world) join(viewers ...spatial.Vec3) *client {
	c := &client{w: w, conn: must(w.Connect(graph.ConnConfig{})), holds: map[graph.Actor]bool{}}
	w.clients[c.conn] = c
	c.goTo(viewers...)
	return c
}

func (w *world) step() { w.Step(func(p *graph.Plan) { w.clients[p.Conn].apply(p) }) }

func (w *world) run(frames int) {
	for range frames {
		w.step()
	}
}

// settle steps once, and forgets the events so far.
func (w *world) settle() {
	w.step()
	for _, c := range w.clients {
		c.events = nil
	}
}

// churn changes the actors in each of so many frames.
func (w *world) churn(frames int, actors ...graph.Actor) {
	for range frames {
		for _, a := range actors {
			w.ok(w.Changed(a))
		}
		w.step()
	}
}

// gathersIn returns how often the node is asked during f.
func (w *world) gathersIn(f func()) int {
	before := w.probe.gathers.Load()
	f()
	return int(w.probe.gathers.Load() - before)
}

// A probe counts the calls of a node's Gather.
type probe struct {
	graph.Node
	gathers atomic.Int64
}

func (p *probe) Gather(v *graph.View) {
	p.gathers.Add(1)
	p.Node.Gather(v)
}

func (p *probe) Prepare() {
	if n, ok := p.Node.(graph.Preparer); ok {
		n.Prepare()
	}
}

func (p *probe) Notify(e graph.Event) {
	if n, ok := p.Node.(graph.Observer); ok {
		n.Notify(e)
	}
}

func (p *probe) Close() {
	if n, ok := p.Node.(graph.Closer); ok {
		n.Close()
	}
}

type event struct {
	Kind  string
	Actor graph.Actor
}

func enter(a graph.Actor) event  { return event{"enter", a} }
func update(a graph.Actor) event { return event{"update", a} }

func leave(a graph.Actor, why graph.Reason) event { return event{"leave: " + why.String(), a} }

// A client turns one connection's plans into events.
type client struct {
	w      *world
	conn   graph.Conn
	holds  map[graph.Actor]bool
	events []event
	spent  int
}

func (c *client) goTo(positions ...spatial.Vec3) {
	var viewers []graph.Viewer
	for _, p := range positions {
		viewers = append(viewers, graph.Viewer{Position: p})
	}
	c.w.ok(c.w.SetViewers(c.conn, viewers...))
}

func (c *client) apply(p *graph.Plan) {
	c.spent += p.Spent
	for _, l := range p.Leaves {
		if l.Unseen {
			c.events = append(c.events, enter(l.Actor))
		}
		c.events = append(c.events, leave(l.Actor, l.Reason))
		delete(c.holds, l.Actor)
	}
	for _, e := range p.Enters {
		if c.holds[e.Actor] {
			c.w.t.Errorf("frame %d: %v enters twice", p.Frame, e.Actor)
		}
		c.events, c.holds[e.Actor] = append(c.events, enter(e.Actor)), true
	}
	for _, u := range p.Updates {
		if !c.holds[u.Actor] {
			c.w.t.Errorf("frame %d: %v is updated, but is not held", p.Frame, u.Actor)
		}
		c.events = append(c.events, update(u.Actor))
	}
}

// wantEvents checks, and then forgets, the events so far.
func (c *client) wantEvents(want ...event) {
	c.w.t.Helper()
	if !slices.Equal(c.events, want) {
		c.w.t.Fatalf("events are %v, want %v", c.events, want)
	}
	c.events = nil
}

func (c *client) count(e event) (n int) {
	for _, got := range c.events {
		if got == e {
			n++
		}
	}
	return n
}

func (c *client) wantHolds(want ...graph.Actor) {
	c.w.t.Helper()
	byIndex := func(a, b graph.Actor) int { return cmp.Compare(a.Index, b.Index) }
	got := slices.SortedFunc(maps.Keys(c.holds), byIndex)
	want = slices.SortedFunc(slices.Values(want), byIndex)
	if !slices.Equal(got, want) {
		c.w.t.Fatalf("frame %d: %v holds %v, want %v", c.w.Frame()-1, c.conn, got, want)
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t testing.TB, err, kind error, mention string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), mention) {
		t.Errorf("the error is %v, want %q that mentions %q", err, kind, mention)
	}
}

func errorOf[T any](_ T, err error) error { return err }
