package gate

import (
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
)

var someone = netip.MustParseAddrPort("192.0.2.1:5")

func newGate(t *testing.T, rules netcore.Admission) *Gate {
	rules.AllowAnonymous = true
	g, err := New(rules, &net.UDPAddr{}, zerolog.Nop())
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestLogsAreRateLimitedButCountsAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		tally := NewTally(zerolog.New(&log))
		for range 2500 {
			tally.Reject(netcore.CauseReplayed, someone)
			time.Sleep(10 * time.Millisecond)
		}
		if lines, count := strings.Count(log.String(), "\n"), tally.Rejections()[netcore.CauseReplayed]; lines != 3 || count != 2500 {
			t.Errorf("25 s of rejections gave %d lines and a count of %d", lines, count)
		}
	})
}

func TestHandshakeAllowanceIsPerSubscriberAndRefills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(t, netcore.Admission{})
		want := func(address string, want int) {
			t.Helper()
			allowed := 0
			for range 1000 {
				if g.Allow(netip.MustParseAddrPort(address)) {
					allowed++
				}
			}
			if allowed != want {
				t.Errorf("%s was allowed %d handshakes, want %d", address, allowed, want)
			}
		}
		want("[2001:db8::1]:1", 100)
		want("[2001:db8::2]:2", 0)
		want("127.0.0.1:1", 1000)
		time.Sleep(time.Second)
		want("[2001:db8::1]:1", 50)
		if !g.Allow(someone) && !g.Allow(netip.MustParseAddrPort("192.0.2.2:5")) { // one may share a slot by chance
			t.Error("other addresses were limited")
		}
	})
}

func TestHooksThatIgnoreTheirDeadlineStayBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		release := make(chan struct{})
		defer close(release)
		g := newGate(t, netcore.Admission{MaxHooks: 3, Hook: func(context.Context, netcore.Applicant) (string, error) {
			started.Add(1)
			<-release
			return "", nil
		}})
		var clients sync.WaitGroup
		for range 50 {
			clients.Go(func() {
				if _, refusal := g.Admit(t.Context(), "", someone); refusal == nil {
					t.Error("a client was admitted with no verdict")
				}
			})
		}
		clients.Wait()
		g.Close()
		if started.Load() != 3 {
			t.Errorf("%d hooks ran at once", started.Load())
		}
	})
}

func TestHandshakesUnderWayAreBounded(t *testing.T) {
	g := newGate(t, netcore.Admission{})
	for range MaxHandshakes + 1 {
		g.Begin(someone)
	}
	g.Finish()
	if !g.Begin(someone) || g.Rejections()[netcore.CauseBusy] != 1 {
		t.Errorf("counted %v", g.Rejections())
	}
}

func TestWithNoLoggerAHooksPanicGoesToStandardErrorAndARefusalDoesNot(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	os.Stderr = file

	hook := func(_ context.Context, a netcore.Applicant) (string, error) {
		if a.Token == "" {
			return "", netcore.Reason{Code: netcore.Refused}
		}
		panic("a bug")
	}
	g, _ := New(netcore.Admission{Hook: hook}, nil, zerolog.Logger{})
	for _, token := range []string{"", "ticket", "ticket"} {
		_, _ = g.Admit(t.Context(), token, someone)
	}
	log, _ := os.ReadFile(file.Name())
	if text := string(log); strings.Count(text, "\n") != 1 || !strings.Contains(text, "a bug") || !strings.Contains(text, "gate_test.go") {
		t.Errorf("want one line with the panic and its stack, got %s", text)
	}
}
