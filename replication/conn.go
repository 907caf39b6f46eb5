package replication

import (
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Conn is one client, as the server sees it.
type Conn struct {
	peer   peer
	server *Server
	pawn   AnyActor
	team   string

	// Data is the game's own, to keep what it likes with the connection.
	Data any
}

// OnJoin has f called for each client once its schema has been checked.
func (s *Server) OnJoin(f func(*Conn)) { s.roster.onJoin = append(s.roster.onJoin, f) }

// OnLeave has f called when a client that joined has gone. It still has its
// pawn then, which lives on unless f destroys it.
func (s *Server) OnLeave(f func(*Conn, netcore.Reason)) {
	s.roster.onLeave = append(s.roster.onLeave, f)
}

// Conns yields the clients that have joined.
func (s *Server) Conns() iter.Seq[*Conn] {
	return func(yield func(*Conn) bool) {
		for _, p := range s.roster.joined {
			if p != nil && !p.isEnded() && !yield(p.conn) {
				return
			}
		}
	}
}

// ConnOf returns the connection that [Server.Graph] knows by a handle, or nil.
func (s *Server) ConnOf(handle graph.Conn) *Conn {
	if p := s.roster.find(handle); p != nil {
		return p.conn
	}
	return nil
}

// InGraph returns what [Server.Graph] calls the connection.
func (c *Conn) InGraph() graph.Conn { return c.peer.handle }

// Peer returns the client's address, and the identity that admission gave it.
func (c *Conn) Peer() netcore.Peer { return c.peer.from }

// Stats returns the connection's round trip, loss, bytes and queue.
func (c *Conn) Stats() netcore.Stats { return c.peer.out.Flow().Stats() }

// Kick disconnects the client, which is shown the text. The game hears of its
// leave within the frame, and nothing more from it. Reliable calls that were
// already made get two seconds to arrive first.
func (c *Conn) Kick(text string) { c.peer.dismiss(netcore.Reason{Code: netcore.Kicked, Text: text}) }

// Possess makes an actor the connection's pawn: the connection owns it, plays
// it in the [Autonomous] role, and sees from it unless it is given viewers. A nil
// or stale actor leaves the connection without a pawn, as does another's
// possessing the same one. The pawn before stays the connection's only if
// [AnyActor.SetOwner] gave it.
func (c *Conn) Possess(actor ActorHandle) {
	s := c.server
	var pawn AnyActor
	if actor != nil && actor.object().Alive() {
		pawn = actor.object()
		if _, err := s.inDriver(pawn); err != nil {
			s.Report(err)
			return
		}
	}
	if previous := pawn.Owner(); previous != nil && previous != c && previous.pawn == pawn {
		previous.Possess(nil)
	}
	if err := s.driver.SetPawn(c.InGraph(), pawn.InGraph()); err != nil {
		s.Report(err)
		return
	}
	old := c.pawn
	c.pawn = pawn
	c.peer.out.SetPawn(pawn.ID())
	if old.Alive() {
		s.publisher.setOwner(old.o, s.driver.Owner(old.InGraph()))
	}
	if pawn.Alive() {
		s.publisher.setOwner(pawn.o, c.InGraph()) // even with a driver that has no owners
	}
	c.leaveTeamWith(old)
	s.Report(c.joinTeamWith(pawn))
	c.noteHandled()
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

// Pawn returns the actor that the connection possesses, which may not be alive.
func (c *Conn) Pawn() AnyActor { return c.pawn }

// Owned yields the actors that the connection owns, through any chain, its pawn
// among them. The loop may destroy them. With a [Driver] that is no [OwnerIndex],
// it yields only the pawn.
func (c *Conn) Owned() iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		owners := c.server.driver.owners
		if owners == nil {
			if c.pawn.Owner() == c {
				yield(c.pawn)
			}
			return
		}
		for a := range owners.Owned(c.InGraph()) {
			if o, ok := c.server.ActorOf(a); ok && !yield(o) {
				return
			}
		}
	}
}
