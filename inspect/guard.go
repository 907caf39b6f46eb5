package inspect

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/bearer"
)

// A guard decides who is answered.
type guard struct {
	secret string
	token  bearer.Token
	// tokenIsMade means that the user gave none. Only this machine is then served,
	// and the metrics need no token, as a scraper could not know it.
	tokenIsMade bool
	hosts       []string
}

func newGuard(token string, hosts []string) (g guard, err error) {
	g.hosts = []string{"localhost"}
	for _, host := range hosts {
		if host == "" || strings.ContainsAny(host, "/* ") {
			return guard{}, fmt.Errorf("inspect: %q is not a host; give a whole name, such as game.example.com", host)
		}
		g.hosts = append(g.hosts, hostName(host))
	}
	g.secret, g.tokenIsMade = token, token == ""
	if g.tokenIsMade {
		g.secret = rand.Text()
	}
	g.token, err = bearer.Parse(g.secret)
	if err != nil {
		return guard{}, fmt.Errorf("inspect: %w", err)
	}
	return g, nil
}

func hostName(hostPort string) string {
	if host, _, err := net.SplitHostPort(hostPort); err == nil {
		hostPort = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(hostPort, "[]"), "."))
}

// checkOrigin refuses a request by where it comes from. Checking its Host stops
// a web page that has pointed its own name at this machine.
func (g guard) checkOrigin(r *http.Request) error {
	host := hostName(r.Host)
	if _, err := netip.ParseAddr(host); err != nil && !slices.Contains(g.hosts, host) {
		return refuse(http.StatusForbidden, "the host %.80q is not allowed; use an IP address, or add it to the handler's Hosts", host)
	}
	if g.tokenIsMade && !isLocal(r) {
		return refuse(http.StatusForbidden, "only this machine is served; give the handler a Token to serve others")
	}
	return nil
}

func (g guard) checkToken(r *http.Request) error {
	if g.token.Admits(r.Header.Get("Authorization")) {
		return nil
	}
	return refuse(http.StatusUnauthorized, "the token is missing or wrong; send it as Authorization: Bearer TOKEN")
}

func (g guard) checkScraper(r *http.Request) error {
	if g.tokenIsMade {
		return nil
	}
	return g.checkToken(r)
}

// isLocal reports whether a request seems to have begun on this machine. One that a
// proxy here passes on with no header does too, which is why there is always a token.
func isLocal(r *http.Request) bool {
	for _, header := range []string{"Forwarded", "X-Forwarded-For", "X-Real-Ip", "Via"} {
		if r.Header.Get(header) != "" {
			return false
		}
	}
	if _, ok := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); ok {
		return true
	}
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && peer.Addr().IsLoopback()
}
