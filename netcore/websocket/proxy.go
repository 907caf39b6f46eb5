package websocket

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

// dialledHeader is the host that the Go client dialled. It shows up a proxy
// that replaces Host and adds no header, as a bare nginx proxy_pass does.
const dialledHeader = "Repgraph-Host"

// proxies are the addresses whose X-Forwarded-For is believed.
type proxies struct {
	networks []netip.Prefix
	unix     bool
}

func parseProxies(entries []string) (proxies, error) {
	var p proxies
	for _, entry := range entries {
		entry = strings.TrimSpace(entry)
		if ip, err := netip.ParseAddr(entry); err == nil {
			p.networks = append(p.networks, netip.PrefixFrom(ip.Unmap(), ip.Unmap().BitLen()))
		} else if network, err := netip.ParsePrefix(entry); err == nil {
			p.networks = append(p.networks, network)
		} else if entry == "unix" {
			p.unix = true
		} else {
			return p, fmt.Errorf(`trusted proxy %q: give an IP address such as "127.0.0.1", a network such as "10.0.0.0/8", or "unix"`, entry)
		}
	}
	return p, nil
}

func (p proxies) include(peer netip.AddrPort) bool {
	if !peer.IsValid() {
		return p.unix
	}
	ip := peer.Addr().WithZone("")
	return slices.ContainsFunc(p.networks, func(network netip.Prefix) bool { return network.Contains(ip) })
}

// clientOf returns who sent a request. Each proxy appends the address that it
// heard from, so the list is read from its end, and only while the one who
// wrote the entry is trusted: the rest is whatever the client chose to send.
func (p proxies) clientOf(r *http.Request) netip.AddrPort {
	client := stream.Peer(r)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, text := range slices.Backward(hops) {
		hop := stream.ParsePeer(strings.TrimSpace(text))
		if !p.include(client) || !hop.IsValid() {
			break
		}
		client = hop
	}
	return client
}

// isOutside reports whether a request may have begun beyond this machine.
func (p proxies) isOutside(r *http.Request) bool {
	peer := stream.Peer(r)
	return !gate.IsLocal(peer) || p.include(peer) || looksProxied(r)
}

// looksProxied reports whether a request bears any mark of having been passed
// on. A client that forges one only makes its own treatment stricter.
func looksProxied(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || name == "Forwarded" || name == "X-Real-Ip" || name == "Via" {
			return true
		}
	}
	if dialled := r.Header.Get(dialledHeader); dialled != "" && !strings.EqualFold(dialled, r.Host) {
		return true
	}
	if origin := r.Header.Get("Origin"); origin != "" && !isLoopbackURL(origin) {
		return true
	}
	return !isLoopbackURL("//" + r.Host)
}

func isLoopbackURL(text string) bool {
	target, err := url.Parse(text)
	return err == nil && stream.IsLoopback(target.Hostname())
}
