package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/repgraph/repgraph/cmd/repgraph/csgen"
	"github.com/repgraph/repgraph/cmd/repgraph/outline"
	"github.com/repgraph/repgraph/cmd/repgraph/tsgen"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheGeneratedTypesAreCurrent(t *testing.T) {
	description := must(json.Marshal(schema))
	for path, want := range map[string]string{
		"web/meadow.gen.ts":                        must(tsgen.Generate(description)).Text,
		"../../clients/csharp/Samples/Meadow.g.cs": must(csgen.Generate(must(outline.Read(description)))),
	} {
		if string(must(os.ReadFile(path))) != want {
			t.Errorf(`%s is out of date; run "go generate"`, path)
		}
	}
}

// A host is a running game.
type host struct {
	*game
	site *site
	stop func()
}

func start(t *testing.T, s *site) *host {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	g, done := must(newGame()), make(chan error)
	go func() { done <- serve(ctx, g, s) }()
	h := &host{g, s, sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(h.stop)
	return h
}

// during holds the game still while f runs.
func (h *host) during(f func()) {
	turn := make(chan struct{})
	defer close(turn)
	h.server.Do(func() {
		turn <- struct{}{}
		<-turn
	})
	<-turn
	f()
}

func TestThePageIsServedWithNoNode(t *testing.T) {
	h := start(t, must(listen("127.0.0.1:0")))
	for path, want := range map[string]string{"/": "<canvas", "/game.min.js": "WebTransport", "/endpoint": h.site.datagrams.CertificateHash().String()} {
		response := must(http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, h.site.url()+path, nil)))) //nolint:bodyclose // below
		if body := must(io.ReadAll(response.Body)); response.Body.Close() != nil || !strings.Contains(string(body), want) {
			t.Errorf("%s lacks %q: %.200s", path, want, body)
		}
	}
}
