package websocket

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/rs/zerolog"
	"golang.org/x/net/netutil"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

// Config sets up a [Listener]. The zero value works on a loopback address.
type Config struct {
	_ [0]func()

	// Admission says who may connect.
	Admission netcore.Admission
	// Origins are the web pages that may connect, such as "https://example.com",
	// "https://*.example.com" or "*". Nil allows only pages served from
	// loopback. Clients that are not browsers send no origin, and always may.
	Origins []string
	// TLS makes [Listen] serve wss. Nil serves plain ws, which is fit only for
	// loopback or behind a proxy that encrypts.
	TLS *tls.Config
	// TrustedProxies are the proxies in front of the listener: IP addresses,
	// networks such as "10.0.0.0/8", or "unix" for a Unix socket. Each must add
	// its client to X-Forwarded-For, which limits and the hook then go by. The
	// clients of any other proxy share its address, and one handshake limit.
	TrustedProxies []string
	// Logger hears of rejected input, at most every 10 s for each cause. Zero
	// logs only what an operator must know, such as a failing hook, to standard error.
	Logger zerolog.Logger
}

// A Listener is a server's [netcore.Listener] over WebSocket, and an [http.Handler].
type Listener struct {
	gate    *gate.Gate
	server  *stream.Server
	origins stream.Origins
	proxies proxies
	close   func() error

	// Set only by Listen.
	addr    net.Addr
	web     *http.Server
	serving sync.WaitGroup
}

// NewHandler returns a listener to mount on your own HTTP server. It cannot
// know who can reach that, so it needs a hook or AllowAnonymous.
func NewHandler(config Config) (*Listener, error) {
	if config.Admission.Hook == nil && !config.Admission.AllowAnonymous {
		return nil, errors.New("websocket: anyone who reaches the handler could connect; set Admission.Hook or Admission.AllowAnonymous")
	}
	return newListener(config, nil)
}

// Listen serves on an address such as "127.0.0.1:7778", at every path.
func Listen(address string, config Config) (*Listener, error) {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	l, err := newListener(config, socket.Addr())
	if err != nil {
		socket.Close()
		return nil, fmt.Errorf("listen websocket %s: %w", address, err)
	}
	socket = netutil.LimitListener(throttled{socket, l}, l.gate.Sockets())
	if config.TLS != nil {
		socket = tls.NewListener(socket, config.TLS)
	}
	l.web = &http.Server{
		Handler:        http.HandlerFunc(l.serveOwnPort),
		ReadTimeout:    message.HandshakeTimeout,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       log.New(io.Discard, "", 0), // it would print a line for each bad TLS handshake
	}
	l.web.SetKeepAlivesEnabled(false)
	l.serving.Go(func() {
		if err := l.web.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			l.gate.Alert().Err(err).Msg("the WebSocket listener has stopped accepting")
		}
	})
	return l, nil
}

func newListener(config Config, addr net.Addr) (*Listener, error) {
	if err := stream.Origins(config.Origins).Validate(); err != nil {
		return nil, err
	}
	trusted, err := parseProxies(config.TrustedProxies)
	if err != nil {
		return nil, err
	}
	g, err := gate.New(config.Admission, addr, config.Logger)
	if err != nil {
		return nil, err
	}
	if len(config.TrustedProxies) > 0 && !g.AdmitsOutsiders() {
		return nil, errors.New("anyone who reaches the proxy could connect; set Admission.Hook or Admission.AllowAnonymous")
	}
	l := &Listener{gate: g, server: stream.NewServer(g), origins: config.Origins, proxies: trusted, addr: addr}
	l.close = sync.OnceValue(l.shutDown)
	return l, nil
}

// ServeHTTP serves one client, until its link ends.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client := l.proxies.clientOf(r)
	exempt := l.gate.Exempts(client) && !l.proxies.isOutside(r)
	if !exempt && !l.gate.Charge(client) {
		http.Error(w, "too many handshakes from this address", http.StatusTooManyRequests)
		return
	}
	l.upgrade(w, r, client)
}

// chargesAtAccept reports whether a connection alone tells whose handshake it
// is. From a proxy, or from this machine, only the request can.
func (l *Listener) chargesAtAccept(peer netip.AddrPort) bool {
	return !l.proxies.include(peer) && !l.gate.Exempts(peer)
}

func (l *Listener) serveOwnPort(w http.ResponseWriter, r *http.Request) {
	if peer := stream.Peer(r); l.chargesAtAccept(peer) {
		l.upgrade(w, r, peer)
	} else {
		l.ServeHTTP(w, r)
	}
}

func (l *Listener) upgrade(w http.ResponseWriter, r *http.Request, client netip.AddrPort) {
	if !l.origins.Check(w, r, client, l.gate.Tally) {
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // the origin is checked above
	if err != nil {
		l.gate.Reject(netcore.CauseMalformed, client)
		return
	}
	if !l.gate.AdmitsOutsiders() && l.proxies.isOutside(r) {
		l.server.Refuse(&wire{conn: conn}, client, netcore.Reason{
			Code: netcore.Refused,
			Text: "the server admits only its own machine, and this came through a proxy or from another site's page; it needs Admission.Hook or AllowAnonymous",
		})
		return
	}
	l.server.Serve(&wire{conn: conn}, client)
}

// Addr implements [netcore.Listener]. It is nil for a listener from [NewHandler].
func (l *Listener) Addr() net.Addr { return l.addr }

// Rejections implements [netcore.Listener].
func (l *Listener) Rejections() netcore.Rejections { return l.gate.Rejections() }

// Poll implements [netcore.Transport].
func (l *Listener) Poll(now time.Time, h netcore.Handler) { l.server.Poll(now, h) }

// Flush implements [netcore.Transport].
func (l *Listener) Flush() { l.server.Flush() }

// Close ends every link with [netcore.Shutdown]. It waits up to a second for
// the clients to hang up.
func (l *Listener) Close() error { return l.close() }

func (l *Listener) shutDown() (err error) {
	if l.web != nil {
		err = l.web.Close()
		l.serving.Wait()
	}
	l.server.Close()
	return err
}

// throttled drops connections above their address's limit, before they cost a TLS handshake.
type throttled struct {
	net.Listener
	owner *Listener
}

func (t throttled) Accept() (net.Conn, error) {
	for {
		conn, err := t.Listener.Accept()
		if err != nil {
			return nil, err
		}
		peer := gate.AddrPort(conn.RemoteAddr())
		if !t.owner.chargesAtAccept(peer) || t.owner.gate.Charge(peer) {
			return conn, nil
		}
		conn.Close()
	}
}
