package udp

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/dialing"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A Client is a client's [netcore.Transport] over UDP.
type Client struct {
	hub   *hub.Hub
	close func() error
}

// Dial returns once the server at "host:port" has admitted the client. If it
// refuses, holds another key than the pinned one, or never answers, the error
// holds a [netcore.Reason]. Without a deadline in ctx it tries for 20 s.
//
// It tries each of the host's addresses, and presents the token to the first that answers.
func Dial(ctx context.Context, address string, config DialConfig) (*Client, error) {
	return dial(ctx, address, config, openAlone)
}

// An opener returns a dialer whose socket gives it what the server sends.
type opener func(server netip.AddrPort, config DialConfig) (*dialer, error)

// openAlone gives a dialer a socket of its own.
func openAlone(server netip.AddrPort, config DialConfig) (*dialer, error) {
	conn, err := bindFor(server.Addr())
	if err != nil {
		return nil, err
	}
	d := newDialer(newSocket(udpsock.Plain(conn, 1<<20), 1, newSendQueue(), nil), server, config)
	d.socket.start(d.receive)
	return d, nil
}

func dial(ctx context.Context, address string, config DialConfig, open opener) (*Client, error) {
	if err := message.CheckToken(config.Token); err != nil {
		return nil, err
	}
	ctx, cancel := message.DialContext(ctx)
	defer cancel()
	servers, err := dialing.Resolve(ctx, address)
	if err == nil {
		err = config.checkTrust(servers)
	}
	if err != nil {
		return nil, fmt.Errorf("dial udp %s: %w", address, err)
	}
	return dialAny(ctx, servers, config, open)
}

func dialAny(ctx context.Context, servers []netip.AddrPort, config DialConfig, open opener) (*Client, error) {
	discard := func(d *dialer) { _ = d.hangUp() }
	reach := func(ctx context.Context, server netip.AddrPort) (*dialer, error) {
		d, err := open(server, config)
		if err != nil {
			return nil, fmt.Errorf("dial udp %v: %w", server, err)
		}
		if err := d.greet(ctx); err != nil {
			discard(d)
			return nil, err
		}
		return d, nil
	}
	d, err := dialing.Race(ctx, servers, reach, discard)
	if err != nil {
		return nil, err
	}
	if err := d.present(ctx); err != nil {
		discard(d)
		return nil, err
	}
	return &Client{hub: d.hub, close: sync.OnceValue(d.hangUp)}, nil
}

// Poll implements [netcore.Transport].
func (c *Client) Poll(now time.Time, h netcore.Handler) { c.hub.Poll(now, h) }

// Flush implements [netcore.Transport].
func (c *Client) Flush() { c.hub.Flush() }

// Close ends the link with [netcore.Left]. It waits up to a second for the
// server to acknowledge.
func (c *Client) Close() error { return c.close() }

// bindFor opens a socket that can reach the server. It is not connected, since
// that would tie it to one local address, which is lost when the network changes.
func bindFor(server netip.Addr) (*net.UDPConn, error) {
	network, loopback := "udp6", net.IPv6loopback
	if server.Is4() {
		network, loopback = "udp4", net.IPv4(127, 0, 0, 1)
	}
	if server.IsLoopback() {
		return net.ListenUDP(network, &net.UDPAddr{IP: loopback})
	}
	return net.ListenUDP(network, nil)
}
