package inspect

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/checks/browsertest"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A tour is one page, taken through many checks, since opening a page costs more than most of them.
// In its game Alice is at the origin, Bob is far off, and Carol was saved and has yet to join.
type tour struct {
	browserPage
	t    *testing.T
	site site
	*game
	policyFile string
	bobsLink   *memory.Client

	hoard                             []replication.Actor[chest] // around Alice
	vault, cursed, gunner             replication.ID
	bobsSatchel, pouch, carolsSatchel replication.ID
}

const tourRules = `
nodes: {world: grid, mine: per_connection}
classes:
  Chest: {route: world, cull_distance: 60}
  Player: {route: world}
  Satchel: {route: mine}
`

func aNewUserIsNeverMisled(t *testing.T, browser *browsertest.Browser) {
	r := newTour(t, browser)
	for _, check := range []func(){
		r.theLinkCarriesItsTokenAndTheMapHasALegend,
		r.theKeyboardFindsAPlayerAndAFarChest,
		r.anothersSatchelIsExplainedByItsOwnerAndItsReferenceIsALink,
		r.vetoesRidersAndSubobjectsEachGiveTheirCause,
		r.aHeldListGoesOnToItsEnd,
		r.rowsKeepTheirIdentityUnderThePointerAndTheFocus,
		r.theExplanationIsInSightInANarrowWindow,
		r.starvationIsTracedToItsConnection,
		r.awayAndAbsentPlayersAreSaidToBeSo,
		r.aRefusedPolicyIsShownUntilItIsMended,
		r.aHungServerLosesItsGreenBadge,
		r.aRestartIsAnnouncedAndKeepsThePlayer,
		r.anotherWorldIsDenseAndCanBeSearched,
	} {
		check()
	}
	aboutWhatHasGone := regexp.MustCompile(`^status (404|409|410) from .*/api/`)
	for _, err := range r.Errors() {
		if !aboutWhatHasGone.MatchString(err) {
			t.Error(err)
		}
	}
}

func newTour(t *testing.T, browser *browsertest.Browser) *tour {
	s := newSite(t, Config{Token: testToken, Timeout: time.Minute})
	r := &tour{t: t, site: s, game: s.addGame("game"), policyFile: filepath.Join(t.TempDir(), "game.yaml")}
	r.restoreCarol()
	r.savePolicy(tourRules)
	r.join(memory.DialConfig{Identity: "alice"})
	r.bobsLink = r.join(memory.DialConfig{Identity: "bob"})
	r.populate()
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	server := r.Server
	watching.Go(func() { must(0, server.WatchPolicy(t.Context(), r.policyFile)) })
	r.run(t)

	crowd := s.addBare("swarm")
	for i := range 2 * maxDots {
		must(crowd.Spawn("Chest", at(float64(i%200), float64(i/200))))
	}
	must(crowd.Spawn("Chest", at(0, 400)))
	r.browserPage = s.open(browser, "#token="+testToken)
	return r
}

func (r *tour) restoreCarol() {
	before := newSite(r.t, Config{}).addGame("before")
	before.join(memory.DialConfig{Identity: "carol"})
	before.players.Pawn(before.conn("carol")).Edit().Pos = at(-90, 60)
	bag := before.satchels.Spawn(before.Server, satchel{})
	check(r.t, bag.SetOwner(before.conn("carol")))
	before.play(1)
	var save bytes.Buffer
	must(before.Save(&save, replication.SaveConfig{}))
	must(r.Restore(&save, replication.RestoreConfig{}))
	r.carolsSatchel = bag.ID()
}

func (r *tour) populate() {
	alice, bob := r.conn("alice"), r.conn("bob")
	r.players.Pawn(bob).Edit().Pos = at(600, 0)
	for i := range 60 {
		r.hoard = append(r.hoard, r.chests.Spawn(r.Server, chest{Pos: at(float64(i%10*6-27), float64(i/10*6+8))}))
	}
	vault := r.chests.Place(r.Server, replication.Placement{Name: "Old Vault"}, chest{Pos: at(900, 1200)})
	cursed := r.chests.Spawn(r.Server, chest{Pos: at(0, -80)})
	check(r.t, cursed.SetHidden(alice, true))
	bag := r.satchels.Spawn(r.Server, satchel{Best: vault.Ref()})
	check(r.t, bag.SetOwner(bob))
	check(r.t, bag.SetKey("bobs-things"))
	pouch := r.pouches.Attach(alice.Pawn(), satchel{Note: "for Bob's eyes"})
	check(r.t, pouch.ShowTo("", bob))
	r.vault, r.cursed, r.bobsSatchel, r.pouch = vault.ID(), cursed.ID(), bag.ID(), pouch.ID()
	r.gunner = r.players.SpawnOn(vault, pawn{}).ID()
}

func (r *tour) savePolicy(rules string) { check(r.t, os.WriteFile(r.policyFile, []byte(rules), 0o600)) }

// find searches by the keyboard alone, and takes the first result without waiting to see it.
func (r *tour) find(text any) {
	r.Type(fmt.Sprint("/", text, browsertest.Enter))
	r.WaitFor(`document.activeElement.matches(".pane")`)
}

func (r *tour) press(selector string) { r.Click(r.Centre(selector)) }

// pointAway lets the panes go on changing.
func (r *tour) pointAway() { r.Move(browsertest.Point{X: 5, Y: 5}) }

func (r *tour) text(selector string) string {
	return browsertest.Eval[string](r.Tab, fmt.Sprintf(`document.querySelector(%q).innerText`, selector))
}

func (r *tour) waitForAll(id string, texts ...string) {
	for _, text := range texts {
		r.waitForText(id, text)
	}
}

func (r *tour) wantWithout(selector string, unwanted ...string) {
	got := r.text(selector)
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			r.t.Errorf("%s says %q: %s", selector, text, got)
		}
	}
}

func (r *tour) theLinkCarriesItsTokenAndTheMapHasALegend() {
	r.waitForAll("classes", "cull 60", "no position")
	r.WaitFor(`!location.href.includes("token")`)
	r.press("#legend summary")
	r.waitForAll("legend", "Chest", "dormant", "closing", "starved", "cull circle", "period 2", "withheld")
	r.Screenshot("legend")
	r.press("#legend summary")
}

func (r *tour) theKeyboardFindsAPlayerAndAFarChest() {
	r.find("alice")
	r.waitForAll("connection", "alice", "60 open")
	r.find("old vault")
	r.waitForAll("actor", fmt.Sprint("Chest ", r.vault), "Not relevant to alice", "1500 away, beyond its cull distance of 60", "Bring a viewer within 60")
	r.WaitFor(fmt.Sprintf(`map.camera.x === 900 && map.camera.y === 1200 && location.hash.includes("actor=%d")`, r.vault))
	var handle graph.Actor
	r.edit(func() {
		vault, _ := r.Actor(r.vault)
		handle = vault.InGraph()
	})
	r.wantWithout("#actor", "route", handleText(handle))

	r.Type("/chest" + browsertest.PageDown)
	r.waitForText("found", "51 to 62 of 62")
	r.Screenshot("search")
	r.Type(browsertest.Down + browsertest.Enter)
	r.waitForAll("actor", fmt.Sprint("Chest ", r.hoard[51].ID()), "Relevant to alice")
}

func (r *tour) anothersSatchelIsExplainedByItsOwnerAndItsReferenceIsALink() {
	r.find("bobs-things")
	r.waitForAll("actor", fmt.Sprint("Satchel ", r.bobsSatchel), "It goes only to its owner, which is bob.")
	r.wantWithout("#actor .verdict", "away", "cull")
	r.Screenshot("satchel")
	r.press("#actor .state .link")
	r.waitForText("actor", "Old Vault")
	r.pointAway()
}

func (r *tour) vetoesRidersAndSubobjectsEachGiveTheirCause() {
	r.find(r.cursed)
	r.waitForAll("actor", "It is hidden from the connection.", "That alone is not enough, as it is 80 away")
	r.find(r.gunner)
	r.waitForText("actor", fmt.Sprintf("It rides on Chest %d, and Chest %[1]d is 1500 away", r.vault))
	r.find("pouch")
	r.waitForAll("actor", "Not relevant to alice", fmt.Sprintf("Pouch %d is shown only to bob.", r.pouch), "Held by 0", "for Bob's eyes", "withheld")
	r.press("#actor .facts .link") // what it is part of
	r.waitForAll("actor", "Relevant to alice", "shown to bob · withheld")
	r.pointAway()
	r.Screenshot("subobject")
}

func (r *tour) aHeldListGoesOnToItsEnd() {
	r.press("#connection [data-held=Chest]")
	r.press("#connection [data-key=next]")
	r.waitForAll("connection", "51 to 60 of 60", fmt.Sprint("Chest ", r.hoard[59].ID()))
}

func (r *tour) rowsKeepTheirIdentityUnderThePointerAndTheFocus() {
	row := func(i int) string { return fmt.Sprintf(`#connection [data-actor="%d"]`, r.hoard[i].ID()) }
	pointed, focused := row(55), row(57)
	wantPointed, wantFocused := r.hoard[55].ID(), r.hoard[57].ID()
	destroy := func(i int) {
		r.edit(r.hoard[i].Destroy)
		// Two whole answers have come since.
		browsertest.Eval[bool](r.Tab, `(performance.clearResourceTimings(), true)`)
		r.WaitFor(`performance.getEntriesByType("resource").filter(({name}) => name.includes("api/held")).length > 2`)
	}
	spot := r.Centre(pointed)
	r.Move(spot)
	destroy(0)
	r.WaitFor(`document.querySelector("#connection.paused")`)
	r.Click(spot)
	r.waitForText("actor", fmt.Sprint("Chest ", wantPointed))

	r.pointAway()
	r.Focus(focused)
	r.edit(r.hoard[1].Destroy)
	r.waitForText("connection", "of 58")
	r.Type(browsertest.Enter)
	r.waitForText("actor", fmt.Sprint("Chest ", wantFocused))
	r.edit(r.hoard[57].Destroy)
	r.waitForText("actor", fmt.Sprintf("Actor %d has been destroyed.", wantFocused))
	r.WaitFor(fmt.Sprintf(`document.activeElement.matches(%q)`, focused+".gone"))
}

func (r *tour) theExplanationIsInSightInANarrowWindow() {
	r.Resize(800, 600)
	r.find("alice")
	r.waitForText("connection", "57 open")
	r.press("#connection [data-held=Chest]")
	r.Centre("#traffic") // scrolls to the foot of the page
	r.find(r.cursed)
	r.waitForText("actor", "It is hidden")
	r.WaitFor(`[".verdict strong", ".verdict .cause", ".verdict .remedy"].every((part) => {
		const element = document.querySelector("#actor " + part), {left, top, right, bottom} = element.getBoundingClientRect();
		return [[left + 2, top + 2], [right - 2, bottom - 2]].every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
	}) && document.documentElement.scrollWidth <= innerWidth`)
	r.Screenshot("narrow")
	r.Resize(1440, 900)
}

func (r *tour) starvationIsTracedToItsConnection() {
	r.edit(func() {
		must(0, r.conn("alice").SetBandwidth(300))
		r.tick = func() {
			for c := range r.chests.All(r.Server) {
				c.Edit().Gold++
			}
		}
	})
	r.press("#figures .link.bad")
	r.waitForAll("connections", "alice", "starved")
	r.wantWithout("#connections", "bob")
	r.press("#connections button.row")
	r.waitForAll("connection", "updates did not fit", "Its bandwidth is 300 B/s.")
	r.press(`#connection [data-held=""]`)
	r.press("#connection .held button.row")
	r.waitForText("actor", "Its update waits for the budget of bytes")
	r.pointAway()
	r.Screenshot("starved")
	r.edit(func() { r.tick = func() {} })
}

func (r *tour) awayAndAbsentPlayersAreSaidToBeSo() {
	r.edit(r.bobsLink.Break)
	r.find("bob")
	r.waitForText("connection", "Its link has dropped.")
	r.find(r.bobsSatchel)
	r.waitForAll("actor", "Relevant to bob", "The client is away")
	r.find(r.carolsSatchel)
	r.waitForAll("actor", "only to its owner, which is carol.", "carol (absent)")
	r.press("#actor .cause .link")
	r.waitForText("connection", "This player of a save has yet to join.")
	r.waitForText("actor", "kept for a client that has yet to join")
	r.pointAway()
	r.Screenshot("absent")
}

func (r *tour) aRefusedPolicyIsShownUntilItIsMended() {
	r.edit(func() { r.OnFault(func(error) {}) })
	r.savePolicy(strings.Replace(tourRules, "cull_distance", "cull_distanse", 1))
	r.waitForAll("refusal", "The new policy was refused", `game.yaml:4:25`, `did you mean "cull_distance"?`)
	r.Screenshot("refusal")
	r.savePolicy(tourRules)
	r.WaitFor(`document.getElementById("refusal").hidden`)
}

func (r *tour) aHungServerLosesItsGreenBadge() {
	const green, red = `document.getElementById("status").className === ""`, `document.querySelector(".stale #status.failing")`
	during := func(hang *sync.RWMutex, badge string) {
		defer hang.Unlock()
		r.waitForText("status", badge)
		r.WaitFor(red)
		r.Screenshot("hung")
	}
	r.WaitFor(green)
	r.silence.Lock()
	during(r.silence, "No answer for")
	r.WaitFor(green)

	var frame sync.RWMutex
	frame.Lock()
	r.Do(frame.RLock)
	during(&frame, "Hung: no frame for")
	r.WaitFor(green)
}

func (r *tour) aRestartIsAnnouncedAndKeepsThePlayer() {
	r.find("alice")
	r.waitForText("connection", "Address")
	r.site.Remove("game")
	r.waitForText("status", `there is no world "game"`)

	// Others get the handle that Alice had.
	again := newSite(r.t, Config{}).addGame("game")
	again.join(memory.DialConfig{Identity: "mallory"})
	again.join(memory.DialConfig{Identity: "trudy"})
	check(r.t, r.site.AddServer("game", again.Server))
	again.run(r.t)
	r.waitForAll("notice", "The world has restarted.", fmt.Sprintf("Actor %d is no longer picked", r.carolsSatchel))
	r.waitForAll("connection", "alice", "This player is not connected")
	r.Screenshot("restart")
	again.edit(func() { again.dial(memory.DialConfig{Identity: "alice"}) })
	r.waitForAll("connection", "Address", "alice")
}

func (r *tour) anotherWorldIsDenseAndCanBeSearched() {
	r.Focus("#worlds")
	r.Type("s")
	r.waitForText("caption", "32,001 actors, shown as density")
	r.WaitFor(`map.picture.density && colorAt(100, 50).alpha > 0 && colorAt(100, 350).alpha === 0`)
	r.WaitFor(`!document.getElementById("roster").hidden && !location.hash.includes("alice")`)
	r.waitForText("status", "No frame yet")
	r.Screenshot("dense")
	r.Focus("#map")
	r.find("16100.1")
	r.waitForText("actor", "100.00, 80.00")
	r.WaitFor(`!map.picture.density && map.camera.x === 100`)
}
