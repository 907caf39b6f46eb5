//go:build !js

package websocket

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"

	"github.com/coder/websocket"

	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

const maxRedirects = 10

// openWire connects to a server, and returns its address too.
func openWire(ctx context.Context, target *url.URL, config DialConfig) (stream.Wire, netip.AddrPort, error) {
	web := &http.Transport{Proxy: proxyFor, TLSClientConfig: config.TLS}
	defer web.CloseIdleConnections()
	checkRedirect := func(next *http.Request, before []*http.Request) error {
		if len(before) >= maxRedirects {
			return errors.New("too many redirects")
		}
		next.Header.Set(dialledHeader, next.URL.Host)
		return config.checkTrust(next.URL)
	}
	var server netip.AddrPort
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { server = gate.AddrPort(info.Conn.RemoteAddr()) },
	})
	conn, response, err := websocket.Dial(traced, target.String(), &websocket.DialOptions{ //nolint:bodyclose // Dial owns the body
		HTTPClient: &http.Client{Transport: web, CheckRedirect: checkRedirect},
		HTTPHeader: http.Header{dialledHeader: {target.Host}},
	})
	if err != nil {
		return nil, netip.AddrPort{}, stream.DialError(ctx, target.String(), response, err)
	}
	return &wire{conn: conn}, server, nil
}

// proxyFor keeps a dial to loopback on this machine, however its host is spelled.
func proxyFor(r *http.Request) (*url.URL, error) {
	if stream.IsLoopback(r.URL.Hostname()) {
		return nil, nil
	}
	return http.ProxyFromEnvironment(r)
}
