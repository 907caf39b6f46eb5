package main

import (
	"fmt"
	"maps"
	"math"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/checks/browsertest"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestInBrowsers(t *testing.T) {
	if os.Getenv("REPGRAPH_REQUIRE_BROWSER") == "" {
		t.Skip("it plays in real time; set REPGRAPH_REQUIRE_BROWSER=1")
	}
	browsertest.Run(t, browsertest.Tests{
		"ThePagePlaysOverWebTransport":                            func(t *testing.T, b *browsertest.Browser) { thePagePlays(t, b, "WebTransport", "") },
		"ThePagePlaysOverWebSocket":                               func(t *testing.T, b *browsertest.Browser) { thePagePlays(t, b, "WebSocket", "?websocket") },
		"ThePageFallsBackToWebSocketWhenDatagramsGoUnanswered":    thePageFallsBackToWebSocketWhenDatagramsGoUnanswered,
		"ThePageRejoinsARestartedServerWithNoGhostsAndNoLostLine": thePageRejoinsARestartedServerWithNoGhostsAndNoLostLine,
		"ThePageKeepsItsPlayerAcrossADroppedLink":                 thePageKeepsItsPlayerAcrossADroppedLink,
		"ThePagePredictsItsWalkerOverABadLink":                    thePagePredictsItsWalkerOverABadLink,
		"NothingIsCutCoveredOrHiddenInAnyWindow":                  nothingIsCutCoveredOrHiddenInAnyWindow,
	})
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

func say(tab *browsertest.Tab, line string) { tab.Type(browsertest.Enter + line + browsertest.Enter) }

func join(t *testing.T, browser *browsertest.Browser, url, transport string) *browsertest.Tab {
	t.Helper()
	tab := browser.Open(t, url)
	tab.Resize(960, 600) // drawing with no GPU costs by the pixel
	tab.WaitFor(`globalThis.client?.complete && predicted() || again.checkVisibility()`)
	if refusal := browsertest.Eval[string](tab, `client.reason?.message ?? ""`); refusal != "" {
		t.Fatalf(`%s; if the bundle is out of date, run "npm run game" in clients/ts`, refusal)
	}
	if got := browsertest.Eval[string](tab, "client.transport"); got != transport {
		t.Fatalf("it connected by %s, not %s; errors: %q", got, transport, tab.Errors())
	}
	return tab
}

func thePagePlays(t *testing.T, browser *browsertest.Browser, transport, query string) {
	h := start(t, must(listen("127.0.0.1:0")))
	tab := join(t, browser, h.site.url()+query, transport)

	for browsertest.Eval[float64](tab, pawn+".Pos.X") <= 4.8 { // again, if the page stalled and moves came late
		holdUntil(tab, "KeyD", "predicted().X > 4.8")
		tab.WaitFor("Math.abs(" + pawn + ".Pos.X - predicted().X) < 0.01")
	}
	tab.Type("e")
	tab.WaitFor(`[...client.classes.Chest].some(({state}) => state.Open) && gold.textContent > 0`)
	tab.WaitFor(`labels.some(({text}) => /^Refills in \d+ s$/.test(text))`)

	const line = `<i>wasd</i>   & é`
	say(tab, line)
	tab.WaitFor(fmt.Sprintf(`lines.innerText === %q && !lines.querySelector("i") && !waiting.innerText`, "Player 1 "+line))

	holdUntil(tab, "KeyS", "predicted().Y > 5 && left.textContent > 0")
	tab.Screenshot("playing")
	h.wantSameWorld(t, tab)
	if errors := tab.Errors(); len(errors) > 0 {
		t.Errorf("errors in the page: %q", errors)
	}

	h.during(func() {
		for conn := range h.server.Conns() {
			conn.Kick("bedtime")
		}
	})
	tab.WaitFor(`notice.innerText.includes("It said: bedtime") && again.checkVisibility() && client.stats.replicas === 0`)
}

func thePagePredictsItsWalkerOverABadLink(t *testing.T, browser *browsertest.Browser) {
	s := must(listen("127.0.0.1:0"))
	link := netcore.Conditions{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
	s.transports[0] = must(netcore.NewConditioner(s.datagrams, link, 1))
	h := start(t, s)
	tab := join(t, browser, s.url(), "WebTransport")

	holdUntil(tab, "KeyS", "predicted().Y > "+pawn+".Pos.Y + 1") // it is ahead of all that the server has said
	tab.Screenshot("walking")
	h.during(func() {
		for conn := range h.server.Conns() {
			walkers.Pawn(conn).Edit().Pos.X -= 5
		}
	})
	tab.WaitFor(`player.corrections.has("Pos") && Math.abs(player.smooth().Pos.X + 5) < 0.01`)
	h.wantSameWorld(t, tab)
	if errors := tab.Errors(); len(errors) > 0 {
		t.Errorf("errors in the page: %q", errors)
	}
}

func thePageFallsBackToWebSocketWhenDatagramsGoUnanswered(t *testing.T, browser *browsertest.Browser) {
	silent, s := must(net.ListenPacket("udp", "127.0.0.1:0")), must(listen("127.0.0.1:0"))
	defer silent.Close()
	s.endpoint["webTransport"] = "https://" + silent.LocalAddr().String()
	h := start(t, s)
	h.wantSameWorld(t, join(t, browser, s.url(), "WebSocket"))
}

func thePageRejoinsARestartedServerWithNoGhostsAndNoLostLine(t *testing.T, browser *browsertest.Browser) {
	first := start(t, must(listen("127.0.0.1:0")))
	tab := join(t, browser, first.site.url(), "WebTransport")
	holdUntil(tab, "KeyA", "predicted().X < -4")
	first.during(func() { says.Handle(first.server, func(*replication.Conn, Say) {}) }) // it stops before it can answer
	say(tab, "one")
	first.stop()
	tab.WaitFor(`client.reason?.code === "shutdown"`)
	say(tab, "two")
	tab.WaitFor(`cause.innerText === "The server cannot be reached." && outlook.innerText.includes("Trying again")`)
	tab.WaitFor(`meadow.getContext("2d").getImageData(meadow.width / 2, meadow.height / 2, 1, 1).data.every((c, i) => i === 3 || c < 30)`)
	tab.Screenshot("disconnected")

	second := start(t, must(listen(first.site.tcp.Addr().String())))
	tab.WaitFor(`client.complete && client.transport === "WebTransport" && !notice.checkVisibility()`)
	tab.WaitFor(`lines.textContent === "Player 1 onePlayer 1 two" && !waiting.innerText`)
	second.wantSameWorld(t, tab)
}

// A cutter is a listener whose connections can all be cut, as by a network that fails.
type cutter struct {
	net.Listener
	conns sync.Map
}

func (c *cutter) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	if err == nil {
		c.conns.Store(conn, nil)
	}
	return conn, err
}

func (c *cutter) cut() {
	for conn := range c.conns.Range {
		_ = conn.(net.Conn).Close() // it may have closed already
	}
}

func thePageKeepsItsPlayerAcrossADroppedLink(t *testing.T, browser *browsertest.Browser) {
	s := must(listen("127.0.0.1:0"))
	links := &cutter{Listener: s.tcp}
	s.tcp = links
	h := start(t, s)
	tab := join(t, browser, s.url()+"?websocket", "WebSocket")
	browsertest.Eval[bool](tab, `(globalThis.first = client.classes.Walker.pawn, client.onBack(() => globalThis.back = true), true)`)

	links.cut()

	tab.WaitFor(`globalThis.back && !notice.checkVisibility() && client.classes.Walker.pawn === first`)
	say(tab, "still here")
	tab.WaitFor(`lines.textContent === "Player 1 still here"`)
	h.wantSameWorld(t, tab)
}

func nothingIsCutCoveredOrHiddenInAnyWindow(t *testing.T, browser *browsertest.Browser) {
	h := start(t, must(listen("127.0.0.1:0")))
	tab := join(t, browser, h.site.url(), "WebTransport")

	tab.Focus("#say")
	browsertest.Eval[string](tab, `say.value = "😀".repeat(500)`)
	tab.Type("!" + browsertest.Enter)
	tab.WaitFor(`excess.innerText.includes("Remove 1") && say.value.endsWith("!") && !waiting.innerText`)
	tab.Type(browsertest.Backspace + browsertest.Enter)
	tab.WaitFor(fmt.Sprintf(`lines.textContent === %q && !excess.innerText`, "Player 1 "+strings.Repeat("😀", 500)))

	var neighbours []replication.Actor[Walker]
	h.during(func() {
		for _, name := range []string{"Player 2", "Player 3"} {
			neighbours = append(neighbours, walkers.Spawn(h.server, Walker{Pos: h.freeSpot(), Name: name, Hue: 200}))
		}
	})
	tab.WaitFor(`labels.some(({text}) => text === "Player 3")`)
	for _, size := range [][2]int{{1280, 720}, {720, 720}, {667, 375}, {360, 640}} {
		tab.Resize(size[0], size[1])
		h.during(func() {
			for _, speaker := range neighbours {
				for _, text := range []string{"an older line", fmt.Sprint("a line for a window of ", size[0])} {
					must(0, chats.ToAll(h.server, Chat{Speaker: speaker.Ref(), Name: speaker.Get().Name, Hue: 200, Text: text}))
				}
			}
		})
		tab.WaitFor(fmt.Sprintf(`labels.filter(({text}) => text.endsWith("of %d")).length === 2 && !labels.some(({text}) => text.includes("older"))`, size[0]))
		tab.Screenshot(fmt.Sprint(size[0]))
		if faults := browsertest.Eval[[]string](tab, layoutFaults); len(faults) > 0 {
			t.Errorf("in a window of %v: %q", size, faults)
		}
	}

	// A player with no keyboard can walk, and open a chest.
	tab.Press(browsertest.Point{X: 350, Y: 320})
	browsertest.Eval[bool](tab, `new Promise((resolve) => {
		const check = () => predicted().X > 4.8 ? resolve(meadow.dispatchEvent(new Event("lostpointercapture"))) : requestAnimationFrame(check);
		check();
	})`)
	tab.Release()
	tab.Click(tab.Centre("#open"))
	tab.WaitFor(`gold.textContent > 0`)
}

// layoutFaults lists the labels and panels that overlap, and the panels that cannot be seen whole.
const layoutFaults = `(() => {
	const overlaps = (boxes) => boxes.flatMap((a, i) => boxes.slice(0, i)
		.filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).map((b) => a.name + " covers " + b.name));
	const panels = ["status", "purse", "chat", "keys"].map((name) => ({name, ...document.getElementById(name).getBoundingClientRect().toJSON()}));
	return [
		...overlaps(labels.map(({text, x, y, width}) => ({name: text, left: x - width / 2, right: x + width / 2, top: y - 11, bottom: y + 11}))),
		...overlaps(panels),
		...panels.filter((p) => !p.width || p.left < 0 || p.top < 0 || p.right > innerWidth || p.bottom > innerHeight).map((p) => p.name + " is hidden"),
	];
})()`
