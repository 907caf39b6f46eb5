package stream

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// Origins are patterns for the web pages that may connect. With none, only
// pages served from loopback may.
type Origins []string

// Validate reports a pattern that could never match.
func (o Origins) Validate() error {
	for _, pattern := range o {
		if fix := checkPattern(strings.ToLower(pattern)); fix != "" {
			return fmt.Errorf("origin %q: %s", pattern, fix)
		}
	}
	return nil
}

// checkPattern returns how to mend a pattern, or nothing if it is sound.
func checkPattern(pattern string) string {
	scheme, host, _ := strings.Cut(pattern, "://")
	_, err := path.Match(pattern, "")
	switch {
	case pattern == "*":
	case err != nil, scheme == "", host == "", strings.ContainsAny(host, "/@#,"):
		return `give a scheme and a host with no path, such as "https://*.example.com", or "*"`
	case scheme == "ws", scheme == "wss":
		return "give the address of the page, which starts with https or http, and not that of the socket"
	case strings.ContainsFunc(pattern, func(r rune) bool { return r <= ' ' || r > '~' }):
		return `a browser sends only ASCII with no spaces; write an international name in its "xn--" form`
	}
	return ""
}

// Check answers a request from a page that is not allowed, and returns false.
func (o Origins) Check(w http.ResponseWriter, r *http.Request, peer netip.AddrPort, tally *gate.Tally) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	if o.allow(origin) {
		return true
	}
	tally.Explain(netcore.CauseOrigin, peer, fmt.Errorf("%.100q is not in Config.Origins", origin))
	http.Error(w, "this origin is not allowed", http.StatusForbidden)
	return false
}

func (o Origins) allow(origin string) bool {
	if origin == "" { // not a browser
		return true
	}
	page, err := url.Parse(origin)
	if err != nil {
		return slices.Contains(o, "*")
	}
	if len(o) == 0 {
		return IsLoopback(page.Hostname())
	}
	return o.match(origin) || page.Port() == "" && o.match(origin+defaultPort(page.Scheme))
}

func (o Origins) match(origin string) bool {
	return slices.ContainsFunc(o, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), origin)
		return matched || strings.EqualFold(pattern, origin) || pattern == "*"
	})
}

// defaultPort returns what a browser leaves out of an origin, and a pattern may have.
func defaultPort(scheme string) string {
	switch scheme {
	case "https":
		return ":443"
	case "http":
		return ":80"
	}
	return ""
}

// IsLoopback reports whether the host of a URL can only mean this machine.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback()
}
