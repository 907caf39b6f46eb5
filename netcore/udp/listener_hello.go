package udp

import (
	"crypto/rand"

	"github.com/flynn/noise"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A caller is the sender of a hello.
type caller struct {
	route     route
	ephemeral PublicKey
}

// receiveHello answers a hello from the socket that it came to.
func (l *Listener) receiveHello(datagram []byte, from route, at *socket, cookies *cookieIssuer) netcore.Cause {
	h, ok := parseHello(datagram)
	if !ok {
		return netcore.CauseMalformed
	}
	fresh, proven := cookies.check(h, from.Peer)
	if !proven || h.version != message.Version {
		at.send(appendRetry(make([]byte, 0, retrySize), h, fresh), from)
		if h.version != message.Version {
			return netcore.CauseMalformed
		}
		return ""
	}

	c := caller{from, h.ephemeral}
	l.mu.Lock()
	welcome, known := l.welcomes[c]
	if !known && l.gate.Allow(from.Peer) && l.gate.Begin(from.Peer) {
		l.welcomes[c] = nil
		l.callers <- c // has room for all that Begin allows
	}
	l.mu.Unlock()
	if welcome != nil {
		at.send(welcome, from)
	}
	return ""
}

// exchangeKeys does the key exchanges, which would keep the readers from open
// links' packets. It alone adds sessions.
func (l *Listener) exchangeKeys() {
	for {
		select {
		case <-l.ctx.Done():
			return
		case c := <-l.callers:
			l.welcome(c)
		}
	}
}

func (l *Listener) welcome(c caller) {
	static := noise.DHKey{Private: l.private.bytes(), Public: l.public[:]}
	datagram, keys, err := writeWelcome(hello{ephemeral: c.ephemeral}, l.sessions.unusedID(), static, rand.Reader)
	if err != nil {
		l.gate.Explain(netcore.CauseMalformed, c.route.Peer, err)
		l.forgetWelcome(c)
		l.gate.Finish()
		return
	}
	s := &session{socket: l.sockets[0], role: &acceptor{listener: l, caller: c}, keys: keys, path: path{route: c.route}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.enter(awaitingToken, message.HandshakeTimeout)
	l.sessions.add(s)
	l.mu.Lock()
	l.welcomes[c] = datagram
	l.mu.Unlock()
	s.socket.send(datagram, c.route)
}

func (l *Listener) forgetWelcome(c caller) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.welcomes, c)
}
