package replication

import (
	"iter"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
)

// absentees are the identities of a restored save whose clients have not come back. Each has a
// connection reserved in the graph, which holds its pawn, property, groups and vetoes, and follows
// whatever the game does to those. Its client takes that over. The game never sees their Conns.
type absentees struct {
	server     *Server
	byIdentity map[string]*Conn
	byHandle   map[graph.Conn]*Conn
}

// Absentees yields, in order, the identities that a restore has brought back and that have yet to
// join, each with its pawn, which may not be alive. Until one joins, nobody else gets what is its alone.
func (s *Server) Absentees() iter.Seq2[string, AnyActor] {
	return func(yield func(string, AnyActor) bool) {
		for _, identity := range slices.Sorted(maps.Keys(s.absentees.byIdentity)) {
			if c := s.absentees.byIdentity[identity]; c != nil && !yield(identity, c.Pawn()) {
				return
			}
		}
	}
}

// ForgetAbsentee treats one of [Server.Absentees] as a client that has left: its actors live
// on, with no owner, and it would join as a stranger. It does nothing to any other identity.
func (s *Server) ForgetAbsentee(identity string) {
	if c := s.absentees.byIdentity[identity]; c != nil {
		s.Report(s.driver.Disconnect(c.InGraph()))
	}
}

func (s *Server) connOrAbsentee(handle graph.Conn) *Conn {
	if c := s.ConnOf(handle); c != nil {
		return c
	}
	return s.absentees.byHandle[handle]
}

// reserve returns the absentee with an identity, which it makes if there is none.
func (a *absentees) reserve(identity string) (*Conn, error) {
	if c := a.byIdentity[identity]; c != nil {
		return c, nil
	}
	handle, err := a.server.driver.Connect(graph.ConnConfig{ManualRelease: true, OrdersTearOffs: true, Reserved: true})
	if err != nil {
		return nil, err
	}
	c := &Conn{server: a.server}
	c.peer.handle, c.peer.from.Identity = handle, identity
	a.list(c)
	return c, nil
}

// list takes one that has a handle. One with no identity is only found by that.
func (a *absentees) list(c *Conn) {
	if a.byIdentity == nil {
		a.byIdentity, a.byHandle = map[string]*Conn{}, map[graph.Conn]*Conn{}
	}
	a.byHandle[c.InGraph()] = c
	if identity := c.Peer().Identity; identity != "" {
		a.byIdentity[identity] = c
	}
}

// connect gives a client that joins its connection in the driver: an absentee's, with all
// that it has, or else a new one.
func (a *absentees) connect(c *Conn) (graph.Conn, error) {
	absentee := a.byIdentity[c.Peer().Identity]
	if c.player != "" && a.server.shard != nil { // it has been another server's
		absentee = a.server.shard.takeStub(c.player)
	}
	if absentee == nil {
		handle, err := a.server.driver.Connect(graph.ConnConfig{ManualRelease: true, OrdersTearOffs: true, Reserved: c.peer.remote != nil})
		if err == nil && c.peer.remote != nil {
			err = c.claim(handle)
		}
		return handle, err
	}
	if err := c.claim(absentee.InGraph()); err != nil {
		return graph.Conn{}, err
	}
	a.remove(absentee)
	c.pawn, c.team, c.player = absentee.pawn, absentee.team, absentee.player
	c.peer.out.SetPawn(c.pawn.ID())
	return absentee.InGraph(), nil
}

// claim has a reserved connection join, to be planned here or by a gateway.
func (c *Conn) claim(handle graph.Conn) error {
	if c.peer.remote == nil {
		return c.server.Graph().Claim(handle)
	}
	facts.In(c.server.Graph()).SetRemote(facts.Handle(handle), true)
	return nil
}

func (a *absentees) remove(c *Conn) {
	delete(a.byIdentity, c.Peer().Identity)
	delete(a.byHandle, c.InGraph())
}

// observe keeps up with what happens to absentees in the driver.
func (a *absentees) observe(e graph.Event) {
	switch c := a.byHandle[e.Conn]; {
	case c == nil:
	case e.Kind == graph.GroupChanged:
		c.followGroup(e)
	case e.Kind == graph.Disconnecting:
		c.leaveTeamWithPawn()
		a.remove(c)
		a.server.gateways.noteLeave(c)
	}
}
