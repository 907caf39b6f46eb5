package udp

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/flynn/noise"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// Config sets up a [Listener]. The zero value works on a loopback address.
type Config struct {
	_ [0]func()

	// Admission says who may connect.
	Admission netcore.Admission
	// Key is the server's identity. Zero means a new one for this listener.
	Key PrivateKey
	// Logger hears of rejected input, at most every 10 s for each cause. Zero
	// logs only what an operator must know, such as a failing hook, to standard error.
	Logger zerolog.Logger
}

// A Listener is a server's [netcore.Listener] over UDP.
type Listener struct {
	socket  *socket
	gate    *gate.Gate
	hub     *hub.Hub
	private PrivateKey
	public  PublicKey
	callers chan caller // proven hellos, waiting for their key exchange

	// The reader's own.
	cookies *cookieIssuer
	retry   []byte

	ctx     context.Context // done once Close begins
	cancel  context.CancelFunc
	workers sync.WaitGroup // exchangeKeys, and admissions
	close   func() error

	mu       sync.RWMutex // never held while locking a session
	sessions map[uint32]*session
	welcomes map[caller][]byte // for hellos that come again; nil while being made
}

// A caller is the sender of a hello.
type caller struct {
	route     route
	ephemeral PublicKey
}

// Listen serves on an address such as "127.0.0.1:7777" or ":7777". On Linux, a
// wildcard listener answers each client from the address that it dialled.
// Elsewhere, a host with several addresses needs a listener on each.
func Listen(address string, config Config) (*Listener, error) {
	packetConn, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	conn := packetConn.(*net.UDPConn)
	g, err := gate.New(config.Admission, conn.LocalAddr(), config.Logger)
	if err == nil && localAddr(conn).IsUnspecified() {
		err = reportDestinations(conn)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("listen udp %s: %w", address, err)
	}
	if config.Key == (PrivateKey{}) {
		config.Key = GenerateKey()
	}
	l := &Listener{
		socket:   newSocket(conn, 16<<20, 64, g.Tally),
		gate:     g,
		hub:      hub.ForServer(g),
		private:  config.Key,
		public:   config.Key.Public(),
		callers:  make(chan caller, gate.MaxHandshakes),
		cookies:  newCookieIssuer(),
		sessions: map[uint32]*session{},
		welcomes: map[caller][]byte{},
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.close = sync.OnceValue(l.shutDown)
	l.workers.Go(l.exchangeKeys)
	l.socket.start(l.receive)
	return l, nil
}

// Addr implements [netcore.Listener].
func (l *Listener) Addr() net.Addr { return l.socket.conn.LocalAddr() }

// PublicKey returns the key for clients to pin.
func (l *Listener) PublicKey() PublicKey { return l.public }

// Rejections implements [netcore.Listener].
func (l *Listener) Rejections() netcore.Rejections { return l.gate.Rejections() }

// Poll implements [netcore.Transport].
func (l *Listener) Poll(now time.Time, h netcore.Handler) { l.hub.Poll(now, h) }

// Flush implements [netcore.Transport].
func (l *Listener) Flush() { l.hub.Flush() }

// Close ends every link with [netcore.Shutdown]. It waits up to a second for
// the clients to acknowledge.
func (l *Listener) Close() error { return l.close() }

func (l *Listener) shutDown() error {
	why := netcore.Reason{Code: netcore.Shutdown}
	l.cancel()
	l.hub.Shut(why)
	l.mu.RLock()
	sessions := slices.Collect(maps.Values(l.sessions))
	l.mu.RUnlock()
	closeAndWait(why, sessions...)
	err := l.socket.close()
	l.workers.Wait()
	l.gate.Close()
	return err
}

func (l *Listener) receive(datagram []byte, from route) netcore.Cause {
	if len(datagram) > 0 && datagram[0] == typeHello {
		return l.receiveHello(datagram, from)
	}
	id, ok := linkID(datagram)
	if !ok {
		return netcore.CauseMalformed
	}
	l.mu.RLock()
	s := l.sessions[id]
	l.mu.RUnlock()
	if s == nil {
		return netcore.CauseUnknownLink
	}
	return s.receive(datagram, from)
}

func (l *Listener) receiveHello(datagram []byte, from route) netcore.Cause {
	h, ok := parseHello(datagram)
	if !ok {
		return netcore.CauseMalformed
	}
	fresh, proven := l.cookies.check(h, from.peer)
	if !proven || h.version != message.Version {
		l.retry = appendRetry(l.retry[:0], h, fresh)
		l.socket.send(l.retry, from)
		if h.version != message.Version {
			return netcore.CauseMalformed
		}
		return ""
	}

	c := caller{from, h.ephemeral}
	l.mu.Lock()
	welcome, known := l.welcomes[c]
	if !known && l.gate.Allow(from.peer) && l.gate.Begin(from.peer) {
		l.welcomes[c] = nil
		l.callers <- c // has room for all that Begin allows
	}
	l.mu.Unlock()
	if welcome != nil {
		l.socket.send(welcome, from)
	}
	return ""
}

// exchangeKeys does the key exchanges, which would keep the reader from open links' packets.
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
	id, static := l.unusedID(), noise.DHKey{Private: l.private.bytes(), Public: l.public[:]}
	datagram, keys, err := writeWelcome(hello{ephemeral: c.ephemeral}, id, static, rand.Reader)
	if err != nil {
		l.gate.Explain(netcore.CauseMalformed, c.route.peer, err)
		l.mu.Lock()
		delete(l.welcomes, c)
		l.mu.Unlock()
		l.gate.Finish()
		return
	}
	s := &session{socket: l.socket, role: &acceptor{listener: l, caller: c}, keys: keys, path: pathAlong(c.route)}
	s.enter(awaitingToken, message.HandshakeTimeout)
	l.mu.Lock()
	l.sessions[id], l.welcomes[c] = s, datagram
	l.mu.Unlock()
	l.socket.send(datagram, c.route)
}

// unusedID stays right until the session is added, since only exchangeKeys adds any.
func (l *Listener) unusedID() uint32 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for {
		if id := mathrand.Uint32(); l.sessions[id] == nil {
			return id
		}
	}
}
