package graph

import (
	"iter"
	"maps"
	"slices"
)

// links yields the actors that are one link from an actor, in one direction.
type links func(Actor) iter.Seq[Actor]

// isUnder reports whether low is high, or hangs from it by any number of links. It
// looks up from the one and down from the other in turns, and so costs no more than the
// shorter way. A chain is then quick to link in any order.
func isUnder(low, high Actor, up, down links) bool {
	for steps := 2; ; steps *= 2 {
		if found, sure := search(low, high, up, steps); sure {
			return found
		}
		if found, sure := search(high, low, down, steps); sure {
			return found
		}
	}
}

// search follows at most so many links.
func search(from, goal Actor, next links, steps int) (found, sure bool) {
	var seen actorSet
	for stack := []Actor{from}; len(stack) > 0; {
		a := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if a == goal {
			return true, true
		}
		for linked := range next(a) {
			steps--
			if steps < 0 {
				return false, false
			}
			if _, again := seen[linked]; !again {
				seen.add(linked)
				stack = append(stack, linked)
			}
		}
	}
	return false, true
}

func noActors(func(Actor) bool) {}

func (g *Graph) parentsOf(a Actor) iter.Seq[Actor] {
	x := g.extrasOf(a)
	if x == nil {
		return noActors
	}
	return func(yield func(Actor) bool) {
		if x.carrier == (Actor{}) || yield(x.carrier) {
			slices.Values(x.parents)(yield)
		}
	}
}

func (g *Graph) dependentsOf(a Actor) iter.Seq[Actor] {
	if x := g.extrasOf(a); x != nil && x.dependents != nil {
		return x.dependents.All()
	}
	return noActors
}

func (g *Graph) ownersOf(a Actor) iter.Seq[Actor] {
	if owner := g.OwnerActor(a); owner != (Actor{}) {
		return slices.Values([]Actor{owner})
	}
	return noActors
}

func (g *Graph) ownedBy(a Actor) iter.Seq[Actor] {
	if x := g.extrasOf(a); x != nil {
		return maps.Keys(x.owned)
	}
	return noActors
}
