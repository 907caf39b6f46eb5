package nodes

import "github.com/repgraph/repgraph/graph"

// ListConfig describes a [List].
type ListConfig struct {
	_ [0]func()

	// NoCull turns off the distance test.
	NoCull bool
	// Still says that the actors seldom move, which makes testing them cheaper.
	// It never changes a result.
	Still bool
}

// A List offers all its actors to every connection, which gets those in range.
// Every connection looks at every actor, so for thousands use a [Grid].
type List struct{ oneList }

// NewList returns an empty list.
func NewList(g *graph.Graph, config ListConfig) (*List, error) {
	return &List{oneList{g.NewList(graph.ListConfig{Cull: !config.NoCull, Still: config.Still})}}, nil
}

// oneList is a node that gives every connection the same list.
type oneList struct{ list *graph.List }

// Add puts an actor in the node.
func (n *oneList) Add(a graph.Actor) { n.list.Add(a) }

// Remove takes an actor out of the node.
func (n *oneList) Remove(a graph.Actor) { n.list.Remove(a) }

// Len returns how many actors the node holds.
func (n *oneList) Len() int { return n.list.Len() }

// Culls implements [graph.Culler].
func (n *oneList) Culls() bool { return n.list.Culls() }

func (n *oneList) holds(a graph.Actor) bool { return n.list.Has(a) }

// Close empties the node.
func (n *oneList) Close() { n.list.Clear() }

// Gather implements [graph.Node].
func (n *oneList) Gather(v *graph.View) {
	v.Add(n.list)
	v.Steady()
}
