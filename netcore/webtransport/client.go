package webtransport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/dialing"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

// A Client is a client's [netcore.Transport] over WebTransport.
type Client struct{ inner *stream.Client }

// Dial returns once the server, at an https URL or "host:port", has admitted
// the client. If it refuses, the error is a [netcore.Reason]. Without a
// deadline in ctx it tries for at most 20 s. It tries each of the host's addresses.
func Dial(ctx context.Context, address string, config DialConfig) (*Client, error) {
	if err := message.CheckToken(config.Token); err != nil {
		return nil, err
	}
	if !strings.Contains(address, "://") {
		address = "https://" + address + "/"
	}
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "https" {
		return nil, fmt.Errorf("dial %q: give an https URL or host:port", address)
	}
	ctx, cancel := message.DialContext(ctx)
	defer cancel()

	servers, err := dialing.Resolve(ctx, net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), "443")))
	if err != nil {
		return nil, stream.DialError(ctx, address, nil, err)
	}
	for {
		client, err := dialOnce(ctx, target, servers, config)
		if refusal, ok := errors.AsType[*quic.TransportError](err); !ok || refusal.ErrorCode != quic.ConnectionRefused {
			return client, err
		}
		// The server has too many handshakes just now. Spread out, a crowd gets through.
		select {
		case <-time.After(100*time.Millisecond + rand.N(400*time.Millisecond)):
		case <-ctx.Done():
			return nil, netcore.Reason{Code: netcore.Unavailable, Text: "the server takes no more handshakes for now; try again later"}
		}
	}
}

// connect returns a connection to the first of a server's addresses that answers.
func connect(ctx context.Context, servers []netip.AddrPort, secure *tls.Config) (*quic.Conn, error) {
	reach := func(ctx context.Context, server netip.AddrPort) (*quic.Conn, error) {
		conn, err := quic.DialAddr(ctx, server.String(), secure, quicConfig())
		if err == nil {
			return conn, nil
		}
		failure, ok := errors.AsType[*quic.TransportError](err)
		answered := ok && (failure.Remote || failure.ErrorCode.IsCryptoError())
		err = stream.DialError(ctx, server.String(), nil, err)
		if answered {
			return nil, dialing.Final(err)
		}
		return nil, err
	}
	return dialing.Race(ctx, servers, reach, hangUp)
}

func dialOnce(ctx context.Context, target *url.URL, servers []netip.AddrPort, config DialConfig) (*Client, error) {
	conn, err := connect(ctx, servers, config.tlsFor(target.Hostname()))
	if err != nil {
		return nil, err
	}
	w, err := openWire(ctx, conn, target.String())
	if err != nil {
		if conn.Context().Err() != nil { // the cause says more than the call that tripped on it
			err = stream.DialError(ctx, target.String(), nil, context.Cause(conn.Context()))
		}
		hangUp(conn)
		return nil, err
	}
	inner, err := stream.Join(ctx, w, gate.AddrPort(conn.RemoteAddr()), config.Token)
	if err != nil {
		return nil, err
	}
	return &Client{inner}, nil
}

func openWire(ctx context.Context, conn *quic.Conn, address string) (*wire, error) {
	defer context.AfterFunc(ctx, func() { hangUp(conn) })()
	web, err := new(webtransport.Transport).NewClientConn(conn)
	if err != nil {
		return nil, stream.DialError(ctx, address, nil, err)
	}
	response, session, err := web.Dial(ctx, address, nil) //nolint:bodyclose // the body is the session
	if err != nil {
		return nil, stream.DialError(ctx, address, response, err)
	}
	control, err := session.OpenStreamSync(ctx)
	if err != nil {
		return nil, stream.DialError(ctx, address, nil, err)
	}
	return newWire(conn, session, control), nil
}

// Poll implements [netcore.Transport].
func (c *Client) Poll(now time.Time, h netcore.Handler) { c.inner.Poll(now, h) }

// Flush implements [netcore.Transport].
func (c *Client) Flush() { c.inner.Flush() }

// Close ends the link with [netcore.Left]. It waits up to a second for the server to hang up.
func (c *Client) Close() error { return c.inner.Close() }
