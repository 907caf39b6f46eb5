package graph

import (
	"fmt"
	"iter"
	"slices"
)

// ownership places an actor in a chain of owners that may end at a connection.
type ownership struct {
	owner      Conn  // at the end of the chain
	ownerActor Actor // the next link, if it is not the connection itself
	owned      actorSet
	// possessed says that SetPawn made it the owner's. The chain, if any, has its
	// say again when that ends.
	possessed bool
	everOwned bool
	listedIn  *List // its owner's own
}

// SetOwner gives an actor to a connection or, with the zero Conn, to nobody.
//
// If the connection has gone, it returns [ErrStale]. An actor that has never had an
// owner then counts as one whose owner has gone, so that strangers do not get what
// was meant for one connection. [Graph.SetOwnerActor] and [Graph.SetPawn] do the same.
func (g *Graph) SetOwner(a Actor, owner Conn) error {
	if err := g.editable(a); err != nil {
		return err
	}
	if owner != (Conn{}) && g.conn(owner) == nil {
		g.markOwned(a)
		return errorAbout(owner, ErrStale)
	}
	g.unlinkOwner(a)
	g.extrasFor(a.Index).possessed = false
	g.passOwner(a, owner)
	return nil
}

// SetOwnerActor gives an actor to another, and so to whichever connection owns
// that one, now or later. If the owner is destroyed, nobody owns the actor.
func (g *Graph) SetOwnerActor(a, owner Actor) error {
	if err := g.editable(a); err != nil {
		return err
	}
	if err := g.writable(owner); err != nil {
		g.markOwned(a)
		return err
	}
	if a == owner || len(g.extrasFor(a.Index).owned) > 0 && isUnder(owner, a, g.ownersOf, g.ownedBy) {
		return &handleError{fmt.Sprintf("%v cannot be owned by %v", a, owner), fmt.Errorf("%w of owners", ErrCycle)}
	}
	g.unlinkOwner(a)
	g.extrasFor(a.Index).ownerActor = owner
	g.extrasFor(owner.Index).owned.add(a)
	g.markOwned(a)
	g.releaseOwner(a)
	return nil
}

// Owner returns the connection at the end of an actor's chain of owners, if any.
func (g *Graph) Owner(a Actor) Conn {
	if x := g.extrasOf(a); x != nil {
		return x.owner
	}
	return Conn{}
}

// OwnerActor returns what [Graph.SetOwnerActor] gave an actor to, or the zero Actor.
func (g *Graph) OwnerActor(a Actor) Actor {
	if x := g.extrasOf(a); x != nil {
		return x.ownerActor
	}
	return Actor{}
}

// Owned yields the actors that a connection owns, through any chain.
func (g *Graph) Owned(on Conn) iter.Seq[Actor] {
	if c := g.conn(on); c != nil {
		return slices.Values(c.owned.sorted())
	}
	return slices.Values([]Actor(nil))
}

func (g *Graph) unlinkOwner(a Actor) {
	g.beforeFactsChange(a)
	if x := g.extrasFor(a.Index); x.ownerActor != (Actor{}) {
		delete(g.extrasFor(x.ownerActor.Index).owned, a)
		x.ownerActor = Actor{}
	}
}

// markOwned notes that an actor has an owner, or was meant to, which may end its route.
func (g *Graph) markOwned(a Actor) {
	g.beforeFactsChange(a)
	if x := g.extrasFor(a.Index); !x.everOwned {
		route := g.routeOf(a)
		x.everOwned = true
		g.followRoute(a, route)
	}
}

// possess makes an actor a connection's for as long as it is the pawn. What made
// it that connection's already is left to outlast that.
func (g *Graph) possess(a Actor, on Conn) {
	g.beforeFactsChange(a)
	x := g.extrasFor(a.Index)
	if x.owner == on {
		x.possessed = x.possessed || x.ownerActor != Actor{}
		return
	}
	g.unlinkOwner(a)
	x.possessed = true
	g.passOwner(a, on)
}

// releaseOwner leaves an actor to its chain of owners, or else to nobody.
func (g *Graph) releaseOwner(a Actor) {
	g.beforeFactsChange(a)
	x := g.extrasFor(a.Index)
	x.possessed = false
	g.passOwner(a, g.Owner(x.ownerActor))
}

// passOwner hands an actor, and all that it owns, to a connection.
func (g *Graph) passOwner(a Actor, owner Conn) {
	x := g.extrasFor(a.Index)
	old := x.owner
	if old == owner {
		return
	}
	if c := g.conn(old); c != nil {
		delete(c.owned, a)
	}
	if c := g.conn(owner); c != nil {
		c.owned.add(a)
	}
	x.owner = owner
	if x.ownerOnly {
		g.vetoesChanged(a)
	}
	g.markOwned(a)
	g.listForOwner(a)
	g.emit(Event{Kind: OwnerChanged, Actor: a, Conn: old})
	for _, owned := range x.owned.sorted() {
		if _, still := x.owned[owned]; still { // an observer may have stepped in
			g.followChain(owned)
		}
	}
}

// followChain follows a change further up an actor's chain of owners.
func (g *Graph) followChain(a Actor) {
	if !g.extrasFor(a.Index).possessed {
		g.releaseOwner(a)
	}
}

// disown cuts an actor that is being destroyed out of its chain.
func (g *Graph) disown(a Actor) {
	x := g.details[a.Index].extras
	if x == nil {
		return
	}
	g.unlinkOwner(a)
	if c := g.conn(x.owner); c != nil {
		delete(c.owned, a)
	}
	for _, owned := range x.owned.sorted() {
		if _, still := x.owned[owned]; still {
			g.unlinkOwner(owned)
			g.followChain(owned)
		}
	}
}
