package stream

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// Peer returns the far end of a request's connection.
func Peer(r *http.Request) netip.AddrPort { return ParsePeer(r.RemoteAddr) }

// ParsePeer reads an IP address, or returns the zero value. Proxies, and
// middleware that undoes them, often leave out the port.
func ParsePeer(text string) netip.AddrPort {
	peer, err := netip.ParseAddrPort(text)
	if err != nil {
		ip, _ := netip.ParseAddr(text)
		peer = netip.AddrPortFrom(ip, 0)
	}
	return gate.Unmap(peer)
}

// DialError explains a failure to open a wire. The response may be nil.
func DialError(ctx context.Context, address string, response *http.Response, err error) error {
	var network net.Error
	switch {
	case ctx.Err() != nil:
		return message.Unanswered(ctx, address)
	case errors.As(err, &network) && network.Timeout():
		return message.Silence(address)
	case response != nil && response.StatusCode == http.StatusForbidden:
		return netcore.Reason{Code: netcore.Refused, Text: "the server forbids this request; check its allowed origins"}
	case response != nil && response.StatusCode == http.StatusTooManyRequests:
		return netcore.Reason{Code: netcore.Unavailable, Text: "too many handshakes from this address; try again later"}
	}
	return fmt.Errorf("dial %s: %w", address, err)
}
