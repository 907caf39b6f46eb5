package replication

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A family is what must be on one game server: actors that ride on, depend on or own each other, with the
// players that own any of them, and all that those own.
type family struct {
	actors []*store.Object
	conns  []*Conn // absentees too
	// isBusy says that it cannot leave in this frame.
	isBusy bool
}

// A familyFinder remembers whom it has found, so that a frame's work is linear in the families' sizes.
type familyFinder struct {
	server *Server
	actors map[graph.Actor]bool
	conns  map[*Conn]bool
}

// find returns the family of an actor or else of a connection. It is empty if that has been found before.
func (ff *familyFinder) find(actor graph.Actor, conn *Conn) (f family) {
	s, g := ff.server, ff.server.Graph()
	todo := []graph.Actor{actor}
	addConn := func(c *Conn) {
		if c == nil || ff.conns[c] || s.shard.stubs.byName[c.player] == c {
			return
		}
		ff.conns[c], f.conns, f.isBusy = true, append(f.conns, c), f.isBusy || !c.canMove()
		todo = append(slices.AppendSeq(todo, g.Owned(c.InGraph())), c.Pawn().InGraph())
	}
	for addConn(conn); len(todo) > 0; todo = todo[1:] {
		a := todo[0]
		o := s.world.Actor(store.Handle(a))
		if o == nil || o.IsGhost() || ff.actors[a] {
			continue
		}
		ff.actors[a], f.actors = true, append(f.actors, o)
		f.isBusy = f.isBusy || o.IsDying() || facts.In(g).IsTearingOff(facts.Handle(a))
		for _, relative := range facts.In(g).Relatives(facts.Handle(a)) {
			todo = append(todo, graph.Actor(relative))
		}
		addConn(s.connOrAbsentee(g.Owner(a)))
		addConn(handleOf(o).possessor())
	}
	return f
}

// canMove is false while a reply is owed, since the game may be holding that.
func (c *Conn) canMove() bool {
	if !c.peer.joined {
		return true
	}
	c.requests.dropExpired(c.server.time.now)
	return c.peer.remote != nil && !c.peer.isEnded() && len(c.requests.deadlines) == 0
}

// anchor returns the actor whose place is the family's, or nil. That is a pawn if it has one, so
// that a player is where its neighbours are, and then what that rides on.
func (f *family) anchor() (anchor *store.Object) {
	rank := func(o *store.Object) int { return compareBools(handleOf(o).possessor() == nil, false) }
	for _, o := range f.actors {
		if o.Class().HasPosition() && (anchor == nil || cmp.Or(cmp.Compare(rank(o), rank(anchor)), cmp.Compare(o.ID(), anchor.ID())) < 0) {
			anchor = o
		}
	}
	for anchor != nil && anchor.Carrier() != nil {
		anchor = anchor.Carrier()
	}
	return anchor
}
