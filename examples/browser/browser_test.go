package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/repgraph/repgraph/internal/browsertest"
	"github.com/repgraph/repgraph/internal/tsgen"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheGeneratedTypesAreCurrent(t *testing.T) {
	if must(tsgen.Generate(must(json.Marshal(schema)))).Text != string(must(os.ReadFile("web/meadow.gen.ts"))) {
		t.Error(`web/meadow.gen.ts is out of date; run "go generate"`)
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

// inSight returns what the one player should hold, in the form of heldByPage.
func (h *host) inSight() map[string]string {
	world := map[string]string{}
	h.during(func() {
		for conn := range h.server.Conns() {
			me, cull := walkers.Pawn(conn).Get().Pos, h.meadow.Get().CullDistance
			add := func(id any, at Point, rest string) {
				if at = (Point{math.Round(at.X*100) / 100, math.Round(at.Y*100) / 100}); distance(at, me) <= cull {
					world[fmt.Sprintf("%d", id)] = fmt.Sprint(int(math.Round(at.X*100)), int(math.Round(at.Y*100)), " ", rest)
				}
			}
			for w := range walkers.All(h.server) {
				add(w.ID(), w.Get().Pos, fmt.Sprint(w.Get().Hue, w.Get().Gold, w.Get().Bot))
			}
			for c := range chests.All(h.server) {
				add(c.ID(), c.Get().Pos, fmt.Sprint(c.Get().Open))
			}
		}
	})
	return world
}

const (
	heldByPage = `Object.fromEntries([...client.classes.Walker, ...client.classes.Chest].map(({id, state: s}) =>
		[id, [Math.round(s.Pos.X * 100), Math.round(s.Pos.Y * 100), s.Open ?? [s.Hue, s.Gold, s.Bot].join(" ")].join(" ")]))`
	pawn = `[...client.classes.Walker].find((walker) => walker.owned).state`
)

// wantSameWorld stops the bots, and waits for the page to hold just what is in its sight.
func (h *host) wantSameWorld(t *testing.T, tab *browsertest.Tab) {
	t.Helper()
	h.during(func() { h.bots = nil })
	for deadline := time.Now().Add(30 * time.Second); ; {
		want, got := h.inSight(), browsertest.Eval[map[string]string](tab, heldByPage)
		if len(want) > 3 && maps.Equal(got, want) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the page holds\n%v\nand the server has\n%v", got, want)
		}
	}
}

// holdUntil holds a key down, in the page so that a slow test does not overshoot.
func holdUntil(tab *browsertest.Tab, code, condition string) {
	browsertest.Eval[bool](tab, fmt.Sprintf(`new Promise((resolve) => {
		const key = (type) => dispatchEvent(new KeyboardEvent(type, {code: %q}));
		const check = () => %s ? resolve(key("keyup")) : requestAnimationFrame(check);
		key("keydown");
		check();
	})`, code, condition))
}

func join(t *testing.T, url, transport string) *browsertest.Tab {
	t.Helper()
	if os.Getenv("REPGRAPH_REQUIRE_BROWSER") == "" {
		t.Skip(`it needs Chromium; set REPGRAPH_REQUIRE_BROWSER=1`)
	}
	tab := browsertest.Open(t)
	tab.Do(chromedp.Navigate(url))
	tab.WaitFor(`globalThis.client?.complete && predicted()`)
	if got := browsertest.Eval[string](tab, "client.transport"); got != transport {
		t.Fatalf("it connected by %s, not %s; errors: %q", got, transport, tab.Errors())
	}
	return tab
}

func TestChromiumPlaysOverEachTransport(t *testing.T) {
	for transport, query := range map[string]string{"WebTransport": "", "WebSocket": "?websocket"} {
		t.Run(transport, func(t *testing.T) {
			h := start(t, must(listen("127.0.0.1:0")))
			tab := join(t, h.site.url()+query, transport)

			// With the server held still, only prediction can move the player.
			h.during(func() {
				holdUntil(tab, "KeyD", "predicted().X > 0.5")
				tab.WaitFor(pawn + ".Pos.X === 0")
			})
			for browsertest.Eval[float64](tab, pawn+".Pos.X") <= 4.8 { // again, if moves were lost
				holdUntil(tab, "KeyD", "predicted().X > 4.8")
				tab.WaitFor(pawn + ".Pos.X === predicted().X")
			}
			tab.Do(chromedp.KeyEvent("e"))
			tab.WaitFor(`[...client.classes.Chest].some(({state}) => state.Open) && gold.textContent > 0`)

			const line = `<i>wasd</i> & é`
			browsertest.Eval[bool](tab, `dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}))`)
			tab.Do(chromedp.KeyEvent(line + "\r"))
			tab.WaitFor(fmt.Sprintf(`lines.textContent === %q && !lines.querySelector("i")`, "Player 1 "+line))

			holdUntil(tab, "KeyS", "predicted().Y > 5 && left.textContent > 0")
			screenshot(t, tab, transport)
			h.wantSameWorld(t, tab)
			if errors := tab.Errors(); len(errors) > 0 {
				t.Errorf("errors in the page: %q", errors)
			}

			h.during(func() {
				for conn := range h.server.Conns() {
					conn.Kick("bedtime")
				}
			})
			tab.WaitFor(`notice.textContent.includes("kicked: bedtime") && client.stats.replicas === 0`)
		})
	}
}

// screenshot saves the page in the directory that REPGRAPH_SCREENSHOTS names, if any.
func screenshot(t *testing.T, tab *browsertest.Tab, name string) {
	t.Helper()
	if dir := os.Getenv("REPGRAPH_SCREENSHOTS"); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), browsertest.Run(tab, chromedp.CaptureScreenshot()), 0o600); err != nil {
			t.Error(err)
		}
	}
}

func TestChromiumFallsBackToWebSocketWhenDatagramsGoUnanswered(t *testing.T) {
	silent, s := must(net.ListenPacket("udp", "127.0.0.1:0")), must(listen("127.0.0.1:0"))
	defer silent.Close()
	s.endpoint["webTransport"] = "https://" + silent.LocalAddr().String()
	h := start(t, s)
	h.wantSameWorld(t, join(t, s.url(), "WebSocket"))
}

func TestChromiumRejoinsARestartedServerWithNoGhosts(t *testing.T) {
	first := start(t, must(listen("127.0.0.1:0")))
	tab := join(t, first.site.url(), "WebTransport")
	holdUntil(tab, "KeyA", "predicted().X < -4")
	first.stop()
	tab.WaitFor(`client.reason?.code === "shutdown"`)

	second := start(t, must(listen(first.site.tcp.Addr().String())))
	tab.WaitFor(`client.complete && client.transport === "WebTransport"`)
	second.wantSameWorld(t, tab)
}
