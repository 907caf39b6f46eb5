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

	"github.com/chromedp/chromedp"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/browsertest"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/nodes"
)

// A page is the inspector in a browser, mounted below a prefix.
type page struct{ *browsertest.Tab }

func (s site) open(fragment string) page {
	server := httptest.NewServer(http.StripPrefix("/debug", s))
	s.t.Cleanup(server.Close)
	p := page{browsertest.Open(s.t)}
	p.Do(chromedp.Navigate(server.URL + "/debug" + fragment))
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

func (p page) waitForText(id, text string) {
	p.WaitFor(fmt.Sprintf(`document.getElementById(%q).innerText.includes(%q)`, id, text))
}

// pixel returns where in the window a point of the ground is.
func (p page) pixel(x, y float64) [2]float64 {
	return browsertest.Eval[[2]float64](p.Tab, fmt.Sprintf(`(({left, top}) =>
		[left + map.camera.screenX(%v), top + map.camera.screenY(%v)])(document.getElementById("map").getBoundingClientRect())`, x, y))
}

func (p page) click(x, y float64) {
	at := p.pixel(x, y)
	p.Do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p page) wantNoErrors(t *testing.T) {
	t.Helper()
	if errors := p.Errors(); len(errors) > 0 {
		t.Errorf("errors in the page: %q", errors)
	}
}

func TestTheMapDrawsPickingExplainsAndAReloadChangesThePicture(t *testing.T) {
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

	p := s.open(s.Link(""))
	p.WaitFor(`colorAt(100, 0).red > 240 && colorAt(100, 0).alpha === 255`) // a chest
	p.WaitFor(`colorAt(0, 0).green > 200 && colorAt(0, 0).red < 120`)       // the player
	p.WaitFor(`colorAt(33, 77).alpha === 0`)

	p.click(0, 0)
	p.waitForText("connection", "first")
	p.WaitFor(`colorAt(100, 0).alpha < 128`) // it fades, as the connection lacks it
	p.click(100, 0)
	p.waitForText("actor", "Not relevant")
	p.waitForText("actor", "100 away, against a cull distance of 60")
	p.waitForText("actor", "4321")

	save(120)
	p.waitForText("actor", "Relevant")
	p.waitForText("connection", "Chest")
	p.WaitFor(`colorAt(100, 0).alpha === 255`)

	from, before := p.pixel(50, 50), p.pixel(0, 0)
	p.Do(chromedp.DragAndDropXY(from[0], from[1], from[0]+40, from[1]))
	p.WaitFor(fmt.Sprintf(`Math.abs(map.camera.screenX(0) + document.getElementById("map").getBoundingClientRect().left - %v) < 2`, before[0]+40))
	scale := browsertest.Eval[float64](p.Tab, "map.camera.scale")
	p.Do(chromedp.KeyEvent("+"))
	p.WaitFor(fmt.Sprintf("map.camera.scale < %v", scale))
	p.wantNoErrors(t)
}

func TestNamesFromTheGameStayTextAndTheTokenIsAskedFor(t *testing.T) {
	const hostile = `"><img src=x onerror=alert(1)></script>&amp;#?/`
	s := newSite(t, Config{Token: testToken, Timeout: time.Minute})
	s.addBare("!first")
	g := s.addGame(hostile)
	check(t, g.Graph().SetNode(hostile, nodes.NewAlwaysRelevant(g.Graph())))
	check(t, g.Graph().SetClass(hostile, graph.Class{Route: []string{hostile}}))
	check(t, g.Graph().SetClass("__proto__", graph.Class{}))
	g.join(memory.DialConfig{Identity: hostile})
	g.run(t)

	p := s.open("")
	p.Do(chromedp.SendKeys(chromedp.CSS("#token"), testToken+"\r"))
	p.waitForText("classes", "Chest")
	p.Do(chromedp.SendKeys(chromedp.CSS("#worlds"), `"`))
	p.waitForText("connections", hostile)
	p.Do(chromedp.Click(chromedp.CSS("#connections button")), chromedp.Click(chromedp.CSS("#connection summary")))
	p.Do(chromedp.Click(chromedp.CSS("#connection details button")))
	p.waitForText("actor", `<img src=x onerror=alert(1)>`)
	for _, panel := range []string{"worlds", "classes", "nodes", "connection"} {
		p.waitForText(panel, hostile)
	}
	if n := browsertest.Eval[int](p.Tab, `document.querySelectorAll("img, script").length`); n != 2 {
		t.Errorf("%d images and scripts, where the page has one of each", n)
	}
	for _, err := range p.Errors() {
		if !strings.Contains(err, "401") {
			t.Error(err)
		}
	}
}

func TestACrowdIsDrawnAsADensityAndALinkCarriesItsToken(t *testing.T) {
	s := newSite(t, Config{Token: testToken, Timeout: time.Minute})
	w := s.addBare("w")
	for i := range 2 * maxDots {
		must(w.Spawn("Chest", at(float64(i%200), float64(i/200))))
	}
	must(w.Spawn("Chest", at(0, 400)))

	p := s.open("#token=" + testToken)
	p.waitForText("caption", "32,001 actors")
	p.WaitFor(`map.picture.density && colorAt(100, 50).alpha > 0 && colorAt(100, 350).alpha === 0`)
	p.WaitFor(`!location.href.includes("token")`)
	p.wantNoErrors(t)
}
