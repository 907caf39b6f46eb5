package stream

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// Origins are patterns for the web pages that may connect. With none, only
// pages served from loopback may.
type Origins []string

// Validate reports a pattern that could never match.
func (o Origins) Validate() error {
	for _, pattern := range o {
		_, host, _ := strings.Cut(pattern, "://")
		if _, err := path.Match(pattern, ""); pattern != "*" && (err != nil || host == "" || strings.Contains(host, "/")) {
			return fmt.Errorf(`origin %q: give a scheme and a host with no path, such as "https://*.example.com", or "*"`, pattern)
		}
	}
	return nil
}

// Check answers a request from a page that is not allowed, and returns false.
func (o Origins) Check(w http.ResponseWriter, r *http.Request, tally *gate.Tally) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	if o.allow(origin) {
		return true
	}
	tally.Explain(netcore.CauseOrigin, Peer(r), fmt.Errorf("%.100q is not in Config.Origins", origin))
	http.Error(w, "this origin is not allowed", http.StatusForbidden)
	return false
}

func (o Origins) allow(origin string) bool {
	if origin == "" { // not a browser
		return true
	}
	if len(o) == 0 {
		page, err := url.Parse(origin)
		if err != nil {
			return false
		}
		ip, _ := netip.ParseAddr(page.Hostname())
		return page.Hostname() == "localhost" || ip.IsLoopback()
	}
	return slices.ContainsFunc(o, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), origin)
		return matched || pattern == origin || pattern == "*"
	})
}

// Peer returns where a request came from, or the zero value if that is not an
// IP address. Middleware that undoes a proxy often leaves out the port.
func Peer(r *http.Request) netip.AddrPort {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		ip, _ := netip.ParseAddr(r.RemoteAddr)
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
		return netcore.Reason{Code: netcore.Flooding, Text: "too many handshakes from this address; try again later"}
	}
	return fmt.Errorf("dial %s: %w", address, err)
}
