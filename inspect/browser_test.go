package inspect

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/checks/browsertest"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/nodes"
)

func TestInBrowsers(t *testing.T) {
	browsertest.Run(t, browsertest.Tests{
		"TheMapDrawsPickingExplainsAndAReloadChangesThePicture": theMapDrawsPickingExplainsAndAReloadChangesThePicture,
		"NamesFromTheGameStayTextAndTheTokenIsAskedFor":         namesFromTheGameStayTextAndTheTokenIsAskedFor,
		"ANewUserIsNeverMisled":                                 aNewUserIsNeverMisled,
		"ASharedWorldShowsItsCellsGhostsAndHandovers":           aSharedWorldShowsItsCellsGhostsAndHandovers,
		"AGameServerAndItsGatewayEachSayWhyAnActorIsMissing":    aGameServerAndItsGatewayEachSayWhyAnActorIsMissing,
	})
}

// A browserPage is the inspector in a browser, mounted below a prefix.
type browserPage struct {
	*browsertest.Tab
	// silence keeps the handler from answering for as long as it is locked.
	silence *sync.RWMutex
}

func (s site) open(browser *browsertest.Browser, fragment string) browserPage {
	silence := new(sync.RWMutex)
	server := httptest.NewServer(http.StripPrefix("/debug", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		silence.RLock()
		silence.RUnlock() //nolint:staticcheck // it only waits
		s.ServeHTTP(w, r)
	})))
	s.t.Cleanup(server.Close)
	p := browserPage{browser.Open(s.t, server.URL+"/debug"+fragment), silence}
	browsertest.Eval[bool](p.Tab, `import("./web/main.js").then(({session}) => {
		globalThis.map = session.map;
		const canvas = document.getElementById("map");
		// colorAt is the pixel that is drawn at a point of the ground.
		globalThis.colorAt = (x, y) => {
			const {data} = canvas.getContext("2d").getImageData(map.camera.screenX(x), map.camera.screenY(y), 1, 1);
			return {red: data[0], green: data[1], blue: data[2], alpha: data[3]};
		};
		return true;
	})`)
	return p
}

func (p browserPage) waitForText(id, text string) {
	p.WaitFor(fmt.Sprintf(`document.getElementById(%q).innerText.includes(%q)`, id, text))
}

// pixel returns where in the window a point of the ground is.
func (p browserPage) pixel(x, y float64) browsertest.Point {
	return browsertest.Eval[browsertest.Point](p.Tab, fmt.Sprintf(`(({left, top}) =>
		({X: left + map.camera.screenX(%v), Y: top + map.camera.screenY(%v)}))(document.getElementById("map").getBoundingClientRect())`, x, y))
}

func (p browserPage) click(x, y float64) { p.Click(p.pixel(x, y)) }

func (p browserPage) wantNoErrors(t *testing.T) {
	t.Helper()
	if errors := p.Errors(); len(errors) > 0 {
		t.Errorf("errors in the page: %q", errors)
	}
}

func theMapDrawsPickingExplainsAndAReloadChangesThePicture(t *testing.T, browser *browsertest.Browser) {
	s := newSite(t, Config{Timeout: time.Minute})
	g := s.addGame("w")
	for _, where := range [][2]float64{{100, 0}, {-200, -200}, {200, 200}} {
		g.chests.Spawn(g.Server, chest{Pos: at(where[0], where[1]), Gold: 4321})
	}
	g.join(memory.DialConfig{Identity: "first"})
	file := filepath.Join(t.TempDir(), "game.yaml")
	save := func(cullDistance int) {
		check(t, os.WriteFile(file, fmt.Appendf(nil, "classes: {Chest: {cull_distance: %d}}", cullDistance), 0o600))
	}
	save(60)
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	watching.Go(func() { must(0, g.WatchPolicy(t.Context(), file)) })
	g.run(t)

	p := s.open(browser, s.Link(""))
	p.Click(p.Centre("#tools input"))                                       // hides the cells, whose lines cross the chest
	p.WaitFor(`colorAt(100, 0).red > 240 && colorAt(100, 0).alpha === 255`) // a chest
	p.WaitFor(`colorAt(0, 0).green > 200 && colorAt(0, 0).red < 120`)       // the player
	p.WaitFor(`colorAt(33, 77).alpha === 0`)

	p.click(0, 0)
	p.waitForText("connection", "first")
	p.WaitFor(`colorAt(100, 0).alpha < 128`) // it fades, as the connection lacks it
	p.click(100, 0)
	p.waitForText("actor", "Not relevant")
	p.waitForText("actor", "100 away, beyond its cull distance of 60")
	p.waitForText("actor", "4321")
	p.Move(p.pixel(-200, -200))
	p.waitForText("tip", "Chest 2048")

	save(120)
	p.waitForText("actor", "Relevant")
	p.waitForText("connection", "Chest")
	p.WaitFor(`colorAt(100, 0).alpha === 255`)

	from, before := p.pixel(50, 50), p.pixel(0, 0)
	p.Press(from)
	p.Move(browsertest.Point{X: from.X + 40, Y: from.Y})
	p.Release()
	p.WaitFor(fmt.Sprintf(`Math.abs(map.camera.screenX(0) + document.getElementById("map").getBoundingClientRect().left - %v) < 2`, before.X+40))
	scale := browsertest.Eval[float64](p.Tab, "map.camera.scale")
	p.Type("+")
	p.WaitFor(fmt.Sprintf("map.camera.scale < %v", scale))
	p.wantNoErrors(t)
}

func namesFromTheGameStayTextAndTheTokenIsAskedFor(t *testing.T, browser *browsertest.Browser) {
	const hostile = `"><img src=x onerror=alert(1)></script>&amp;#?/`
	s := newSite(t, Config{Token: testToken, Timeout: time.Minute})
	s.addBare("!first")
	g := s.addGame(hostile)
	check(t, g.Graph().SetNode(hostile, nodes.NewAlwaysRelevant(g.Graph())))
	check(t, g.Graph().SetClass(hostile, graph.Class{Route: []string{hostile}}))
	check(t, g.Graph().SetClass("__proto__", graph.Class{}))
	g.join(memory.DialConfig{Identity: hostile})
	g.run(t)

	p := s.open(browser, "")
	p.Focus("#token")
	p.Screenshot("login")
	p.Type(testToken + browsertest.Enter)
	p.waitForText("classes", "Chest")
	p.Focus("#worlds")
	p.Type(`"`)
	p.waitForText("connections", hostile)
	for _, selector := range []string{"#connections button", "#connection [data-held=Player]", "#connection .held button"} {
		p.Click(p.Centre(selector))
	}
	p.waitForText("actor", `<img src=x onerror=alert(1)>`)
	for _, panel := range []string{"classes", "nodes", "connection"} {
		p.waitForText(panel, hostile)
	}
	p.WaitFor(fmt.Sprintf(`document.getElementById("worlds").selectedOptions[0].text === %q`, hostile))
	if n := browsertest.Eval[int](p.Tab, `document.querySelectorAll("img, script").length`); n != 2 {
		t.Errorf("%d images and scripts, where the page has one of each", n)
	}
	for _, err := range p.Errors() {
		if !strings.Contains(err, "401") {
			t.Error(err)
		}
	}
}
