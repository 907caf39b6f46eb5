package udp

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// resendInterval is how often a close notice or a challenge is repeated.
const resendInterval = 50 * time.Millisecond

// A phase is a stage in a session's life. They only ever advance.
type phase uint8

const (
	awaitingToken phase = iota // the token is on its way
	admitting                  // the server's hook has the token
	open                       // data flows
	closing                    // this side repeats its close notice
	draining                   // the peer has closed; its repeats are acknowledged
	gone
)

// A role is what differs between the server's sessions and a client's. Its
// methods are called with the session locked.
type role interface {
	// handle takes an authentic message, and reports whether it made sense.
	// Closing is not its concern.
	handle(s *session, m opened, from route) bool
	// unopened says that the session ends without ever having had a link.
	unopened(s *session, why netcore.Reason)
	// forget says that the session is gone.
	forget(s *session)
}

// A session is one side of a link, from the moment that it has keys.
type session struct {
	socket *socket
	role   role
	queued atomic.Bool // it is on the sender's list

	mu       sync.Mutex
	keys     *keys
	path     path
	phase    phase
	link     *hub.Link // from the open phase on
	notice   []byte    // in the closing phase
	deadline time.Time // of the phase; zero if it has none
}

// receive takes a sealed datagram, and returns why it was rejected, if it was.
func (s *session) receive(datagram []byte, from route) netcore.Cause {
	s.mu.Lock()
	defer s.mu.Unlock()
	m, cause := s.keys.open(datagram)
	switch {
	case cause != "":
		return cause
	case m.kind == message.Close && len(m.body) > 0:
		s.sendNow(message.CloseAck, nil, from) // shorter than the notice, so safe for any address
		s.closedByPeer(message.DecodeReason(m.body))
	case m.kind == message.CloseAck:
		if s.phase == closing {
			s.end()
		}
	case !s.role.handle(s, m, from):
		return netcore.CauseMalformed
	}
	return ""
}

// wake tells the sender that the session needs it. Any goroutine may call it.
func (s *session) wake() {
	if !s.queued.Swap(true) {
		s.socket.sender.enqueue(s)
	}
}

// closeAndWait closes those sessions that have no link for their hub to close, and
// waits a short while for the peers of all to acknowledge.
func closeAndWait(why netcore.Reason, sessions ...*session) {
	for _, s := range sessions {
		s.mu.Lock()
		if s.phase < open {
			s.close(why)
		}
		s.mu.Unlock()
	}
	deadline := time.Now().Add(message.Linger)
	for _, s := range sessions {
		for !s.peerKnows() && time.Now().Before(deadline) {
			time.Sleep(time.Millisecond)
		}
	}
}

func (s *session) peerKnows() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.phase > closing
}

// The methods below need the session locked.

// sendNow sends a message at once. Data goes by way of the sender instead.
func (s *session) sendNow(kind message.Kind, body []byte, to route) {
	s.socket.send(s.keys.seal(make([]byte, 0, sealOverhead+len(body)), kind, body), to)
}

// enter begins a phase that ends the session if it lasts for the given time.
func (s *session) enter(p phase, limit time.Duration) {
	s.phase, s.deadline = p, time.Now().Add(limit)
	s.wake()
}

func (s *session) openLink(h *hub.Hub, identity string) {
	s.phase, s.deadline = open, time.Time{}
	s.link = h.Add(s.path.route.Peer, identity, s.wake)
}

// close ends the session from this side.
func (s *session) close(why netcore.Reason) {
	if s.phase < closing {
		s.notice = message.EncodeReason(why)
		s.sendNow(message.Close, s.notice, s.path.route)
		s.enter(closing, message.Linger)
	}
}

func (s *session) closedByPeer(why netcore.Reason) {
	switch {
	case s.phase < open:
		s.role.unopened(s, why)
	case s.phase == open:
		s.link.End(why)
	case s.phase >= draining:
		return
	}
	s.enter(draining, message.Linger)
}

// tick repeats or expires what is due, and reports whether to call it again.
func (s *session) tick(now time.Time) bool {
	switch {
	case s.deadline.IsZero():
	case now.After(s.deadline):
		if s.phase < open {
			s.role.unopened(s, netcore.Reason{Code: netcore.TimedOut})
		}
		s.end()
	case s.phase == closing:
		s.sendNow(message.Close, s.notice, s.path.route)
	}
	return !s.deadline.IsZero()
}

func (s *session) end() {
	s.phase, s.deadline = gone, time.Time{}
	s.role.forget(s)
}
