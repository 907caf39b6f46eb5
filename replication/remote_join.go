package replication

import (
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/receive"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// This file seats a client that has come through a gateway: as a new player, or as one that it already was.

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
	case j.IsWithdrawn || isOvertaken: // as a second login it could displace a later attempt, and a client that still waits has more proofs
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
	r := &remote{gateways: g, seat: seat, hearsFrom: g.server.Frame()}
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
