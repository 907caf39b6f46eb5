package websocket

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

// DialConfig sets up a [Client]. The zero value presents no token.
type DialConfig struct {
	_ [0]func()

	// Token goes to the server's admission hook, in the first message.
	Token string
	// TLS is for wss. Nil trusts the system's certificate authorities.
	TLS *tls.Config
}

// A Client is a client's [netcore.Transport] over WebSocket.
type Client struct{ inner *stream.Client }

// Dial returns once the server has admitted the client. If it refuses, the
// error is a [netcore.Reason]. Without a deadline in ctx it tries for 20 s.
//
// The address is a ws or wss URL, or "host:port", which means wss if config.TLS is set.
func Dial(ctx context.Context, address string, config DialConfig) (*Client, error) {
	if err := message.CheckToken(config.Token); err != nil {
		return nil, err
	}
	switch {
	case strings.Contains(address, "://"):
	case config.TLS != nil:
		address = "wss://" + address
	default:
		address = "ws://" + address
	}
	ctx, cancel := message.DialContext(ctx)
	defer cancel()

	web := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config.TLS}
	defer web.CloseIdleConnections()
	var server netip.AddrPort
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { server = gate.AddrPort(info.Conn.RemoteAddr()) },
	})
	conn, response, err := websocket.Dial(traced, address, &websocket.DialOptions{HTTPClient: &http.Client{Transport: web}}) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return nil, stream.DialError(ctx, address, response, err)
	}
	inner, err := stream.Join(ctx, &wire{conn: conn}, server, config.Token)
	if err != nil {
		return nil, err
	}
	return &Client{inner}, nil
}

// Poll implements [netcore.Transport].
func (c *Client) Poll(now time.Time, h netcore.Handler) { c.inner.Poll(now, h) }

// Flush implements [netcore.Transport].
func (c *Client) Flush() { c.inner.Flush() }

// Close ends the link with [netcore.Left]. It waits up to a second for the server to hang up.
func (c *Client) Close() error { return c.inner.Close() }
