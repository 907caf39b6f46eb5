package udp

import (
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// An acceptor is the server's role in a session: it admits the client, and follows its address.
type acceptor struct {
	listener *Listener
	caller   caller
	token    tokenParts
}

func (a *acceptor) handle(s *session, m opened, from route) bool {
	if m.kind == message.Response {
		s.path.answered(from, m.body)
		return true
	}
	if from != s.path.route && m.newest && s.path.heard(from, sealOverhead+len(m.body), time.Now()) {
		s.sendNow(message.Challenge, s.path.challenge[:], from)
	}
	switch {
	case m.kind == message.Data && s.phase == open:
		s.link.Deliver(m.body)
	case m.kind == message.Token && s.phase == awaitingToken:
		return a.takeToken(s, m.body)
	case m.kind == message.Token && s.phase == open: // the acceptance was lost
		s.sendNow(message.Accept, nil, s.path.route)
	}
	return m.kind == message.Token || m.kind == message.Data && s.phase >= open
}

func (a *acceptor) takeToken(s *session, body []byte) bool {
	if !a.token.add(body) {
		return false
	}
	if token, ok := a.token.whole(); ok {
		a.token = tokenParts{}
		s.enterUntimed(admitting)
		a.listener.workers.Go(func() { a.admit(s, token) })
	}
	return true
}

func (a *acceptor) admit(s *session, token string) {
	l := a.listener
	identity, refusal := l.gate.Admit(l.ctx, token, a.caller.route.Peer)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case refusal != nil:
		s.close(*refusal)
	case s.phase != admitting: // the client left meanwhile
		l.gate.Release()
	default:
		s.openLink(l.hub, identity)
		s.sendNow(message.Accept, nil, s.path.route)
		l.gate.Finish()
	}
}

func (a *acceptor) unopened(_ *session, why netcore.Reason) {
	a.listener.gate.Explain(netcore.CauseAbandoned, a.caller.route.Peer, why)
}

func (a *acceptor) forget(s *session) {
	l := a.listener
	if s.link == nil {
		l.gate.Finish()
	}
	l.sessions.remove(s)
	l.forgetWelcome(a.caller)
}
