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
// An actor that the old node has by its class's route is left to that route. The
// others are taken from it, so that it can go on gathering during [graph.Graph.Gradually].
// With no new node, they are only taken.
func CarryOver(g *graph.Graph, old, next graph.Node) {
	olds, nexts := partsOf(old), partsOf(next)
	for _, a := range givenByGame(g, old) {
		old.Remove(a)
		if next != nil {
			next.Add(a)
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

// givenByGame returns the actors that a node holds by no route.
func givenByGame(g *graph.Graph, n graph.Node) (given []graph.Actor) {
	name, isGlobal := nameOf(g, n)
	for _, part := range partsOf(n) {
		h, ok := part.(holder)
		if !ok || h.Len() == 0 {
			continue
		}
		for a := range g.Actors() {
			if h.holds(a) && (!isGlobal || !g.Routed(a, name)) {
				given = append(given, a)
			}
		}
	}
	return given
}

func nameOf(g *graph.Graph, n graph.Node) (name string, found bool) {
	for name, other := range g.Nodes() {
		if reflect.ValueOf(other).Comparable() && other == n {
			return name, true
		}
	}
	return "", false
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
