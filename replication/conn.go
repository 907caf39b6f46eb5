package replication

import (
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/history"
)

// A Conn is one client, as the server sees it.
type Conn struct {
	peer   peer
	server *Server
	pawn   AnyActor
	team   team
	player string // its name in a cluster
	input  *connInputs

	requests openRequests
	lags     history.Lags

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

// hasGone reports whether the connection has left, and OnLeave has returned.
func (c *Conn) hasGone() bool { return c.server.ConnOf(c.InGraph()) != c }

// Peer returns the client's address, and the identity that admission gave it.
func (c *Conn) Peer() netcore.Peer { return c.peer.from }

// Build returns the number that the client's schema has from [Schema.SetBuild].
// It is the client's own word.
func (c *Conn) Build() uint32 { return c.peer.build }

// Stats returns the connection's round trip, loss, bytes and queue.
func (c *Conn) Stats() netcore.Stats { return c.peer.stats() }

// Kick disconnects the client, which is shown the text. The game hears of its
// leave within the frame, and nothing more from it. Reliable calls that were
// already made get two seconds to arrive first, and later ones fail with [ErrStale].
func (c *Conn) Kick(text string) { c.peer.dismiss(netcore.Reason{Code: netcore.Kicked, Text: text}) }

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
