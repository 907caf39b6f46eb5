package websocket

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// proxyTo starts a proxy that replaces Host, adds only the given X-Forwarded-For, and returns its address.
func proxyTo(t *testing.T, l *Listener, forwardedFor string) string {
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: l.Addr().String()})
		if forwardedFor != "" {
			r.Out.Header.Set("X-Forwarded-For", forwardedFor)
		}
	}})
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func TestWithNoHookAProxysClientsAreRefused(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	defer l.Close()
	for _, forwardedFor := range []string{"192.0.2.1", ""} {
		_, err := Dial(t.Context(), proxyTo(t, l, forwardedFor), DialConfig{})
		tt.WantReason(t, err, netcore.Refused, "Admission.Hook")
	}
	tt.WantRejected(t, l, netcore.CauseRefused, 2)
}

func TestBehindATrustedProxyTheHookAndTheLimitGoByTheClientsAddress(t *testing.T) {
	hook := func(_ context.Context, a netcore.Applicant) (string, error) { return a.Address, nil }
	l := tt.Must(Listen("127.0.0.1:0", Config{
		Admission:      netcore.Admission{Hook: hook, HandshakesPerAddress: 1},
		TrustedProxies: []string{"127.0.0.1"},
	}))
	server, admitted := tt.Watch(t, l), 0
	for i := range 8 {
		address := fmt.Sprint("192.0.2.", i)
		client, err := Dial(t.Context(), proxyTo(t, l, address), DialConfig{})
		if err != nil {
			continue // three addresses may share an allowance by chance
		}
		admitted++
		if peer := tt.Join(t, server, client).AtServer.Peer; peer.Address != address+":0" || peer.Identity != peer.Address {
			t.Errorf("%s is known as %+v", address, peer)
		}
	}
	if admitted < 7 {
		t.Errorf("only %d of 8 addresses got in", admitted)
	}
	greedy := proxyTo(t, l, "192.0.2.99")
	tt.Until(t, "one address is limited", func() bool {
		client, err := Dial(t.Context(), greedy, DialConfig{})
		if err == nil {
			client.Close()
			return false
		}
		tt.WantReason(t, err, netcore.Unavailable, "too many handshakes")
		return true
	})
}

func request(peer string, header ...string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "http://localhost:7778/", nil)
	r.RemoteAddr = peer
	for _, line := range header {
		name, value, _ := strings.Cut(line, ": ")
		if name == "Host" {
			r.Host = value
		}
		r.Header.Add(name, value)
	}
	return r
}

func TestEachMarkOfAProxyBringsTheHandshakeLimitToLoopback(t *testing.T) {
	for mark, want := range map[string]int{
		"Origin: http://localhost:8080": 0,
		"X-Forwarded-For: 127.0.0.1":    300,
		"X-Forwarded-Proto: https":      300,
		"Forwarded: for=192.0.2.1":      300,
		"X-Real-IP: 192.0.2.1":          300,
		"Via: 1.1 proxy":                300,
		"Host: game.example":            300,
		"Origin: https://game.example":  300,
		"Repgraph-Host: game.example":   300,
	} {
		synctest.Test(t, func(t *testing.T) {
			l := tt.Must(NewHandler(Config{Admission: netcore.Admission{AllowAnonymous: true}}))
			defer l.Close()
			for range 400 {
				l.ServeHTTP(httptest.NewRecorder(), request("127.0.0.1:5", mark))
			}
			if got := l.Rejections()[netcore.CauseRateLimited]; got != uint64(want) {
				t.Errorf("with %q, %d of 400 were limited, want %d", mark, got, want)
			}
		})
	}
}

func TestOnlyWhatTrustedProxiesWroteIsBelieved(t *testing.T) {
	trusted := tt.Must(parseProxies([]string{"127.0.0.1", " 10.0.0.0/8", "unix"}))
	const header = "X-Forwarded-For: "
	for _, c := range []struct {
		r    *http.Request
		want string
	}{
		{request("192.0.2.1:5", header+"192.0.2.66"), "192.0.2.1:5"},
		{request("127.0.0.1:5", header+"192.0.2.66, 192.0.2.1"), "192.0.2.1:0"},
		{request("127.0.0.1:5", header+"192.0.2.66", header+"192.0.2.1,10.1.2.3"), "192.0.2.1:0"},
		{request("[::ffff:127.0.0.1]:5", header+"[2001:db8::1]:9"), "[2001:db8::1]:9"},
		{request("127.0.0.1:5", header+"192.0.2.66, unknown"), "127.0.0.1:5"},
		{request("127.0.0.1:5"), "127.0.0.1:5"},
		{request("@", header+"192.0.2.1"), "192.0.2.1:0"},
	} {
		if got := trusted.clientOf(c.r); got.String() != c.want || !trusted.isOutside(c.r) {
			t.Errorf("%s with %v is %v, want %s, and outside", c.r.RemoteAddr, c.r.Header, got, c.want)
		}
	}
}

func TestMistakesInNamingProxiesAreErrors(t *testing.T) {
	for entry, want := range map[string]string{"nginx": "IP address", "127.0.0.1:80": "IP address", "127.0.0.1": "Admission.Hook"} {
		if _, err := Listen("127.0.0.1:0", Config{TrustedProxies: []string{entry}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", entry, err)
		}
	}
}
