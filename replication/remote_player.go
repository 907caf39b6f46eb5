package replication

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A remote is the part of a peer whose client is behind a gateway. It stands in for that peer's link.
//
//	seated ──its gateway dies or drains──▶ between gateways ──the grace runs out──▶ ending
//	   ▲                                          │
//	   └──────────── a rejoin's proof ────────────┘
type remote struct {
	*gateways
	peer *peer
	seat *remoteSeat // nil between gateways
	// heardAt is when its last gateway last spoke of it, if that was to this server.
	heardAt time.Duration

	calls       callLog
	view        []byte // as last sent
	viewChanged bool
	hasRejoined bool
	isRestored  bool               // from a checkpoint, and its gateway has yet to find it
	heard       map[feed.ID]uint64 // broadcasts that it had on another server, and that have yet to come here
	hearsFrom   uint64             // the frame in which it joined, or was restored
	followed    []graph.Actor
	sees        map[ID]seenActor
	stats       netcore.Stats
}

// rejoinGrace is the least time that a connection waits for its client when its gateway has gone.
const rejoinGrace = 30 * time.Second

// setLevels replaces those that the client has, with no word to the game or the gateway.
func (r *remote) setLevels(levels []wire.Level) {
	p, s := r.peer, r.server
	for _, level := range p.out.LoadedLevels() {
		p.out.UnloadLevel(level.Name)
		s.Report(s.driver.SetLevelLoaded(p.handle, level.Name, false))
	}
	for _, level := range levels[:min(len(levels), MaxLevels+1)] {
		p.out.LoadLevel(level.Name, level.HasCopies)
		if level.Name != "" {
			s.Report(s.driver.SetLevelLoaded(p.handle, level.Name, true))
		}
	}
}

// leaveSeat has the gateway let the client go, and keeps the connection for another.
func (r *remote) leaveSeat(why netcore.Reason) {
	r.endSeat(relay.End{Reason: why, Served: true})
	r.loseSeat(why)
}

// loseSeat is leaveSeat with nothing to tell the gateway.
func (r *remote) loseSeat(why netcore.Reason) {
	r.unseat()
	if !r.peer.isEnded() {
		r.peer.goAway(why)
	}
}

func (r *remote) endSeat(end relay.End) {
	if r.seat != nil {
		end.Reason = end.Reason.Clipped()
		r.seat.direct(relay.Directive{End: &end})
		r.unseat()
	}
}

func (r *remote) unseat() {
	if r.seat == nil {
		return
	}
	r.seat.vacate()
	r.seat, r.heardAt = nil, r.seat.heardAt
	r.refile()
	r.takeSights(&relay.Sights{Unseen: slices.Sorted(maps.Keys(r.sees))})
}

// Send implements [netcore.Link]. The packets are the gateway's to make.
func (*remote) Send([]byte) {}

// Close implements [netcore.Link], for a connection that has left the graph.
func (r *remote) Close(why netcore.Reason) {
	r.endSeat(relay.End{Reason: why})
	r.follow(nil)
	r.calls = callLog{}
}

func (r *remote) take(item *relay.Item) error {
	switch p := r.peer; {
	case p.isEnded():
	case item.Message != nil:
		p.takeMessage(item.Message)
	case item.Payload != nil:
		p.takePayload(item.Payload)
	case item.Away != nil:
		p.goAway(item.Away.Clipped())
	case item.Back != nil:
		p.noteBack(*item.Back)
	case item.Stats != nil:
		r.stats = *item.Stats
	case item.Calls != 0:
		r.calls.noteArrived(item.Calls)
	case item.Tag != 0:
		r.calls.release(item.Tag)
	case item.Sights != nil:
		r.takeSights(item.Sights)
	case item.Drain:
		r.leaveSeat(netcore.Reason{Code: netcore.Unavailable, Text: "the gateway is draining"})
	case item.Leave != nil:
		r.takeLeave(item.Leave)
	default:
		return relay.ErrMalformed
	}
	return nil
}

func (r *remote) takeLeave(leave *relay.Leave) {
	p, why := r.peer, leave.Reason.Clipped()
	if !leave.Welcomed && r.hasRejoined && (wire.IsDrop(why.Code) || wire.IsBusy(why.Code)) { // it still has proofs
		r.loseSeat(why)
		return
	}
	r.unseat()
	p.hungUp = leave.HungUp
	p.end(why)
}

// direct is lost between gateways. A new one is told all that it needs.
func (r *remote) direct(d relay.Directive) {
	if r.seat != nil {
		r.seat.direct(d)
	}
}

func (g *gateways) remoteOf(conn store.Handle) *remote {
	if p := g.server.roster.find(graph.Conn(conn)); p != nil {
		return p.remote
	}
	return nil
}

func (g *gateways) nameOf(c *Conn) string {
	if c.player == "" {
		g.lastName++
		c.player = strconv.FormatUint(uint64(g.endpoint.ID()), 36) + "-" + strconv.FormatUint(g.lastName, 36)
		g.named[c.player] = c
	}
	return c.player
}

// noteLeave is for a connection or an absentee that has left the world. It takes nil for no gateways.
func (g *gateways) noteLeave(c *Conn) {
	if g == nil || g.named[c.player] != c {
		return
	}
	delete(g.named, c.player)
	if g.server.shard != nil {
		g.server.shard.noteGone(c.player)
	}
}

// NameOf implements [export.Players]. An absentee has a name too, as it may come through a gateway.
func (g *gateways) NameOf(conn store.Handle) string {
	c := g.server.connOrAbsentee(graph.Conn(conn))
	if c == nil || c.peer.joined && c.peer.remote == nil {
		return ""
	}
	return g.nameOf(c)
}
