package nodes

import (
	"math"

	"github.com/repgraph/repgraph/graph"
)

// A wrapper passes on to an inner node all that the graph says to the outer one.
type wrapper struct{ inner graph.Node }

// wrap falls back on a [Grid] if there is no inner node.
func wrap(g *graph.Graph, inner graph.Node) wrapper {
	if inner == nil {
		return wrapper{newGrid(g, GridConfig{})}
	}
	return wrapper{inner}
}

// Inner returns the node that is wrapped.
func (w wrapper) Inner() graph.Node { return w.inner }

// Add gives an actor to the inner node.
func (w wrapper) Add(a graph.Actor) { w.inner.Add(a) }

// Remove takes an actor from the inner node.
func (w wrapper) Remove(a graph.Actor) { w.inner.Remove(a) }

// Len returns the inner node's Len, or 0 if it has no such method.
func (w wrapper) Len() int {
	if n, ok := w.inner.(interface{ Len() int }); ok {
		return n.Len()
	}
	return 0
}

// Culls implements [graph.Culler].
func (w wrapper) Culls() bool {
	n, ok := w.inner.(graph.Culler)
	return ok && n.Culls()
}

// IgnoresRoutes implements [graph.RouteIgnorer].
func (w wrapper) IgnoresRoutes() bool {
	n, ok := w.inner.(graph.RouteIgnorer)
	return ok && n.IgnoresRoutes()
}

// Explain implements [graph.Explainer].
func (w wrapper) Explain(a graph.Actor) graph.Cause {
	if n, ok := w.inner.(graph.Explainer); ok {
		return n.Explain(a)
	}
	if w.Culls() {
		return graph.Cause{Kind: graph.CauseDistance}
	}
	return graph.Cause{}
}

// Prepare implements [graph.Preparer].
func (w wrapper) Prepare() {
	if n, ok := w.inner.(graph.Preparer); ok {
		n.Prepare()
	}
}

// Notify implements [graph.Observer].
func (w wrapper) Notify(e graph.Event) {
	if n, ok := w.inner.(graph.Observer); ok {
		n.Notify(e)
	}
}

// Close closes the inner node.
func (w wrapper) Close() {
	if n, ok := w.inner.(graph.Closer); ok {
		n.Close()
	}
}

// filterDepth returns how many filters lie around the most deeply wrapped node.
func (w wrapper) filterDepth() int {
	if n, ok := w.inner.(interface{ filterDepth() int }); ok {
		return n.filterDepth()
	}
	return 0
}

// Reach implements [graph.Bounded]. An inner node that culls adds nothing to its
// actors' own reach, and one that is not bounded either makes it infinite.
func (w wrapper) Reach() float64 {
	if w.Culls() {
		return 0
	}
	if n, ok := w.inner.(graph.Bounded); ok {
		return n.Reach()
	}
	return math.Inf(1)
}

// IsBounded implements [graph.Bounded].
func (w wrapper) IsBounded(a graph.Actor) bool {
	n, ok := w.inner.(graph.Bounded)
	return w.Culls() || ok && n.IsBounded(a)
}
