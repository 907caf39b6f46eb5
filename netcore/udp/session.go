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
	role  role
	wakes atomic.Int32 // the [sendQueue]'s: calls for a sender that are not yet answered

	mu       sync.Mutex
	socket   *socket // for what is sent at once
	keys     *keys
	path     path
	phase    phase
	link     *hub.Link   // from the open phase on
	notice   []byte      // in the closing phase
	deadline time.Time   // of the phase; zero if it has none
	alarm    *time.Timer // calls tick; nil until there has been a deadline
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

// abandon stops the alarms of sessions whose socket has closed.
func abandon(sessions ...*session) {
	for _, s := range sessions {
		s.mu.Lock()
		s.enterUntimed(gone)
		s.mu.Unlock()
	}
}

func (s *session) ring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick(time.Now())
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
	s.setAlarm()
}

// enterUntimed begins a phase that may last for any time.
func (s *session) enterUntimed(p phase) {
	s.phase, s.deadline = p, time.Time{}
	if s.alarm != nil {
		s.alarm.Stop()
	}
}

// setAlarm has tick called at the deadline, or sooner if there is a notice to repeat.
func (s *session) setAlarm() {
	wait := time.Until(s.deadline)
	if s.phase == closing {
		wait = min(wait, resendInterval)
	}
	if s.alarm == nil {
		s.alarm = time.AfterFunc(wait, s.ring)
	} else {
		s.alarm.Reset(wait)
	}
}

func (s *session) openLink(h *hub.Hub, identity string) {
	s.enterUntimed(open)
	queue := s.socket.queue
	s.link = h.Add(s.path.route.Peer, identity, func() { queue.wake(s) })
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

// tick repeats or expires what is due.
func (s *session) tick(now time.Time) {
	switch {
	case s.deadline.IsZero(): // the alarm was stopped too late
	case !now.Before(s.deadline):
		if s.phase < open {
			s.role.unopened(s, netcore.Reason{Code: netcore.TimedOut})
		}
		s.end()
	case s.phase == closing:
		s.sendNow(message.Close, s.notice, s.path.route)
		s.setAlarm()
	}
}

func (s *session) end() {
	s.enterUntimed(gone)
	s.role.forget(s)
}
