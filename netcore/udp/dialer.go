package udp

import (
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/dialing"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A dialer repeats each step of the handshake at an interval that grows from
// the first of these to the second.
const (
	firstRepeat   = 100 * time.Millisecond
	slowestRepeat = 400 * time.Millisecond
)

// A dialer takes a client through the handshake, and is then its role in the session.
type dialer struct {
	socket    *socket
	release   func() error // gives up the socket
	hub       *hub.Hub
	server    route
	config    DialConfig
	ephemeral PrivateKey
	session   atomic.Pointer[session] // once welcomed
	progress  chan struct{}           // the hello has a new cookie
	welcome   chan error              // the outcome of the hello; the first value counts
	verdict   chan error              // the outcome of the token, likewise

	mu    sync.Mutex
	hello hello
}

func newDialer(s *socket, server netip.AddrPort, config DialConfig) *dialer {
	ephemeral := GenerateKey()
	return &dialer{
		socket:    s,
		release:   s.close,
		hub:       hub.ForClient(),
		server:    route{Peer: server, Local: udpsock.LocalIP(s.conn)},
		config:    config,
		ephemeral: ephemeral,
		progress:  make(chan struct{}, 1),
		welcome:   make(chan error, 1),
		verdict:   make(chan error, 1),
		hello:     hello{version: message.Version, ephemeral: ephemeral.Public()},
	}
}

// greet returns once the server has proved its key. The token is not yet sent.
func (d *dialer) greet(ctx context.Context) error { return d.repeat(ctx, d.sendHello, d.welcome) }

// present sends the token, and returns the server's verdict.
func (d *dialer) present(ctx context.Context) error { return d.repeat(ctx, d.sendToken, d.verdict) }

// repeat sends a step of the handshake until it has an outcome, or cannot be sent.
func (d *dialer) repeat(ctx context.Context, send func() error, outcome <-chan error) error {
	for wait := firstRepeat; ; {
		if err := send(); err != nil {
			return fmt.Errorf("dial udp %v: %w", d.server.Peer, err)
		}
		select {
		case err := <-outcome:
			return err
		case <-ctx.Done():
			return message.Unanswered(ctx, d.server.Peer.String())
		case <-d.progress:
			wait = firstRepeat
		case <-time.After(wait):
			wait = min(wait*3/2, slowestRepeat)
		}
	}
}

func (d *dialer) sendHello() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.socket.write(d.hello.encode(), d.server)
}

func (d *dialer) sendToken() error {
	s := d.session.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase != awaitingToken {
		return nil
	}
	for _, body := range splitToken(d.config.Token) {
		if err := d.socket.write(s.keys.seal(nil, message.Token, body), d.server); err != nil {
			return err
		}
	}
	return nil
}

// receive ignores where a datagram came from: a server with several addresses
// may answer from another, and the contents prove more than a source can.
func (d *dialer) receive(datagram []byte, _ route) netcore.Cause {
	if s := d.session.Load(); s != nil {
		return s.receive(datagram, d.server)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if version, cookie, ok := parseRetry(datagram, d.hello); ok {
		d.retry(version, cookie)
	} else if keys, server, err := readWelcome(datagram, d.hello, d.ephemeral); err == nil {
		d.welcomed(keys, server)
	}
	return ""
}

func (d *dialer) retry(version byte, c cookie) {
	if version != message.Version {
		offer(d.welcome, dialing.Final(message.Mismatch(version, message.Version)))
	} else if c != d.hello.cookie {
		d.hello.cookie = c
		offer(d.progress, struct{}{})
	}
}

func (d *dialer) welcomed(k *keys, server PublicKey) {
	s := &session{socket: d.socket, role: d, keys: k, path: path{route: d.server}}
	s.mu.Lock()
	defer s.mu.Unlock()
	d.session.Store(s)
	if pinned := d.config.ServerKey; pinned != (PublicKey{}) && pinned != server {
		why := netcore.Reason{Code: netcore.Refused, Text: fmt.Sprintf("the server's key is %v, but the client pins %v", server, pinned)}
		s.close(why)
		offer(d.welcome, dialing.Final(why))
		return
	}
	offer(d.welcome, nil)
}

func (d *dialer) handle(s *session, m opened, _ route) bool {
	switch m.kind {
	case message.Challenge:
		if len(m.body) == challengeSize {
			s.sendNow(message.Response, m.body, d.server)
		}
	case message.Accept, message.Data: // data implies an acceptance, which may be lost
		if s.phase == awaitingToken {
			s.openLink(d.hub, "")
			offer(d.verdict, nil)
		}
		if s.phase == open && m.kind == message.Data {
			s.link.Deliver(m.body)
		}
	default:
		return false
	}
	return true
}

func (d *dialer) unopened(_ *session, why netcore.Reason) { offer(d.verdict, error(why)) }

func (d *dialer) forget(*session) {}

// hangUp tells the server that the client is going, and gives up the socket.
func (d *dialer) hangUp() error {
	why := netcore.Reason{Code: netcore.Left}
	d.hub.Shut(why)
	if s := d.session.Load(); s != nil {
		closeAndWait(why, s)
	}
	err := d.release()
	if s := d.session.Load(); s != nil { // it may have begun meanwhile
		abandon(s)
	}
	return err
}

// offer sends a value if the channel has room.
func offer[T any](channel chan<- T, value T) {
	select {
	case channel <- value:
	default:
	}
}
