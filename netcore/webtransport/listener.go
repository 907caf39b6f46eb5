package webtransport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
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
	// TLS holds the server's certificate. Nil means a [SelfSigned] one, which
	// clients trust by [Listener.CertificateHash], and which is renewed every 12 days.
	TLS *tls.Config
	// Logger hears of rejected input, at most every 10 s for each cause. Zero
	// logs only what an operator must know, such as a failing hook, to standard error.
	Logger zerolog.Logger
}

// A Listener is a server's [netcore.Listener] over WebTransport.
type Listener struct {
	gate    *gate.Gate
	server  *stream.Server
	origins stream.Origins
	own     *renewingCertificate // nil if Config.TLS was given
	quic    *quic.Transport
	web     *webtransport.Server
	conns   atomic.Int64
	serving sync.WaitGroup
	close   func() error
}

// Listen serves on a UDP address such as "127.0.0.1:7779", at every path.
func Listen(address string, config Config) (*Listener, error) {
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	l := &Listener{origins: config.Origins}
	if err := l.start(socket, config); err != nil {
		socket.Close()
		return nil, fmt.Errorf("listen webtransport %s: %w", address, err)
	}
	return l, nil
}

func (l *Listener) start(socket net.PacketConn, config Config) (err error) {
	if err := l.origins.Validate(); err != nil {
		return err
	}
	l.gate, err = gate.New(config.Admission, socket.LocalAddr(), config.Logger)
	if err != nil {
		return err
	}
	secure := forHTTP3(config.TLS)
	if config.TLS == nil {
		l.own, err = newRenewingCertificate(l.gate.Tally)
		if err != nil {
			return err
		}
		secure.GetCertificate = l.own.get
	}
	l.server = stream.NewServer(l.gate)
	l.web = &webtransport.Server{
		H3:          &http3.Server{Handler: http.HandlerFunc(l.upgrade), ConnContext: withArrival, MaxHeaderBytes: 64 << 10},
		Config:      sessionConfig(),
		CheckOrigin: func(*http.Request) bool { return true }, // upgrade has checked it
	}
	l.quic = &quic.Transport{
		Conn:                socket,
		VerifySourceAddress: needsProof,
		ConnContext:         l.screen,
	}
	arrivals, err := l.quic.Listen(secure, quicConfig())
	if err != nil {
		return err
	}
	l.close = sync.OnceValue(l.shutDown)
	l.serving.Go(func() { l.accept(arrivals) })
	return nil
}

// needsProof asks for a QUIC retry from any address that could be forged, so
// that screen charges only real ones. Retries are dropped in a sharp burst, as
// when a test starts its bots, so loopback is spared them.
func needsProof(peer net.Addr) bool { return !gate.AddrPort(peer).Addr().IsLoopback() }

// screen turns a connection away before it costs a TLS handshake.
func (l *Listener) screen(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	peer := gate.AddrPort(client.RemoteAddr)
	if l.conns.Load() >= int64(l.gate.Sockets()) {
		l.gate.Reject(netcore.CauseBusy, peer)
		return nil, errors.New("too many connections")
	}
	if !l.gate.Allow(peer) {
		return nil, errors.New("too many handshakes")
	}
	l.conns.Add(1)
	context.AfterFunc(ctx, func() { l.conns.Add(-1) })
	return ctx, nil
}

func (l *Listener) accept(arrivals *quic.Listener) {
	for {
		conn, err := arrivals.Accept(context.Background())
		if err != nil {
			return
		}
		l.serving.Go(func() {
			_ = l.web.ServeQUICConn(conn) // it fails only for a connection that is over
			hangUp(conn)
		})
	}
}

func (l *Listener) upgrade(w http.ResponseWriter, r *http.Request) {
	if !l.origins.Check(w, r, stream.Peer(r), l.gate.Tally) {
		return
	}
	session, err := l.web.Upgrade(w, r)
	if err != nil {
		l.gate.Reject(netcore.CauseMalformed, stream.Peer(r))
		http.Error(w, "this port serves only WebTransport", http.StatusBadRequest)
		return
	}
	a := r.Context().Value(arrivalKey{}).(arrival)
	control, err := session.AcceptStream(a.conn.Context())
	if err != nil || !a.deadline.Stop() {
		l.gate.Reject(netcore.CauseAbandoned, stream.Peer(r))
		hangUp(a.conn)
		return
	}
	l.server.Serve(newWire(a.conn, session, control), stream.Peer(r))
}

// Addr implements [netcore.Listener].
func (l *Listener) Addr() net.Addr { return l.quic.Conn.LocalAddr() }

// CertificateHash returns what clients pin, or zero if [Config.TLS] was given.
// It changes when the certificate is renewed, so ask for it for each client.
// Any goroutine may call it.
func (l *Listener) CertificateHash() CertificateHash {
	if l.own == nil {
		return CertificateHash{}
	}
	_, hash := l.own.current()
	return hash
}

// Rejections implements [netcore.Listener].
func (l *Listener) Rejections() netcore.Rejections { return l.gate.Rejections() }

// Poll implements [netcore.Transport].
func (l *Listener) Poll(now time.Time, h netcore.Handler) { l.server.Poll(now, h) }

// Flush implements [netcore.Transport].
func (l *Listener) Flush() { l.server.Flush() }

// Close ends every link with [netcore.Shutdown]. It waits up to a second for
// the clients to hang up.
func (l *Listener) Close() error { return l.close() }

func (l *Listener) shutDown() error {
	l.server.Close()
	err := errors.Join(l.web.Close(), l.quic.Close(), l.quic.Conn.Close())
	l.serving.Wait()
	return err
}
