package inspect

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

const testToken = "0123456789abcdef"

func from(address string) func(*http.Request) {
	return func(r *http.Request) { r.RemoteAddr = address }
}

func toHost(host string) func(*http.Request) { return func(r *http.Request) { r.Host = host } }

func with(header, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(header, value) }
}

func dataPaths() []string {
	return []string{
		"/metrics", "/api/worlds", "/api/overview?world=w", "/api/connections?world=w", "/api/connection?world=w&connection=0.1",
		"/api/health?world=w", "/api/search?world=w&find=p", "/api/held?world=w&connection=0.1", "/api/label?world=w&dot=0.1",
		"/api/actor?world=w&actor=0.1", "/api/map?world=w&x=0&y=0&scale=1&width=9&height=9",
	}
}

func TestWithoutATokenOnlyThisMachineIsServed(t *testing.T) {
	s := newSite(t, Config{})
	s.addBare("w").join(at(0, 0))
	for _, path := range append(dataPaths(), "/", "/web/main.js") {
		s.want(http.StatusOK, path)
		s.want(http.StatusOK, path, from("[::1]:5000"), toHost("[::1]:7070"))
		s.want(http.StatusForbidden, path, from("192.0.2.1:5000"))
		s.want(http.StatusForbidden, path, with("X-Forwarded-For", "192.0.2.1"))
	}
}

func TestWithATokenAllDataNeedsIt(t *testing.T) {
	s := newSite(t, Config{Token: testToken})
	s.addBare("w").join(at(0, 0))
	for _, path := range dataPaths() {
		s.want(http.StatusUnauthorized, path, with("Authorization", ""))
		s.want(http.StatusUnauthorized, path, with("Authorization", "Bearer "+testToken[1:]))
		s.want(http.StatusOK, path, from("192.0.2.1:5000"), with("Authorization", "Bearer "+testToken))
	}
}

func TestAnUnknownHostIsRefused(t *testing.T) {
	s := newSite(t, Config{Hosts: []string{"Game.Example"}})
	for _, host := range []string{"localhost", "127.0.0.1:80", "game.example:443", "GAME.example."} {
		s.want(http.StatusOK, "/api/worlds", toHost(host))
	}
	for _, host := range []string{"other.example", "localhost.other.example:7070", "127.0.0.1.other.example", ""} {
		s.want(http.StatusForbidden, "/api/worlds", toHost(host))
	}
}

func TestNothingButReadingIsAllowed(t *testing.T) {
	s := newSite(t, Config{})
	for _, path := range dataPaths() {
		s.want(http.StatusMethodNotAllowed, path, func(r *http.Request) { r.Method = http.MethodPost })
	}
}

func TestABadConfigIsNamed(t *testing.T) {
	for want, config := range map[string]Config{
		"at least 16": {Token: "short"}, "no space": {Token: testToken + "\n"},
		"not a host": {Hosts: []string{"http://game.example"}}, "Timeout": {Timeout: -1},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", config, err, want)
		}
	}
}

func TestABadParameterIsNamed(t *testing.T) {
	s := newSite(t, Config{})
	s.addBare("w")
	for target, want := range map[string]string{
		"map?world=w&x=NaN&y=0&scale=1&width=9&height=9": "x is",
		"map?world=w&x=0&y=0&scale=0&width=9&height=9":   "scale is",
		"map?world=w&x=0&y=0&scale=1&width=1e9&height=9": "width is",
		"actor?world=w&connection=7":                     "connection is",
		"search?world=w&from=-1":                         "from is",
	} {
		if got := s.want(http.StatusBadRequest, "/api/"+target); !strings.Contains(got, want) {
			t.Errorf("%s: got %q", target, got)
		}
	}
	for _, target := range []string{"/api/overview?world=x", "/web/..%2fdoc.go"} {
		s.want(http.StatusNotFound, target)
	}
	s.want(http.StatusGone, "/api/actor?world=w&actor=4294967295.1")
	s.want(http.StatusGone, "/api/connection?world=w")
}

func TestThePageWorksBelowAPrefix(t *testing.T) {
	s := newSite(t, Config{})
	for _, prefix := range []string{"/debug", "/debug/"} {
		ask := func(target string) *httptest.ResponseRecorder {
			r, w := httptest.NewRequest(http.MethodGet, "http://localhost"+target, nil), httptest.NewRecorder()
			r.RemoteAddr = "127.0.0.1:5000"
			http.StripPrefix(prefix, s).ServeHTTP(w, r)
			return w
		}
		for _, target := range []string{"/debug/", "/debug/web/main.js", "/debug/metrics"} {
			if got := ask(target); got.Code != http.StatusOK || !strings.Contains(got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
				t.Errorf("%s below %s: status %d, %v", target, prefix, got.Code, got.Header())
			}
		}
		if got := ask("/debug").Header().Get("Location"); prefix == "/debug" && got != "./debug/" {
			t.Errorf("the prefix alone leads to %q", got)
		}
	}
}

func TestListeningBeyondLoopbackNeedsAToken(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := newSite(t, Config{}).Listen(address); err == nil || !strings.Contains(err.Error(), "token") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestServeAnswersUntilItsContextEnds(t *testing.T) {
	s := newSite(t, Config{})
	listener, served := must(s.Listen("127.0.0.1:0")), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { served <- s.Serve(ctx, listener) }()
	answer, err := http.Get("http://" + listener.Addr().String() + "/healthz")
	check(t, err)
	answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		t.Error(answer.Status)
	}
	stop()
	check(t, <-served)
}

func TestWorldsComeAndGoByName(t *testing.T) {
	s := newSite(t, Config{})
	b, _ := s.addBare("b"), s.addGame("a")
	if got := fetch[[]string](s, "/api/worlds"); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
	for _, name := range []string{"a", "", "\xff"} {
		if s.AddGraph(name, must(graph.New(graph.Config{})), b.do) == nil {
			t.Errorf("the name %q was taken", name)
		}
	}
	if s.AddGraph("again", b.Graph, b.do) == nil {
		t.Error("one graph was added twice")
	}

	s.Remove("b")
	check(t, s.AddGraph("c", b.Graph, b.do))
	b.step()
	got := s.metrics()
	if _, stays := got[`actors{world="b"}`]; stays || got[`frame_seconds_count{world="c"}`] != 1 {
		t.Errorf("got %v", got)
	}
}

func TestARemovedWorldIsNoLongerMeasured(t *testing.T) {
	var reads atomic.Int32
	s := newSite(t, Config{Now: func() time.Time { return time.Unix(int64(reads.Add(1)), 0) }})
	w := s.addBare("w")
	s.Remove("w")
	w.step()
	before := reads.Load()
	w.step()
	if reads.Load() != before {
		t.Error("the clock is still read")
	}
}

func TestReadinessFollowsTheServersFrames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		draining := false
		s := newSite(t, Config{Token: testToken, Ready: func() bool { return !draining }})
		s.addBare("idle")
		g := s.addGame("w")
		s.want(http.StatusServiceUnavailable, "/readyz")
		g.play(1)
		s.want(http.StatusOK, "/readyz", from("192.0.2.1:5000"), toHost("pod.example"))
		time.Sleep(4 * time.Second)
		s.want(http.StatusServiceUnavailable, "/readyz")
		s.want(http.StatusOK, "/healthz")
		g.play(1)
		draining = true
		s.want(http.StatusServiceUnavailable, "/readyz")
	})
}

func TestRequestsToAStoppedWorldTimeOutAndDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, turns := newSite(t, Config{}), make(chan func(), 100)
		check(t, s.AddGraph("w", must(graph.New(graph.Config{})), func(f func()) { turns <- f }))
		var asking sync.WaitGroup
		for range maxRequests {
			asking.Go(func() {
				if got := s.request("/api/overview?world=w"); got.Code != http.StatusServiceUnavailable {
					t.Errorf("status %d", got.Code)
				}
			})
		}
		synctest.Wait()
		s.want(http.StatusTooManyRequests, "/api/overview?world=w")
		s.want(http.StatusOK, "/metrics")
		asking.Wait()
		if len(turns) != 1 || len(s.world("w").visits) != 0 {
			t.Fatalf("%d turns and %d visits wait", len(turns), len(s.world("w").visits))
		}

		(<-turns)()
		go func() { (<-turns)() }()
		s.want(http.StatusOK, "/api/overview?world=w")
	})
}

func TestSlowVisitsAreSpreadOverTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, turns := newSite(t, Config{}), make(chan func())
		check(t, s.AddGraph("w", must(graph.New(graph.Config{})), func(f func()) { turns <- f }))
		visited := 0
		for range 3 {
			go func() {
				_ = s.world("w").visit(t.Context(), func() {
					visited++
					time.Sleep(visitingTime)
				})
			}()
		}
		synctest.Wait()
		for turn := 1; turn <= 3; turn++ {
			(<-turns)()
			if visited != turn {
				t.Errorf("%d visits after turn %d", visited, turn)
			}
		}
	})
}

// nobodyDriver is the least that a server with no actors needs.
type nobodyDriver struct{ replication.Driver }

func (nobodyDriver) Observe(func(graph.Event)) {}
func (nobodyDriver) Workers() int              { return 1 }
func (nobodyDriver) Step(func(*graph.Plan))    {}

func TestAServerWithACustomDriverHasMetricsButNoMap(t *testing.T) {
	s := newSite(t, Config{})
	server := must(replication.NewServer(replication.NewSchema("test"), replication.ServerConfig{Driver: nobodyDriver{}}))
	check(t, s.AddServer("w", server))
	server.Send(time.Unix(1, 0))
	if got := s.metrics(); got[`frame_seconds_count{world="w"}`] != 1 {
		t.Errorf("got %v", got)
	}
	s.want(http.StatusNotFound, "/api/map?world=w&x=0&y=0&scale=1&width=9&height=9")
}
