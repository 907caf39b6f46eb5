package nodes

import (
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// An Inheritor is a node that takes over what the game gave to the node it replaces.
type Inheritor interface {
	// Inherit is given a node of the inheritor's own type, which is then closed.
	Inherit(old graph.Node)
}

// CarryOver gives a new node what the game gave to the one that it is about to
// replace: the actors that a built-in node holds, and all that an [Inheritor] takes.
// It looks inside wrappers. Reloading a policy calls it for each rebuilt node.
//
// Take the old node out of every route first, or the new one keeps the routed
// actors as if the game had added them.
func CarryOver(g *graph.Graph, old, next graph.Node) {
	olds, nexts := partsOf(old), partsOf(next)
	for _, part := range olds {
		if h, ok := part.(holder); ok && h.Len() > 0 {
			for a := range g.Actors() {
				if h.holds(a) {
					next.Add(a)
				}
			}
		}
	}
	for i, part := range nexts {
		successor, ok := part.(Inheritor)
		if !ok {
			continue
		}
		// Parts of one type are paired in order, if there are as many as before.
		predecessors := ofType(olds, part)
		if len(predecessors) == len(ofType(nexts, part)) {
			predecessors = predecessors[len(ofType(nexts[:i], part)):][:1]
		}
		for _, predecessor := range predecessors {
			successor.Inherit(predecessor)
		}
	}
}

// A holder is a node that can say which actors it was given.
type holder interface {
	Len() int
	holds(graph.Actor) bool
}

// partsOf returns a node and all that it wraps.
func partsOf(n graph.Node) []graph.Node {
	parts := []graph.Node{n}
	switch n := n.(type) {
	case interface{ Inner() graph.Node }:
		return append(parts, partsOf(n.Inner())...)
	case *Dormancy:
		asleep, awake := n.Sides()
		return slices.Concat(parts, partsOf(asleep), partsOf(awake))
	}
	return parts
}

func ofType(nodes []graph.Node, like graph.Node) []graph.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n graph.Node) bool { return reflect.TypeOf(n) != reflect.TypeOf(like) })
}
