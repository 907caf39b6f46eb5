package nodes

import "github.com/repgraph/repgraph/graph"

// AlwaysRelevant makes its actors relevant to every connection, at any distance.
type AlwaysRelevant struct{ oneList }

// NewAlwaysRelevant returns an empty node.
func NewAlwaysRelevant(g *graph.Graph) *AlwaysRelevant {
	return &AlwaysRelevant{oneList{g.NewList(graph.ListConfig{})}}
}
