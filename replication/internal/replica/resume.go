package replica

import (
	"errors"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// A session with a ticket outlives its link. It is then away: its packet layer is paused and
// its replicas stay. On each new link it shows the next of its proofs, until the server answers.
//
//	                    the link drops             a new link
//	present ──────────────────────────▶ waiting ──────────────▶ asking ──a refusal──▶ a new session
//	   ▲                                 │   ▲──── it drops ──────┘ │
//	   │            the grace runs out ◀─┘                          │
//	   └──────────────────────── any ordinary packet ───────────────┘
//
// One with a pass outlives its gateway too. It takes a refusal, or the lack of a ticket, as
// the cue to rejoin: see rejoin.go.

// An absence is the time for which a session is away.
type absence struct {
	why     netcore.Reason
	until   time.Duration
	attempt *attempt // nil while it has no link
}

// An attempt is one link on which a client has asked to resume or to rejoin. It is the link's [netcore.Receiver].
type attempt struct {
	*session // the one that resumes, or else the new one

	request         []byte
	askAt, deadline time.Duration
	refused         bool
	shown           wire.Proof // for a rejoin
}

// askInterval keeps the requests within what any server allows.
const askInterval = 100 * time.Millisecond

// Receive implements [netcore.Receiver].
func (a *attempt) Receive(packet []byte) {
	if wire.IsResumePacket(packet) {
		a.refused = true
	} else {
		a.session.Receive(packet)
	}
}

// Away reports whether the connection's link has dropped, and it may yet resume.
func (c *Client) Away() bool { return c.session.link != nil && c.session.absence != nil }

// WaitingForLink returns why a client that is away has no link, and how much of its
// grace is left. The error is nil for any other client.
func (c *Client) WaitingForLink() (left time.Duration, why error) {
	if a := c.session.absence; c.Away() && a.attempt == nil {
		return a.until - c.now, a.why
	}
	return 0, nil
}

// GiveUp ends a connection that is away, for which no link will come. It is for a transport's Poll.
func (c *Client) GiveUp(why netcore.Reason) {
	if c.Away() {
		c.session.end(why)
	} else {
		c.err = why
	}
}

// refilled returns a ticket with the proofs of a later one added.
func refilled(held, later wire.Ticket) wire.Ticket {
	proofs := append(held.Proofs, later.Proofs...)
	return wire.Ticket{Grace: later.Grace, Proofs: proofs[max(len(proofs)-wire.MaxProofs, 0):]}
}

func (s *session) canResume() bool {
	return s.isOpen() && s.welcomed && (len(s.ticket.Proofs) > 0 || s.hasPass())
}

// loseLink leaves the session away if it can resume, and otherwise ends it.
func (s *session) loseLink(why netcore.Reason) {
	// A server that cannot take a link just now still has the connection.
	busy := s.absence != nil && wire.IsBusy(why.Code)
	sentOn := s.absence == nil && s.hasPass() && why.Code == netcore.Unavailable // to another gateway
	if !s.canResume() || !wire.IsDrop(why.Code) && !busy && !sentOn {
		s.end(why)
		return
	}
	if sentOn {
		s.ticket = wire.Ticket{}
	}
	s.link.Close(why)
	s.inbox = inbox{}
	if s.absence != nil {
		s.absence.attempt = nil
		return
	}
	c := s.client
	s.flow.Pause()
	s.absence = &absence{why: why, until: c.now + max(s.ticket.Grace, s.pass.Grace)}
	c.log.Logger().Info().AnErr("reason", why).Msg("away")
	c.notifier.note(note{kind: EventAway, err: why})
	c.dispatch()
}

// takeFlowError ends the session, unless it has timed out and can resume.
func (s *session) takeFlowError(err error) {
	if why := (netcore.Reason{}); errors.As(err, &why) && why.Code == netcore.TimedOut {
		s.loseLink(why)
	} else {
		s.end(err)
	}
}

// resumeOn starts to resume on a new link, and returns its receiver, or nil if the session cannot.
func (s *session) resumeOn(link netcore.Link) *attempt {
	if s.canResume() {
		s.loseLink(netcore.Reason{Code: netcore.Broken, Text: "the client has a new link"})
	}
	if !s.canResume() { // a callback may have closed it
		return nil
	}
	a := &attempt{session: s, deadline: s.client.now + s.client.config.Timeout}
	s.link, s.uplink.link, s.absence.attempt = link, link, a
	if len(s.ticket.Proofs) == 0 {
		s.askToRejoin(a)
		return a
	}
	a.request, s.ticket.Proofs = wire.ResumeRequest(s.ticket.Proofs[0]), s.ticket.Proofs[1:]
	return a
}

// ask sends the request of a session that is away, if it is due.
func (s *session) ask() {
	if s.absence == nil || s.absence.attempt == nil {
		return
	}
	a, now := s.absence.attempt, s.client.now
	if a.session != s {
		a.sendHello()
	}
	if a.request != nil && now >= a.askAt {
		a.askAt = now + askInterval
		s.link.Send(a.request)
	}
}

// reviewAbsence acts on the server's answer, or the lack of one.
func (c *Client) reviewAbsence() {
	s := c.session
	if s.absence == nil || !s.isOpen() {
		return
	}
	switch a := s.absence.attempt; {
	case a == nil:
		if c.now > s.absence.until {
			s.end(s.absence.why)
		}
	case a.session != s:
		s.reviewRejoin(a)
	case len(s.inbox.packets) > 0:
		s.flow.Resume(c.now)
		s.comeBack()
	case s.inbox.closed != nil:
		s.loseLink(*s.inbox.closed)
	case a.refused && s.hasPass():
		s.askToRejoin(a)
	case a.refused:
		c.joinAnew(a)
	case c.now >= a.deadline:
		s.loseLink(netcore.Reason{Code: netcore.TimedOut, Text: "the server did not answer a request to resume"})
	}
}

func (s *session) comeBack() {
	c := s.client
	s.absence = nil
	c.log.Logger().Info().Msg("back")
	c.notifier.note(note{kind: EventBack})
	c.dispatch()
}

// joinAnew ends a session that the server no longer has, and starts another on its link.
func (c *Client) joinAnew(a *attempt) {
	if link := c.session.link; c.giveWay() {
		c.startSession(link)
		a.session = c.session
	}
}

// giveWay ends a session that is away, and reports whether another may have its link.
func (c *Client) giveWay() bool {
	old, link := c.session, c.session.link
	old.uplink.link = nowhere{}
	old.end(old.absence.why)
	c.finishSession()
	if old.closedByGame {
		link.Close(netcore.Reason{Code: netcore.Left})
	}
	return !old.closedByGame
}
