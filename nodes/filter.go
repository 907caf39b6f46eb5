package nodes

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
)

// FilterConfig describes a [Filter].
type FilterConfig struct {
	_ [0]func()

	// Allow says whether a connection may have an actor that is in its range. It
	// runs on the goroutine that steps the graph, and must not change the graph.
	// A panic in it is a fault, and counts as no. It is required.
	Allow func(graph.Conn, graph.Actor) bool
	// Inner is the node that is filtered. Nil means a [Grid].
	Inner graph.Node
	// EveryFrames is how often Allow is asked again. Zero means within 100 ms;
	// [graph.OnlyOnRecheck] leaves it to the game.
	EveryFrames int
}

// A Filter narrows what another node gathers by the game's own test, such as
// line of sight or fog of war. It is no veto: other nodes may still gather the actor.
type Filter struct {
	wrapper
	filter    *graph.Filter
	successor *Filter
	// predecessor is the filter that this one has replaced, while a reload still has that gather.
	predecessor *Filter
}

// NewFilter returns a filter. Close it if it is never given to the graph.
func NewFilter(g *graph.Graph, config FilterConfig) (*Filter, error) {
	inner := wrap(g, config.Inner)
	switch {
	case config.Allow == nil:
		return nil, fmt.Errorf("%w: a filter has no test; set Allow", graph.ErrInvalid)
	case config.EveryFrames < 0:
		return nil, fmt.Errorf("%w: a filter is asked every %d frames; use 0 or more", graph.ErrInvalid, config.EveryFrames)
	case inner.filterDepth() >= graph.MaxFilters:
		return nil, fmt.Errorf("%w: over %d filters wrap one node; join some of their tests", graph.ErrInvalid, graph.MaxFilters)
	}
	return &Filter{wrapper: inner, filter: g.NewFilter(config.Allow, config.EveryFrames)}, nil
}

// Recheck asks again about everything, in the next step.
func (n *Filter) Recheck() {
	for f := n.latest(); f != nil; f = f.predecessor {
		f.filter.Recheck()
	}
}

// RecheckActor asks again about one actor, for every connection in range.
func (n *Filter) RecheckActor(a graph.Actor) error { return n.latest().filter.RecheckActor(a) }

// RecheckConn asks again about every actor in one connection's range.
func (n *Filter) RecheckConn(conn graph.Conn) error { return n.latest().filter.RecheckConn(conn) }

// Inherit implements [Inheritor]. A recheck of either node then applies to both.
func (n *Filter) Inherit(old graph.Node) {
	n.predecessor = old.(*Filter)
	n.predecessor.successor = n
}

func (n *Filter) latest() *Filter {
	for n.successor != nil {
		n = n.successor
	}
	return n
}

// Gather implements [graph.Node].
func (n *Filter) Gather(v *graph.View) {
	if v.Filtered(n.filter, n.inner) {
		v.Steady()
	}
}

// Close closes the filter and the inner node.
func (n *Filter) Close() {
	if n.successor != nil {
		n.successor.predecessor = n.predecessor
	}
	n.predecessor = nil
	n.filter.Close()
	n.wrapper.Close()
}

func (n *Filter) filterDepth() int { return 1 + n.wrapper.filterDepth() }
