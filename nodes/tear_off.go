package nodes

import "github.com/repgraph/repgraph/graph"

// TearOff is for actors that are fired and forgotten, such as debris. Each
// reaches the connections in range once, in its first frame, and is then their
// own. The game still destroys it, and may do so straight after spawning it.
//
// To tear off an actor of any other node, call [graph.Graph.TearOff].
type TearOff struct {
	oneList
	graph *graph.Graph
}

// NewTearOff returns an empty node.
func NewTearOff(g *graph.Graph) *TearOff {
	return &TearOff{oneList{g.NewList(graph.ListConfig{Cull: true})}, g}
}

// Add makes the next frame an actor's last.
func (n *TearOff) Add(a graph.Actor) {
	n.list.Add(a)
	_ = n.graph.TearOff(a) // it fails only for an actor that is gone or going
}
