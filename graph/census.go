package graph

import "iter"

// ActorsFrom is [Graph.Actors] from an index on, for a walk over several frames.
func (g *Graph) ActorsFrom(index uint32) iter.Seq[Actor] {
	return func(yield func(Actor) bool) {
		for i := int(index); i < len(g.actors); i++ {
			if g.actors[i].is(alive) && !yield(g.handle(uint32(i))) {
				return
			}
		}
	}
}

// Count returns how many living actors a class has.
func (g *Graph) Count(className string) int {
	if c := g.classes[className]; c != nil {
		return c.alive
	}
	return 0
}
