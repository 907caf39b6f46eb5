package replication

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/export"
	"github.com/repgraph/repgraph/replication/internal/receive"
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
	followed    []graph.Actor
	sees        map[ID]seenActor
	stats       netcore.Stats
}

type seenActor struct {
	handle graph.Actor
	sight  *sight
}

// rejoinGrace is the least time that a connection waits for its client when its gateway has gone.
const rejoinGrace = 30 * time.Second

// join takes a seat's first item.
func (g *gateways) join(seat *remoteSeat, j *relay.Join) {
	if j.Found != nil && !g.answer(seat.number, j.Found).Has { // it has since been handed over
		seat.direct(relay.Directive{Elsewhere: true})
		seat.hasMoved = true
		seat.vacate()
		return
	}
	roster := &g.server.roster
	var t *ticket
	isOvertaken := false
	if j.Rejoin != nil && !j.IsWithdrawn {
		t = roster.resumes.tickets.find(j.Rejoin.Proof, j.From.Identity)
		isOvertaken = t != nil && !t.spend(j.Rejoin.Proof)
	}
	switch {
	case roster.closed:
		seat.refuse(netcore.Reason{Code: netcore.Shutdown})
	case j.IsWithdrawn || isOvertaken: // as a second login, it could displace the client's later attempt
		seat.refuse(netcore.Reason{Code: netcore.Unavailable, Text: "the request to join is out of date"})
	case j.Goes != nil && g.server.shard != nil:
		g.server.shard.goOn(seat, j)
	case t != nil && t.peer == nil:
		seat.refuse(t.kick)
	case t != nil && t.peer.isEnded() && t.peer.reason.Code == netcore.Kicked:
		seat.refuse(t.peer.reason)
	case t != nil && t.peer.remote != nil && t.peer.remote.rejoin(seat, j):
	default:
		roster.join(g.newRemote(seat, j.From, j.Build).peer)
	}
}

// newRemote returns one that has yet to join. Its seat may be nil.
func (g *gateways) newRemote(seat *remoteSeat, from netcore.Peer, build uint32) *remote {
	r := &remote{gateways: g, seat: seat}
	r.peer = g.server.roster.greet(r, from)
	r.peer.remote, r.peer.build, r.peer.greeted = r, build, true
	if seat != nil {
		seat.remote = r
	}
	return r
}

func (seat *remoteSeat) refuse(why netcore.Reason) {
	seat.direct(relay.Directive{End: &relay.End{Reason: why.Clipped()}})
	seat.vacate()
}

// welcome is for a peer that has been given its connection in the graph.
func (r *remote) welcome(rejoined bool) {
	welcome := &relay.Welcome{Player: r.nameOf(r.peer.conn), Rejoined: rejoined, Calls: r.calls.arrived, Origin: r.peer.out.Origin()}
	r.seat.direct(relay.Directive{Welcome: welcome})
	r.showAgain()
}

// showAgain is for a new seat, or a new game server.
func (r *remote) showAgain() {
	r.view = nil
	r.ViewChanges(store.Handle(r.peer.handle))
	r.refile()
}

// refile has the actors that are pinned to the player follow it to another gateway, or to none.
func (r *remote) refile() {
	for _, a := range slices.AppendSeq(slices.Clone(r.followed), r.server.Graph().Owned(r.peer.handle)) {
		r.exporter.Refile(store.Handle(a))
	}
	r.exporter.RefileAdded(store.Handle(r.peer.handle))
}

// rejoin reports whether the connection goes on in a new seat.
func (r *remote) rejoin(seat *remoteSeat, j *relay.Join) bool {
	p := r.peer
	if !p.isEnded() { // the server may not have noticed that its gateway has gone
		r.leaveSeat(netcore.Reason{Code: netcore.Broken, Text: "the client has a new gateway"})
	}
	had := j.Rejoin.Calls
	switch {
	case p.isEnded():
		return false
	case j.Afresh:
		had = 0
		r.forgetClient()
	case r.isRestored: // its log has the calls since
		r.calls.arrived = had
	case !r.calls.noteArrived(had):
		return false
	}
	r.seat, seat.remote, r.hasRejoined = seat, r, true
	r.setLevels(nil) // it tells of them again
	p.levelsHeard, p.build = 0, j.Build
	r.welcome(!j.Afresh)
	p.conn.lags = nil
	p.askForLags(p.roster.rewound...)
	p.sendProofs()
	if sh := r.server.shard; sh != nil && !j.Afresh && sh.hasRolledBackSince(r.heardAt) {
		p.post(wire.Rollback{}.Message(), "the news of a rollback")
	}
	r.resendCalls(had)
	p.noteBack(j.From)
	return true
}

// forgetClient has the connection count from the start, as its client now does. The game keeps all that it has.
func (r *remote) forgetClient() {
	p, c := r.peer, r.peer.conn
	r.calls, p.order, c.requests, p.resume.ticket.hashes = callLog{}, receive.Order{}, openRequests{}, nil
	if c.input != nil {
		c.input.Inputs = receive.Inputs{}
	}
	p.out.SetOrigin(r.server.Frame() - 1)
	c.noteHandled()
}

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

func (r *remote) takeSights(sights *relay.Sights) {
	for _, id := range sights.Unseen {
		r.sees[id].note(r.peer.handle, false)
		delete(r.sees, id)
		if sh := r.server.shard; sh != nil {
			sh.noteSeer(id, r, false)
		}
	}
	for _, id := range sights.Seen {
		r.see(id)
		if sh := r.server.shard; sh != nil {
			sh.noteSeer(id, r, true)
		}
	}
}

// see is for an ID that the player has been sent, whether or not this server has that actor.
func (r *remote) see(id ID) {
	if r.sees == nil {
		r.sees = map[ID]seenActor{}
	}
	r.sees[id].note(r.peer.handle, false)
	r.sees[id], _ = r.server.seenActor(id)
	r.sees[id].note(r.peer.handle, true)
}

// seenActor returns an actor, if it is of a class whose viewers the game has asked about.
func (s *Server) seenActor(id ID) (seen seenActor, ok bool) {
	o := s.world.Find(id)
	if o == nil || o.Root() != o || s.sights == nil || s.sights[o.Class().Number()] == nil {
		return seen, false
	}
	return seenActor{inDriver(o), s.sights[o.Class().Number()]}, true
}

// note does nothing for the zero value.
func (a seenActor) note(viewer graph.Conn, sees bool) {
	if a.sight != nil {
		a.sight.Note(graph.Sighting{Actor: a.handle, Conn: viewer, Seen: sees})
	}
}

// direct is lost between gateways. A new one is told all that it needs.
func (r *remote) direct(d relay.Directive) {
	if r.seat != nil {
		r.seat.direct(d)
	}
}

func (r *remote) sendView() {
	r.viewChanged = false
	g := r.server.Graph()
	if !g.Connected(r.peer.handle) {
		return
	}
	conn, pawn := facts.In(g).ViewFacts(facts.Handle(r.peer.handle), r.exporter)
	view := r.views.Append(nil, &relay.View{Conn: conn, Pawn: ID(pawn)})
	if !bytes.Equal(view, r.view) {
		r.view = view
		r.direct(relay.Directive{View: view})
	}
	if facts.In(g).TakeRenewal(facts.Handle(r.peer.handle)) {
		r.direct(relay.Directive{Renew: true})
	}
	followed := []graph.Actor{r.peer.conn.pawn.InGraph()}
	for _, viewer := range g.Viewers(r.peer.handle) {
		followed = append(followed, viewer.Target)
	}
	r.follow(followed)
}

// follow has the player's gateway get just those actors for the sake of its view.
func (r *remote) follow(actors []graph.Actor) {
	if slices.Equal(actors, r.followed) {
		return
	}
	for _, a := range r.followed {
		r.exporter.SetFollowed(store.Handle(a), store.Handle(r.peer.handle), false)
	}
	for _, a := range actors {
		r.exporter.SetFollowed(store.Handle(a), store.Handle(r.peer.handle), true)
	}
	r.followed = actors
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

// OutletOf implements [export.Players].
func (g *gateways) OutletOf(conn store.Handle) *export.Outlet {
	if r := g.remoteOf(conn); r != nil && r.seat != nil {
		return r.seat.session.outlet
	}
	return nil
}

// Recheck implements [export.Players].
func (g *gateways) Recheck(conn store.Handle) {
	if r := g.remoteOf(conn); r != nil {
		r.direct(relay.Directive{Recheck: true})
	}
}

// ViewChanges implements [export.Players].
func (g *gateways) ViewChanges(conn store.Handle) {
	if r := g.remoteOf(conn); r != nil && !r.viewChanged {
		r.viewChanged, g.viewsChanged = true, append(g.viewsChanged, r)
	}
}
