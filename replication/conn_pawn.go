package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Possess makes an actor the connection's pawn: the connection owns it, plays
// it in the [Autonomous] role, and sees from it unless it is given viewers. A nil
// or stale actor leaves the connection without a pawn, as does another's
// possessing the same one. The pawn before stays the connection's only if
// [AnyActor.SetOwner] gave it.
//
// On a connection that has gone, it reports a fault and takes the actor from nobody.
// One that has never had an owner is then kept from strangers, as by SetOwner.
func (c *Conn) Possess(actor ActorHandle) { c.server.Report(inCall("Possess", c.possess(actor))) }

func (c *Conn) possess(actor ActorHandle) error {
	s := c.server
	var pawn AnyActor
	if actor != nil && actor.object().Alive() {
		pawn = actor.object()
		if _, err := s.inDriver(pawn); err != nil {
			return err
		}
	}
	if c.hasGone() {
		pawn.loseOwner()
		return c.errorOf(ErrStale)
	}
	previous := pawn.possessor()
	if previous == c {
		previous = nil
	}
	if err := c.takeInDriver(pawn, previous); err != nil {
		return c.errorOf(err)
	}
	if previous != nil {
		previous.setPawn(AnyActor{})
	}
	c.setPawn(pawn)
	return c.errorOf(c.joinTeamWithPawn())
}

// takeInDriver moves a pawn from its previous connection, if any, or else leaves it there.
func (c *Conn) takeInDriver(pawn AnyActor, previous *Conn) error {
	d := c.server.driver
	if previous == nil {
		return d.SetPawn(c.InGraph(), pawn.InGraph())
	}
	if err := d.SetPawn(previous.InGraph(), graph.Actor{}); err != nil {
		return err
	}
	err := d.SetPawn(c.InGraph(), pawn.InGraph())
	if err != nil {
		_ = d.SetPawn(previous.InGraph(), pawn.InGraph()) // the first error is the one to tell
	}
	return err
}

// setPawn follows a change that the driver has accepted.
func (c *Conn) setPawn(pawn AnyActor) {
	s, old := c.server, c.pawn
	c.leaveTeamWithPawn()
	c.pawn = pawn
	c.peer.out.SetPawn(pawn.ID())
	if old.Alive() {
		old.o.SetPossessor(store.Handle{})
		s.publisher.setOwner(old.o, s.driver.Owner(old.InGraph()))
	}
	if pawn.Alive() {
		pawn.o.SetPossessor(store.Handle(c.InGraph()))
		s.publisher.setOwner(pawn.o, c.InGraph()) // even with a driver that has no owners
	}
	c.noteHandled()
}

// possessor returns the connection whose pawn the actor is, or nil.
func (h AnyActor) possessor() *Conn {
	if !h.Alive() {
		return nil
	}
	return h.server().connOrAbsentee(graph.Conn(h.o.Possessor()))
}

// disownPawn is for a connection that has left a driver with no owners.
func (c *Conn) disownPawn() {
	if !c.pawn.Alive() {
		return
	}
	if audience := c.pawn.o.Audience(); audience.Owner == store.Handle(c.InGraph()) {
		audience.Owner = store.Handle{}
		c.pawn.o.SetAudience(audience)
	}
}

// Pawn returns the actor that the connection possesses, which may not be alive. A
// connection that has gone keeps its pawn until another possesses that.
func (c *Conn) Pawn() AnyActor {
	if c.pawn.Alive() && c.pawn.o.Possessor() != store.Handle(c.InGraph()) {
		return AnyActor{}
	}
	return c.pawn
}
