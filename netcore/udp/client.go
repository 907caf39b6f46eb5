package udp

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// DialConfig sets up a [Client]. The zero value trusts any server and presents no token.
type DialConfig struct {
	_ [0]func()

	// Token goes to the server's admission hook, encrypted.
	Token string
	// ServerKey is the key that the server must prove it holds. Zero accepts
	// any, which lets someone on the path pose as the server and read the token.
	ServerKey PublicKey
}

// A Client is a client's [netcore.Transport] over UDP.
type Client struct {
	hub   *hub.Hub
	close func() error
}

// Dial returns once the server at "host:port" has admitted the client. If it
// refuses, holds another key than the pinned one, or never answers, the error
// is a [netcore.Reason]. Without a deadline in ctx it tries for 20 s.
func Dial(ctx context.Context, address string, config DialConfig) (*Client, error) {
	if err := message.CheckToken(config.Token); err != nil {
		return nil, err
	}
	ctx, cancel := message.DialContext(ctx)
	defer cancel()
	server, err := resolve(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("dial udp %s: %w", address, err)
	}
	conn, err := bindFor(server.Addr())
	if err != nil {
		return nil, err
	}
	d := newDialer(newSocket(conn, 1<<20, 4, nil), server, config)
	d.socket.start(d.receive)
	if err := d.await(ctx); err != nil {
		_ = d.hangUp()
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

// resolve prefers IPv4, as [Listen] does. No host, or a wildcard such as a
// listener reports, means this machine.
func resolve(ctx context.Context, address string) (netip.AddrPort, error) {
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return netip.AddrPort{}, err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	best := ips[0]
	for _, ip := range ips {
		if ip.Unmap().Is4() {
			best = ip
			break
		}
	}
	return gate.Unmap(netip.AddrPortFrom(best, uint16(port))), nil
}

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
