package graph

import (
	"fmt"
	"slices"
)

// An actor's dependents are a list of its own, which a connection watches for
// as long as it holds that actor.

// SetDependent makes an actor relevant whenever parent is, or stops that. It
// enters no earlier than the parent. An actor may have several parents.
func (g *Graph) SetDependent(a, parent Actor, dependent bool) error {
	if err := g.editable(a); err != nil {
		return err
	}
	if !dependent && g.Alive(parent) { // even one in its last frame, which Parents still lists
		g.unlinkDependent(a, parent)
		return nil
	}
	if err := g.writable(parent); err != nil {
		return err
	}
	if g.wouldDependOnItself(a, parent) {
		return &handleError{fmt.Sprintf("%v cannot depend on %v", a, parent), fmt.Errorf("%w of dependents", ErrCycle)}
	}
	g.catchUp(parent.Index)
	x, px := g.extrasFor(a.Index), g.extrasFor(parent.Index)
	isLinked := px.dependents != nil && px.dependents.Has(a) && (x.carrier != parent || slices.Contains(x.parents, parent))
	if isLinked || g.actors[a.Index].is(tornOff) || g.actors[parent.Index].is(tornOff) {
		return nil
	}
	g.dependentsFor(parent).Add(a)
	if x.carrier == parent {
		g.rewriteSlots(a.Index) // its filter has no more say
	}
	x.parents = append(x.parents, parent)
	g.actors[a.Index].set(hasParents, true)
	return nil
}

func (g *Graph) wouldDependOnItself(a, parent Actor) bool {
	return a == parent || g.actors[a.Index].is(hasDependents) && isUnder(parent, a, g.parentsOf, g.dependentsOf)
}

// dependentsFor returns the list of an actor's dependents and riders, which it makes if need be.
func (g *Graph) dependentsFor(parent Actor) *List {
	x := g.extrasFor(parent.Index)
	if x.dependents == nil {
		x.dependents = g.NewList(ListConfig{})
		g.actors[parent.Index].set(hasDependents, true)
		g.rewriteSlots(parent.Index)
	}
	return x.dependents
}

// Parents returns a copy of the actors that an actor directly depends on.
func (g *Graph) Parents(a Actor) []Actor {
	if x := g.extrasOf(a); x != nil {
		return slices.Clone(x.parents)
	}
	return nil
}

func (g *Graph) unlinkDependent(a, parent Actor) {
	g.beforeFactsChange(a)
	if x := g.details[a.Index].extras; x != nil && slices.Contains(x.parents, parent) {
		x.parents = without(x.parents, parent)
		g.actors[a.Index].set(hasParents, len(x.parents) > 0)
		if x.carrier == parent {
			g.rewriteSlots(a.Index) // it stays in the list, as a rider
		} else {
			g.details[parent.Index].extras.dependents.Remove(a)
		}
	}
}

func (g *Graph) dropDependencies(a Actor) {
	x := g.details[a.Index].extras
	if x == nil {
		return
	}
	for _, parent := range x.parents {
		g.details[parent.Index].extras.dependents.Remove(a)
	}
	x.parents = nil
	g.actors[a.Index].set(hasParents, false)
	if x.dependents != nil {
		for dependent := range x.dependents.All() {
			g.unlinkDependent(dependent, a)
		}
	}
}
