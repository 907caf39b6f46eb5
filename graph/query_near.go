package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/octree"
	"github.com/repgraph/repgraph/spatial"
)

// Nodes file actors by who may see them, and some file them by no position at all. So a class
// that is searched has an index of its own, which is the same under every policy.

// A Search says which actors [Graph.AppendNear] looks for.
type Search struct {
	_ struct{}

	Class  string
	Centre spatial.Vec3
	// Radius is the greatest distance, which runs to an actor's position and counts height.
	Radius float64
	// Scope, if not zero, leaves out the actors that are in another. Those in none are found.
	Scope Scope
}

// A Neighbour is an actor that a [Search] has found.
type Neighbour struct {
	_ struct{}

	Actor      Actor
	DistanceSq float64
}

// AppendNear appends the living actors that a search finds, in no order. It needs no node,
// connection or step. A class's first search indexes it, and from then on its moves cost more.
func (g *Graph) AppendNear(found []Neighbour, s Search) ([]Neighbour, error) {
	c := g.classes[s.Class]
	switch {
	case c == nil:
		return found, g.unknownClass(s.Class)
	case !s.Centre.Valid():
		return found, invalidPosition("centre", s.Centre)
	case !(s.Radius >= 0):
		return found, fmt.Errorf("%w: a radius of %g; use 0 or more", ErrInvalid, s.Radius)
	case c.trees == nil:
		g.indexClass(c)
	}
	add := func(index uint32, distanceSq float64) {
		found = append(found, Neighbour{Actor: g.handle(index), DistanceSq: distanceSq})
	}
	if s.Scope == 0 {
		for _, tree := range c.trees {
			tree.Search(s.Centre, s.Radius, add)
		}
		return found, nil
	}
	for _, scope := range [...]Scope{0, s.Scope} {
		if tree := c.trees[scope]; tree != nil {
			tree.Search(s.Centre, s.Radius, add)
		}
	}
	return found, nil
}

func (g *Graph) indexClass(c *class) {
	c.trees = map[Scope]*octree.Tree{}
	for i, left := 0, c.alive; left > 0; i++ {
		if g.actors[i].is(alive) && g.details[i].class == c {
			g.addToIndex(g.handle(uint32(i)))
			left--
		}
	}
}

// addToIndex does nothing if the actor's class has never been searched.
func (g *Graph) addToIndex(a Actor) {
	trees := g.details[a.Index].class.trees
	if trees == nil {
		return
	}
	scope, actor := g.Scope(a), &g.actors[a.Index]
	if trees[scope] == nil {
		trees[scope] = new(octree.Tree)
	}
	trees[scope].Add(&g.spots, a.Index, actor.position)
	actor.set(indexed, true)
}

func (g *Graph) moveInIndex(a Actor, to spatial.Vec3) {
	g.details[a.Index].class.trees[g.Scope(a)].Move(&g.spots, a.Index, to)
}

func (g *Graph) removeFromIndex(a Actor) {
	if !g.actors[a.Index].is(indexed) {
		return
	}
	trees, scope := g.details[a.Index].class.trees, g.Scope(a)
	trees[scope].Remove(g.spots, a.Index)
	if trees[scope].IsEmpty() {
		delete(trees, scope)
	}
	g.actors[a.Index].set(indexed, false)
}
