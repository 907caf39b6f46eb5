package inspect

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// Link adds the token to the page's address, such as http://127.0.0.1:7070/debug/.
// Whoever has the link can see every field.
func (h *Handler) Link(page string) string {
	return page + "#token=" + url.QueryEscape(h.guard.secret)
}

// announce tells the operator, once, how to open a page whose token the handler made.
func (h *Handler) announce(page url.URL) {
	if h.guard.tokenIsMade {
		h.announced.Do(func() { h.config.Announce(h.Link(page.String())) })
	}
}

func printLink(link string) { fmt.Fprintln(os.Stderr, "The inspector is at", link) }

// requireToken announces the link when it refuses a request, since only a request
// tells a mounted handler where it is.
func (h *Handler) requireToken(r *http.Request) error {
	err := h.guard.checkToken(r)
	if err != nil {
		h.announce(pageOf(r))
	}
	return err
}

// pageOf returns the address of the page that a request was made for. It does not
// trust the Host header, by which a stranger could have the link lead elsewhere.
func pageOf(r *http.Request) url.URL {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	page := pageAt(local)
	if r.TLS != nil {
		page.Scheme = "https"
	}
	if asked, err := url.ParseRequestURI(r.RequestURI); err == nil {
		page.Path = strings.TrimSuffix(asked.Path, r.URL.Path) + "/"
	}
	return page
}

func pageAt(local net.Addr) url.URL {
	page := url.URL{Scheme: "http", Host: "localhost", Path: "/"}
	if tcp, ok := local.(*net.TCPAddr); ok {
		page.Host = tcp.String()
	}
	return page
}
