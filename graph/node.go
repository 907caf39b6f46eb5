package graph

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
)

// A Node decides which connections get the actors routed to it. It keeps them
// in lists, and names in Gather the lists that a connection gets.
//
// A node may also be a [Preparer], an [Observer], a [Closer], a [Culler], an [Explainer] or [Bounded].
type Node interface {
	// Add gives the node an actor of a class that routes to it.
	Add(Actor)
	// Remove takes that actor away again.
	Remove(Actor)
	// Gather names the lists that one connection gets this frame. It runs on
	// the workers, for several connections at once, so it must only read.
	Gather(*View)
}

// A Preparer is a node with work to do once a frame, before any Gather.
type Preparer interface{ Prepare() }

// An Observer is a node that hears every [Event], whatever its actor's route.
type Observer interface{ Notify(Event) }

// A Closer is a node that cleans up when it is removed. It needs to be one if
// its lists can hold actors that were not routed to it.
type Closer interface{ Close() }

// A Culler is a node that says whether it gives each connection exactly those of
// its actors that pass the distance test and its filters. It is asked once, when
// it is set. Other nodes are taken to reach any distance, unless they are [Bounded].
type Culler interface{ Culls() bool }

// A Bounded node does not cull, yet gives its actors only to viewers within some
// distance of them over the ground. It is asked between steps, and may be in each frame.
type Bounded interface {
	// Reach returns that distance. A change is costly, so it should change seldom.
	Reach() float64
	// IsBounded reports whether Reach holds for one of its actors.
	IsBounded(Actor) bool
}

// An entry is a node under its name.
type entry struct {
	Node
	name  string
	label string // how a fault names it
	culls bool
	// filters says that it has been seen to use a filter.
	filters bool
	// draining says that it has lost its name, and gathers only for outdated actors.
	draining bool
	nodeTimes
}

func (e *entry) isCuller() bool { return e.culls }

// is reports whether e, which may be nil, holds this very node. A node must not
// replace itself, for that would close it.
func (e *entry) is(node Node) bool {
	return e != nil && reflect.ValueOf(node).Comparable() && e.Node == node
}

type nodeTable struct {
	nodes       []*entry // the global ones
	preparers   []*entry // these two include each connection's own
	observers   []*entry
	listeners   []func(Event)
	filters     int
	wasFiltered bool // in the last step
	// epoch counts the times that every connection was told to gather again.
	epoch    uint32
	outdated []area // given to RegatherIn since the last step
}

func (g *Graph) entry(name string) *entry {
	if i := slices.IndexFunc(g.nodes, func(e *entry) bool { return e.name == name && !e.draining }); i >= 0 {
		return g.nodes[i]
	}
	return nil
}

func (g *Graph) nodeNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, n := range g.nodes {
			if !n.draining && !yield(n.name) {
				return
			}
		}
	}
}

// Node returns the global node of that name, or nil.
func (g *Graph) Node(name string) Node {
	if e := g.entry(name); e != nil {
		return e.Node
	}
	return nil
}

// Nodes yields the global nodes in the order in which they were added.
func (g *Graph) Nodes() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		for _, n := range slices.Clone(g.nodes) {
			if !n.draining && !yield(n.name, n.Node) {
				return
			}
		}
	}
}

// SetNode adds a global node, which gathers for every connection. If the name
// is taken, the node replaces that one and gets its actors. A nil node removes
// it, and takes it out of every class's route.
func (g *Graph) SetNode(name string, node Node) error {
	if g.busy {
		return ErrBusy
	}
	old := g.entry(name)
	if old == nil && node == nil {
		return g.unknownNode(name)
	}
	if old.is(node) {
		return nil
	}
	g.nodes = g.replaceEntry(g.nodes, old, name, node)
	if old != nil {
		routed := slices.DeleteFunc(g.sortedClasses(), func(c *class) bool { return !slices.Contains(c.Route, name) })
		for _, c := range routed {
			c.Route = slices.DeleteFunc(c.Route, func(n string) bool { return node == nil && n == name })
		}
		g.revise(routed...)
		g.dismiss(old)
	}
	g.Regather()
	return nil
}

// SetNodeFor is [Graph.SetNode] for a node that gathers for one connection
// alone. No class routes to it, so the game adds its actors. It is removed when
// the connection goes.
func (g *Graph) SetNodeFor(on Conn, name string, node Node) error {
	c, err := g.writableConn(on)
	if err != nil {
		return err
	}
	var old *entry
	if i := slices.IndexFunc(c.nodes, func(e *entry) bool { return e.name == name }); i >= 0 {
		old = c.nodes[i]
	} else if node == nil {
		return fmt.Errorf("%w: %v has no node %q", ErrUnknown, on, name)
	}
	if old.is(node) {
		return nil
	}
	c.nodes = g.replaceEntry(c.nodes, old, name, node)
	g.retire(old)
	g.RegatherFor(on)
	return nil
}

// replaceEntry puts node, if any, in the place of old, if any.
func (g *Graph) replaceEntry(entries []*entry, old *entry, name string, node Node) []*entry {
	var added []*entry
	if node != nil {
		added = []*entry{{Node: node, name: name, label: fmt.Sprintf("node %q", name)}}
		added[0].culls = g.callCulls(added[0])
		if _, ok := node.(Preparer); ok {
			g.preparers = append(g.preparers, added...)
		}
		if _, ok := node.(Observer); ok {
			g.observers = append(g.observers, added...)
		}
	}
	if i := slices.Index(entries, old); i >= 0 {
		return slices.Replace(entries, i, i+1, added...)
	}
	return append(entries, added...)
}

// dismiss retires a global node that has lost its name, or else leaves it to drain.
func (g *Graph) dismiss(e *entry) {
	r := &g.revisions
	isLeaving := func(c *class) bool { return slices.Contains(c.former.nodes, e) && !slices.Contains(c.route.nodes, e) }
	if slices.ContainsFunc(r.behind, isLeaving) {
		g.catchUpSome(len(g.actors))
	}
	if slices.ContainsFunc(r.staged, func(c *class) bool { return c.alive > 0 && slices.Contains(c.route.nodes, e) }) {
		e.draining = true
		g.nodes = append(g.nodes, e)
		return
	}
	g.retire(e)
}

func (g *Graph) retire(e *entry) {
	if e == nil {
		return
	}
	// Copies, as a node may be removed from within Prepare or Notify.
	g.preparers, g.observers = without(slices.Clone(g.preparers), e), without(slices.Clone(g.observers), e)
	g.callClose(e)
}

func without[T comparable](s []T, v T) []T {
	return slices.DeleteFunc(s, func(o T) bool { return o == v })
}

func (g *Graph) prepareNodes() {
	g.reportBoundsExits()
	for _, e := range g.preparers {
		g.callPrepare(e)
	}
}
