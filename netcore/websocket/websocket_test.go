//go:build !js

package websocket

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestConformance(t *testing.T) {
	tt.Listeners(t, func(address string, admission netcore.Admission) (netcore.Listener, tt.Dial, error) {
		l, err := Listen(address, Config{Admission: admission})
		return l, func(ctx context.Context, token string) (netcore.Transport, error) {
			return Dial(ctx, l.Addr().String(), DialConfig{Token: token})
		}, err
	})
}

func TestServesTLSMountedOrAlone(t *testing.T) {
	if _, err := NewHandler(Config{}); err == nil {
		t.Error("a handler with no hook and no setting was made")
	}
	mounted := tt.Must(NewHandler(Config{Admission: netcore.Admission{AllowAnonymous: true}}))
	site := httptest.NewTLSServer(mounted)
	defer site.Close()
	alone := tt.Must(Listen("127.0.0.1:0", Config{TLS: &tls.Config{Certificates: site.TLS.Certificates}}))
	trust := DialConfig{TLS: site.Client().Transport.(*http.Transport).TLSClientConfig}
	for address, l := range map[string]*Listener{site.Listener.Addr().String(): mounted, alone.Addr().String(): alone} {
		tt.Join(t, tt.Watch(t, l), tt.Must(Dial(t.Context(), address, trust))).Exchange(t, "over TLS")
	}
}

// browse connects as a web page would.
func browse(t *testing.T, l *Listener, origin string) (*websocket.Conn, error) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}
	conn, _, err := websocket.Dial(t.Context(), "ws://"+l.Addr().String(), options) //nolint:bodyclose // Dial owns the body
	return conn, err
}

func TestForeignOriginIsRefused(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	defer l.Close()
	if _, err := browse(t, l, "https://other.example"); err == nil {
		t.Error("the page connected")
	}
	tt.WantRejected(t, l, netcore.CauseOrigin, 1)
}

func TestGoldenAnswersToAFirstMessage(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	defer l.Close()
	for first, want := range map[string]string{
		"\x01\x02abc":                "\x02",
		"\x01\x01abc":                "\x03\x06the server speaks transport version 2 and the client 1; update the older",
		"\x00data":                   "\x03\x09a malformed message",
		"":                           "\x03\x09a malformed message",
		strings.Repeat("\x01", 5000): "\x03\x09an oversized message",
	} {
		conn := tt.Must(browse(t, l, "http://localhost:8080"))
		if err := conn.Write(t.Context(), websocket.MessageBinary, []byte(first)); err != nil {
			t.Fatal(err)
		}
		if _, got, err := conn.Read(t.Context()); string(got) != want {
			t.Errorf("%.20q was answered with %q, %v; want %q", first, got, err, want)
		}
		_ = conn.CloseNow()
	}
	tt.WantRejected(t, l, netcore.CauseMalformed, 3)
	tt.WantRejected(t, l, netcore.CauseOversized, 1)
}

func TestClosedTabHasLeft(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	server, conn := tt.Watch(t, l), tt.Must(browse(t, l, "http://127.0.0.1"))
	_ = conn.Write(t.Context(), websocket.MessageBinary, []byte{1, 2})
	_ = conn.Close(websocket.StatusGoingAway, "")
	tt.Until(t, "the link ends", func() bool { return len(server.Ends) > 0 && len(server.Ends[0].Reasons) > 0 }, server)
	tt.WantReason(t, server.Ends[0].Reasons[0], netcore.Left, "")
}
