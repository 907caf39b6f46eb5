package udp

import (
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/netcore"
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
	hub       *hub.Hub
	server    netip.AddrPort
	config    DialConfig
	ephemeral PrivateKey
	session   atomic.Pointer[session] // once welcomed
	progress  chan struct{}           // the next step can be sent
	outcome   chan error              // the first value counts

	mu    sync.Mutex
	hello hello
}

func newDialer(s *socket, server netip.AddrPort, config DialConfig) *dialer {
	ephemeral := GenerateKey()
	return &dialer{
		socket:    s,
		hub:       hub.ForClient(),
		server:    server,
		config:    config,
		ephemeral: ephemeral,
		progress:  make(chan struct{}, 1),
		outcome:   make(chan error, 1),
		hello:     hello{version: message.Version, ephemeral: ephemeral.Public()},
	}
}

// await sends each step until the next can follow, and returns the server's verdict.
func (d *dialer) await(ctx context.Context) error {
	for wait := firstRepeat; ; {
		d.sendStep()
		select {
		case err := <-d.outcome:
			return err
		case <-ctx.Done():
			return message.Unanswered(ctx, d.server.String())
		case <-d.progress:
			wait = firstRepeat
		case <-time.After(wait):
			wait = min(wait*3/2, slowestRepeat)
		}
	}
}

func (d *dialer) sendStep() {
	s := d.session.Load()
	if s == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.socket.write(d.hello.encode(), d.server)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase == greeting {
		for _, body := range splitToken(d.config.Token) {
			s.say(message.Token, body, d.server)
		}
	}
}

// receive ignores where a datagram came from: a server with several addresses
// may answer from another, and the contents prove more than a source can.
func (d *dialer) receive(datagram []byte, _ netip.AddrPort) netcore.Cause {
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
		offer(d.outcome, error(message.Mismatch(version, message.Version)))
	} else if c != d.hello.cookie {
		d.hello.cookie = c
		offer(d.progress, struct{}{})
	}
}

func (d *dialer) welcomed(k *keys, server PublicKey) {
	s := &session{socket: d.socket, role: d, keys: k, path: pathTo(d.server)}
	s.mu.Lock()
	defer s.mu.Unlock()
	d.session.Store(s)
	if pinned := d.config.ServerKey; pinned != (PublicKey{}) && pinned != server {
		why := netcore.Reason{Code: netcore.Refused, Text: fmt.Sprintf("the server's key is %v, but the client pins %v", server, pinned)}
		s.close(why)
		d.unopened(s, why)
		return
	}
	offer(d.progress, struct{}{})
}

func (d *dialer) handle(s *session, m opened, _ netip.AddrPort) bool {
	switch m.kind {
	case message.Challenge:
		if len(m.body) == challengeSize {
			s.say(message.Response, m.body, d.server)
		}
	case message.Accept, message.Data: // data implies an acceptance, which may be lost
		if s.phase == greeting {
			s.openLink(d.hub, "")
			offer(d.outcome, nil)
		}
		if s.phase == open && m.kind == message.Data {
			s.link.Deliver(m.body)
		}
	default:
		return false
	}
	return true
}

func (d *dialer) unopened(_ *session, why netcore.Reason) { offer(d.outcome, error(why)) }

func (d *dialer) forget(*session) {}

// hangUp tells the server that the client is going, and closes the socket.
func (d *dialer) hangUp() error {
	why := netcore.Reason{Code: netcore.Left}
	d.hub.Shut(why)
	if s := d.session.Load(); s != nil {
		part(why, s)
	}
	return d.socket.close()
}

// offer sends a value if the channel has room.
func offer[T any](channel chan<- T, value T) {
	select {
	case channel <- value:
	default:
	}
}
