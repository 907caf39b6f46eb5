package udp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/hub"
)

const (
	// maxSockets bounds the sockets of a listener, which has one for each core.
	maxSockets = 16
	// listenerBufferSize lets one frame's packets for thousands of clients wait in a socket.
	listenerBufferSize = 16 << 20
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
	// These share the port. The system picks the one that hears a client, and any may send to it.
	sockets  []*socket
	sessions *sessionTable
	gate     *gate.Gate
	hub      *hub.Hub
	private  PrivateKey
	public   PublicKey

	callers chan caller // proven hellos, waiting for their key exchange

	ctx     context.Context // done once Close begins
	cancel  context.CancelFunc
	workers sync.WaitGroup // exchangeKeys, and admissions
	close   func() error

	mu       sync.Mutex        // never held while locking a session
	welcomes map[caller][]byte // for hellos that come again; nil while being made
}

// Listen serves on an address such as "127.0.0.1:7777" or ":7777". On Linux, a
// wildcard listener answers each client from the address that it dialled.
// Elsewhere, a host with several addresses needs a listener on each.
func Listen(address string, config Config) (*Listener, error) {
	return listenWith(min(runtime.GOMAXPROCS(0), maxSockets), address, config)
}

func listenWith(sockets int, address string, config Config) (*Listener, error) {
	conn, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	g, err := gate.New(config.Admission, conn.LocalAddr(), config.Logger)
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("listen udp %s: %w", address, err)
	}
	conns, err := udpsock.Share(conn.(*net.UDPConn), sockets, listenerBufferSize)
	if err != nil {
		return nil, fmt.Errorf("listen udp %s: %w", address, err)
	}
	if config.Key == (PrivateKey{}) {
		config.Key = GenerateKey()
	}
	l := &Listener{
		sessions: newSessionTable(),
		gate:     g,
		hub:      hub.ForServer(g),
		private:  config.Key,
		public:   config.Key.Public(),
		callers:  make(chan caller, gate.MaxHandshakes),
		welcomes: map[caller][]byte{},
	}
	queue := newSendQueue()
	for _, conn := range conns {
		l.sockets = append(l.sockets, newSocket(conn, udpsock.BatchSize, queue, g.Tally))
	}
	l.start()
	return l, nil
}

func (l *Listener) start() {
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.close = sync.OnceValue(l.shutDown)
	l.workers.Go(l.exchangeKeys)
	secret, epoch := GenerateKey(), time.Now()
	for _, s := range l.sockets {
		cookies := newCookieIssuer(secret, epoch)
		s.start(func(datagram []byte, from route) netcore.Cause {
			if len(datagram) > 0 && datagram[0] == typeHello {
				return l.receiveHello(datagram, from, s, cookies)
			}
			return l.receiveSealed(datagram, from)
		})
	}
}

// Addr implements [netcore.Listener].
func (l *Listener) Addr() net.Addr { return l.sockets[0].conn.LocalAddr() }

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
	closeAndWait(why, l.sessions.all()...)
	var err error
	for _, s := range l.sockets {
		err = errors.Join(err, s.close())
	}
	l.workers.Wait()
	abandon(l.sessions.all()...)
	l.gate.Close()
	return err
}

func (l *Listener) receiveSealed(datagram []byte, from route) netcore.Cause {
	id, ok := linkID(datagram)
	if !ok {
		return netcore.CauseMalformed
	}
	s := l.sessions.find(id)
	if s == nil {
		return netcore.CauseUnknownLink
	}
	return s.receive(datagram, from)
}
