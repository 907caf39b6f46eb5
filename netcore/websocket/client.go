package websocket

import (
	"context"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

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
	target, err := config.target(address)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	ctx, cancel := message.DialContext(ctx)
	defer cancel()
	wire, server, err := openWire(ctx, target, config)
	if err != nil {
		return nil, err
	}
	inner, err := stream.Join(ctx, wire, server, config.Token)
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
