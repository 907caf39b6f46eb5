package udp

import (
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A guest is the server's role in a session: it admits the client, and follows its address.
type guest struct {
	listener *Listener
	caller   caller
	token    tokenParts
}

func (g *guest) handle(s *session, m opened, from route) bool {
	if m.kind == message.Response {
		s.path.answered(from, m.body)
		return true
	}
	if from != s.path.route && m.newest && s.path.heard(from, sealOverhead+len(m.body), time.Now()) {
		s.say(message.Challenge, s.path.challenge[:], from)
	}
	switch {
	case m.kind == message.Data && s.phase == open:
		s.link.Deliver(m.body)
	case m.kind == message.Token && s.phase == greeting:
		return g.takeToken(s, m.body)
	case m.kind == message.Token && s.phase == open: // the acceptance was lost
		s.say(message.Accept, nil, s.path.route)
	}
	return m.kind == message.Token || m.kind == message.Data && s.phase >= open
}

func (g *guest) takeToken(s *session, body []byte) bool {
	if !g.token.add(body) {
		return false
	}
	if token, ok := g.token.whole(); ok {
		g.token = tokenParts{}
		s.phase, s.deadline = judging, time.Time{}
		g.listener.workers.Go(func() { g.admit(s, token) })
	}
	return true
}

func (g *guest) admit(s *session, token string) {
	l := g.listener
	identity, refusal := l.gate.Admit(l.ctx, token, g.caller.route.peer)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case refusal != nil:
		s.close(*refusal)
	case s.phase != judging: // the client left meanwhile
		l.gate.Vacate()
	default:
		s.openLink(l.hub, identity)
		s.say(message.Accept, nil, s.path.route)
		l.gate.Finish()
	}
}

func (g *guest) unopened(_ *session, why netcore.Reason) {
	g.listener.gate.Explain(netcore.CauseAbandoned, g.caller.route.peer, why)
}

func (g *guest) forget(s *session) {
	l := g.listener
	if s.link == nil {
		l.gate.Finish()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.sessions, s.keys.id)
	delete(l.welcomes, g.caller)
}
