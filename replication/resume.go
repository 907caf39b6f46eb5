package replication

import (
	"container/list"
	"errors"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// OnAway has f called when a client's link has dropped, and [ServerConfig.Grace] begins.
// Either OnBack or OnLeave follows.
func (s *Server) OnAway(f func(*Conn, netcore.Reason)) {
	s.roster.resumes.onAway = append(s.roster.resumes.onAway, f)
}

// OnBack has f called when a client that was away has resumed its connection.
func (s *Server) OnBack(f func(*Conn)) { s.roster.resumes.onBack = append(s.roster.resumes.onBack, f) }

// Away reports whether the client's link has dropped, and it may yet come back. It has all
// that it had meanwhile. Reliable calls to it wait, and unreliable ones are lost.
func (c *Conn) Away() bool { return c.peer.resume.place != nil && !c.peer.isEnded() }

// resumes is the part of a roster that lets connections outlive their links.
//
//	joined ──the link drops──▶ away ──the grace runs out──▶ ending
//	   ▲                        │
//	   └── a new link's proof ──┘
//
// A new link gets a peer of its own, like any other. If that brings a good proof, it gives
// the link to the connection's peer, and from then on only passes things on.
type resumes struct {
	tickets ticketBook
	away    list.List // of peers, in the order of their deadlines
	count   uint64

	onAway []func(*Conn, netcore.Reason)
	onBack []func(*Conn)
}

// resumeState is a peer's part in that.
type resumeState struct {
	ticket *ticket       // nil without a grace period
	place  *list.Element // among those that are away

	refused  bool  // its link has shown a proof in vain
	handedTo *peer // whose link it has become
}

// issueTicket is for a peer that is about to be welcomed.
func (p *peer) issueTicket() {
	if r := p.roster; p.grace() > 0 {
		p.resume.ticket = r.resumes.tickets.open(p)
		p.out.LetResume()
		p.sendProofs()
	}
}

func (p *peer) sendProofs() {
	ticket := wire.Ticket{Grace: p.grace(), Proofs: p.roster.resumes.tickets.refill(p.resume.ticket)}
	if p.remote != nil {
		p.post(wire.Pass(ticket).Message(), "the proofs for a rejoin")
	} else {
		p.post(ticket.Message(), "the proofs for a resume")
	}
}

// grace returns how long the connection can be away. For a link that drops, a gateway ends it sooner.
func (p *peer) grace() time.Duration {
	if p.remote != nil {
		return max(p.roster.server.config.Grace, rejoinGrace)
	}
	return p.roster.server.config.Grace
}

// closeTicket is for a peer that is being reaped.
func (p *peer) closeTicket() {
	r, s := p.roster, p.roster.server
	p.stopBeingAway()
	if t := p.resume.ticket; t != nil {
		// The client may take a time-out to notice that its link is dead.
		r.resumes.tickets.close(t, p.reason, s.time.now+s.config.Timeout+p.grace())
	}
}

// outlives reports whether the connection goes on after its link has ended for a reason.
func (p *peer) outlives(why netcore.Reason) bool {
	return p.resume.ticket != nil && !p.isEnded() && wire.IsDrop(why.Code)
}

// goAway closes the link and begins the grace period, unless it has begun.
func (p *peer) goAway(why netcore.Reason) {
	r, s := p.roster, p.roster.server
	if p.resume.place != nil {
		return
	}
	if p.remote == nil {
		p.out.Drop(why)
	}
	p.deadline = s.time.now + p.grace()
	p.resume.place = r.resumes.listAsAway(p)
	p.describe(s.log.Logger().Info()).AnErr("reason", why).Msg("client away")
	for _, f := range r.resumes.onAway {
		s.log.Run("OnAway", func() { f(p.conn, why) })
	}
}

func (r *resumes) listAsAway(p *peer) *list.Element {
	for e := r.away.Back(); e != nil; e = e.Prev() {
		if e.Value.(*peer).deadline <= p.deadline {
			return r.away.InsertAfter(p, e)
		}
	}
	return r.away.PushFront(p)
}

func (p *peer) stopBeingAway() {
	if p.resume.place != nil {
		p.roster.resumes.away.Remove(p.resume.place)
		p.resume.place = nil
	}
}

// takeStepFailure is for a peer that a step has found to have failed or timed out.
func (p *peer) takeStepFailure() {
	why := p.out.TimedOut()
	switch {
	case p.out.Err() != nil:
		p.end(p.out.Err())
	case p.outlives(*why):
		p.goAway(*why)
	}
}

// expire ends the connections whose grace has run out.
func (r *resumes) expire(now time.Duration, config *ServerConfig) {
	r.tickets.forgetKicks(now, config.MaxConnections)
	for r.away.Len() > 0 {
		p := r.away.Front().Value.(*peer)
		if now <= p.deadline {
			return
		}
		p.stopBeingAway()
		if !p.isEnded() {
			p.end(netcore.Reason{Code: netcore.TimedOut, Text: fmt.Sprintf("the client was away for over %v", p.grace())})
		}
	}
}

// takeResumeRequest judges a link's first request. The client repeats it until it hears something.
func (p *peer) takeResumeRequest(packet []byte) {
	proof, err := wire.ReadResumeRequest(packet)
	switch {
	case err != nil:
		p.noteMalformed("request to resume", err)
	case p.hasSpoken(): // it is a late repeat
	case p.resume.refused:
		p.refuseResume()
	default:
		p.redeem(proof)
	}
}

// hasSpoken reports whether the client has sent an ordinary packet.
func (p *peer) hasSpoken() bool { return p.out.Flow().Stats().PacketsReceived > 0 }

func (p *peer) redeem(proof wire.Proof) {
	t := p.roster.resumes.tickets.redeem(proof, p.from.Identity)
	switch {
	case t == nil || t.peer != nil && t.peer.remote != nil:
		p.refuseResume()
	case t.peer == nil:
		p.end(t.kick)
	default:
		p.handLinkTo(t.peer)
	}
}

func (p *peer) refuseResume() {
	p.resume.refused = true
	p.out.Link().Send(wire.ResumeRefusal())
}

var errHandedOver = errors.New("the link belongs to a connection that it has resumed")

// handLinkTo resumes a connection on the link of a peer that is greeting.
func (p *peer) handLinkTo(owner *peer) {
	if !owner.isEnded() { // the server may not have noticed the drop
		owner.goAway(netcore.Reason{Code: netcore.Broken, Text: "the client has a new link"})
	}
	switch {
	case p.isEnded(): // a hook has closed the server
	case owner.isEnded() && owner.reason.Code == netcore.Kicked:
		p.end(owner.reason)
	case owner.isEnded():
		p.refuseResume()
	default:
		p.roster.stopGreeting(p)
		p.out.Fail(errHandedOver)
		p.resume.handedTo = owner
		owner.comeBack(p.out.Link(), p.from)
	}
}

func (p *peer) comeBack(link netcore.Link, from netcore.Peer) {
	p.out.Resume(link, p.roster.server.time.now)
	p.sendProofs()
	p.noteBack(from)
}

func (p *peer) noteBack(from netcore.Peer) {
	r, s := p.roster, p.roster.server
	if p.resume.place == nil {
		return
	}
	p.stopBeingAway()
	p.from.Address = from.Address // its proof is bound to its identity
	r.resumes.count++
	p.describe(s.log.Logger().Info()).Msg("client back")
	for _, f := range r.resumes.onBack {
		s.log.Run("OnBack", func() { f(p.conn) })
	}
}
