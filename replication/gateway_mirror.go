package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// mirrorHost is a server as a [follow.Host].
type mirrorHost struct {
	server   *Server
	upstream *upstream // nil for a game server's ghosts, which name no player
}

func (h mirrorHost) Spawn(o *store.Object, at *wire.Placement) bool {
	return h.server.publisher.spawn(o, at)
}

func (h mirrorHost) Destroy(o *store.Object) { h.server.publisher.destroy(o) }

func (h mirrorHost) Mount(rider, carrier *store.Object) error {
	return h.server.publisher.mount(rider, carrier)
}

func (h mirrorHost) SetAudience(o *store.Object, to store.Audience) {
	h.server.publisher.setAudience(o, to)
}

func (h mirrorHost) Republish(o *store.Object) { h.server.publisher.republish(o) }

func (h mirrorHost) Call(on *store.Object, call *store.Call, to store.Recipients) error {
	return h.server.publisher.call(on, store.AddressedCall{Call: call, To: to})
}

func (h mirrorHost) Report(err error) { h.server.Report(err) }

func (h mirrorHost) ConnOf(player string) store.Handle {
	if h.upstream != nil && h.upstream.byName[player] != nil {
		return store.Handle(h.upstream.byName[player].peer.handle)
	}
	return store.Handle{}
}

func (h mirrorHost) NameOf(conn store.Handle) string {
	if p := h.server.roster.find(graph.Conn(conn)); p != nil {
		return p.conn.player
	}
	return ""
}

// mirrorView gives a connection the pawn and the facts that it has in the world that is followed.
func (c *Conn) mirrorView(follower *follow.Follower, pawnID ID, view *facts.Conn) error {
	s := c.server
	if pawn, _ := s.Actor(pawnID); pawn != c.pawn {
		follower.Reassert(c.pawn.ID()) // their owners are the game server's to say
		follower.Reassert(pawnID)
		s.Report(c.possess(pawn))
	}
	return facts.In(s.Graph()).MirrorConnFacts(facts.Handle(c.InGraph()), view, follower.Names())
}

// mirrorLevel is for one that the game has already allowed.
func (p *peer) mirrorLevel(level wire.Level) error {
	p.setLevel(level)
	if level.Name == "" {
		return nil
	}
	return p.roster.server.driver.SetLevelLoaded(p.handle, level.Name, level.Loaded)
}
