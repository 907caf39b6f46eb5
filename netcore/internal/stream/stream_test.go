package stream

import (
	"bytes"
	"io"
	"net/netip"
	"os"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// A scriptedWire is a peer that sends its messages and then falls silent.
type scriptedWire struct {
	messages [][]byte
	aborted  chan struct{}
}

func script(text []byte) *scriptedWire {
	return &scriptedWire{bytes.FieldsFunc(text, func(r rune) bool { return r == '\n' }), make(chan struct{}, 8)}
}

func (w *scriptedWire) Read() (m []byte, err error) {
	if len(w.messages) == 0 {
		<-w.aborted
		return nil, io.ErrClosedPipe
	}
	m, w.messages = w.messages[0], w.messages[1:]
	return m, nil
}
func (w *scriptedWire) Write(message.Kind, []byte) error { return nil }
func (w *scriptedWire) Abort()                           { w.aborted <- struct{}{} }

func newServer() *Server {
	return NewServer(tt.Must(gate.New(netcore.Admission{AllowAnonymous: true}, nil, zerolog.Nop())))
}

func TestSilentClientIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, start := newServer(), time.Now()
		server.Serve(script(nil), netip.AddrPort{})
		if time.Since(start) != message.HandshakeTimeout || server.gate.Rejections()[netcore.CauseAbandoned] != 1 {
			t.Errorf("after %v the counts are %v", time.Since(start), server.gate.Rejections())
		}
	})
}

// FuzzMessages plays a peer, one message a line, to a server and to a client.
// A goroutine that never ends fails it too.
func FuzzMessages(f *testing.F) {
	f.Add([]byte("\x01\x02token\n\x00data\n\x03\x00bye\xff"))
	f.Add([]byte("\x02\n\x00data\n\x09"))
	f.Add([]byte("\x03"))
	f.Add([]byte("\x01\x02"))
	f.Fuzz(func(t *testing.T, text []byte) {
		synctest.Test(t, func(t *testing.T) {
			server, heard := newServer(), new(tt.Side)
			defer server.Close()
			go server.Serve(script(text), netip.AddrPort{})
			ctx, cancel := message.DialContext(t.Context())
			defer cancel()
			if client, err := Join(ctx, script(text), netip.AddrPort{}, ""); err == nil {
				defer client.Close()
				synctest.Wait()
				client.Poll(time.Now(), heard)
			}
			synctest.Wait()
			server.Poll(time.Now(), heard)
			for _, end := range heard.Ends {
				for _, why := range end.Reasons {
					if len(why.Text) > netcore.MaxReasonText || !utf8.ValidString(why.Text) {
						t.Errorf("the link ended with %q", why)
					}
				}
			}
		})
	})
}

func TestDialThatTheNetworkTimesOutHasAReason(t *testing.T) {
	tt.WantReason(t, DialError(t.Context(), "game.example:1", nil, os.ErrDeadlineExceeded), netcore.TimedOut, "game.example:1")
}

func TestOrigins(t *testing.T) {
	listed := Origins{"https://Game.example", "https://*.cdn.example"}
	for origin, want := range map[string][2]bool{ // by default, and when listed
		"":                               {true, true},
		"http://localhost:8080":          {true, false},
		"http://[::1]:8080":              {true, false},
		"http://localhost.other.example": {false, false},
		"null":                           {false, false},
		"https://game.example":           {false, true},
		"http://game.example":            {false, false},
		"https://eu.cdn.example":         {false, true},
		"https://eu.cdn.example.other":   {false, false},
	} {
		if got := [2]bool{Origins(nil).allow(origin), listed.allow(origin)}; got != want || !(Origins{"*"}).allow(origin) {
			t.Errorf("%q: got %v, want %v", origin, got, want)
		}
	}
	for _, mistake := range []string{"game.example", "https://game.example/", "https://[a", "wss://game.example", " https://game.example", "https://bücher.example", "https://a.example,b.example"} {
		if (Origins{mistake}).Validate() == nil {
			t.Errorf("%q passed as a pattern", mistake)
		}
	}
}

func TestAnOriginsDefaultPortMayBeWrittenOut(t *testing.T) {
	listed := Origins{"https://game.example:443", "http://*.cdn.example:80", "https://any.example:*", "https://odd.example:80", "http://[::1]:80"}
	for origin, want := range map[string]bool{
		"https://game.example":      true,
		"https://game.example:8443": false,
		"http://game.example":       false,
		"http://eu.cdn.example":     true,
		"https://any.example":       true,
		"https://odd.example":       false,
		"http://[::1]":              true,
	} {
		if listed.allow(origin) != want {
			t.Errorf("%s: want %v", origin, want)
		}
	}
}
