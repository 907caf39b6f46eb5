package replication_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const dormantChests = "classes: {Chest: {dormancy: initial}}"

func TestClientGetsNoBytesAboutAnActorItNeverSaw(t *testing.T) {
	packets := func(play func(*world)) [][]byte {
		w := newWorld(t, "")
		client := w.join(here)
		chests.Spawn(w.server, Chest{Pos: near})
		play(w)
		w.settle()
		return client.down.all
	}
	quiet := packets(func(w *world) { w.step(20) })
	busy := packets(func(w *world) {
		chest := chests.Spawn(w.server, Chest{Pos: faraway, Mesh: "vault"})
		w.step(10)
		chest.Edit().Gold++
		must(t, rings.ToAll(chest, Note{}))
		w.step(10)
		chest.Destroy()
	})
	want(t, "packets", busy, quiet)
}

func TestDestroyedDormantActorLeavesNoGhost(t *testing.T) {
	for _, test := range []struct {
		onLeave string
		viewer  spatial.Vec3
		want    []string
	}{
		{"remove", here, []string{"enter Chest", "leave Chest: destroyed"}},
		{"remove", faraway, []string{"enter Chest", "leave Chest: relevancy"}},
		{"keep", here, []string{"enter Chest", "leave Chest: destroyed"}},
		{"keep", faraway, []string{"enter Chest", "stale Chest", "leave Chest: destroyed"}},
	} {
		w := newWorld(t, "classes: {Chest: {dormancy: initial, on_leave: "+test.onLeave+"}}")
		client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
		w.settle()
		client.moveTo(test.viewer)
		w.settle()

		client.down.mode = drop
		chest.Destroy()
		w.step(2)
		client.heal()
		w.settle()

		client.wantEvents(test.want...)
	}
}

func TestKeptActorIsStaleUntilItReturnsWithWhatItMissed(t *testing.T) {
	w := newWorld(t, "classes: {Chest: {on_leave: keep}}")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	stales := 0
	chests.OnStale(client.Client, func(replication.Replica[Chest]) { stales++ })
	w.settle()

	client.moveTo(faraway)
	w.settle()
	chest.Edit().Gold = 1
	w.settle()
	want(t, "stale", replicaOf(client, chest).Stale(), true)
	want(t, "gold", replicaOf(client, chest).Get().Gold, 0)

	client.moveTo(here)
	w.settle()
	want(t, "stale", replicaOf(client, chest).Stale(), false)
	wantInSync(client, chest)
	client.wantEvents("enter Chest", "stale Chest")
	want(t, "calls of OnStale", stales, 1)
}

func TestEditsAroundFallingAsleepSurviveLostPacketsAndAcks(t *testing.T) {
	const frames = 4
	for faults := range 1 << (2 * frames) {
		w := newWorld(t, "")
		client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
		w.step(3)
		for frame := range frames {
			client.down.mode = []gateMode{pass, drop}[faults>>(2*frame)&1]
			client.up.mode = []gateMode{pass, []gateMode{drop, hold}[frame%2]}[faults>>(2*frame+1)&1]
			chest.Edit().Gold++
			if frame == 1 {
				must(t, w.graph().SetDormancy(chest.InGraph(), graph.Dormant))
			}
			w.step(1)
		}
		client.heal()
		client.up.release()
		w.step(second)

		wantInSync(client, chest)
		client.wantEvents("enter Chest")
	}
}

func TestLateJoinerGetsAnInitiallyDormantActorsPresentState(t *testing.T) {
	w := newWorld(t, dormantChests)
	chest := chests.Spawn(w.server, Chest{Pos: near})
	w.step(5)
	chest.Edit().Gold = 3
	w.step(5)
	client := w.join(here)
	w.settle()

	wantInSync(client, chest)
}

func TestEditOfADormantActorWaitsForAFlushWithoutAutoFlush(t *testing.T) {
	w := newWorld(t, "classes: {Chest: {dormancy: initial, auto_flush: false}}")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	w.settle()

	chest.Edit().Gold = 3
	w.settle()
	want(t, "gold before the flush", replicaOf(client, chest).Get().Gold, 0)

	must(t, w.graph().Flush(chest.InGraph()))
	w.step(1)
	wantInSync(client, chest)
}

func TestBadPositionIsReportedOnceAndTheLastGoodOneKept(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1), 1e12} {
		w := newWorld(t, "")
		client := w.join(here)
		broken, other := chests.Spawn(w.server, Chest{Pos: near}), chests.Spawn(w.server, Chest{Pos: near})
		w.settle()

		for range 10 {
			broken.Edit().Pos.Y = bad
			broken.Edit().Gold++
			other.Edit().Pos.Y++
			w.step(1)
		}

		_ = w.wantFault("Chest", "Pos")
		want(t, "the broken chest", replicaOf(client, broken).Get(), Chest{Pos: near, Gold: 10})
		wantInSync(client, other)
	}
}

func TestBusyCrowdOnAThinLinkKeepsItsBudgetAndStarvesNobody(t *testing.T) {
	const bandwidth, seconds = 5000, 12
	w := newWorld(t, "connection: {bandwidth: 5kB/s}")
	for i := range 2000 {
		chests.Spawn(w.server, Chest{Pos: at(float64(i%50), float64(i/50))})
	}
	client := w.join(here)
	w.until("all have entered", client.Complete)
	updated := map[replication.ID]int{}
	chests.OnChange(client.Client, func(r replication.Replica[Chest], _ Chest) { updated[r.ID()]++ })

	client.down.all = nil
	for range seconds * second {
		for chest := range chests.All(w.server) {
			chest.Edit().Gold++
		}
		w.step(1)
	}

	wantBetween(t, "bytes", client.down.bytes(), bandwidth*(seconds-1), bandwidth*seconds+bandwidth/5)
	want(t, "actors updated", len(updated), 2000)
	wantBetween(t, "the fewest updates of an actor", slices.Min(slices.Collect(maps.Values(updated))), 3, seconds)
}

func TestATenthOfAHertzIsThreeHundredFramesOnTheWire(t *testing.T) {
	w := newWorld(t, "classes: {Chest: {frequency: 0.1}}")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	w.settle()
	var frames []uint64
	chests.OnChange(client.Client, func(replication.Replica[Chest], Chest) { frames = append(frames, client.Frame()) })

	for range 900 {
		chest.Edit().Gold++
		w.step(1)
	}

	want(t, "updates", len(frames), 3)
	want(t, "frames between them", []uint64{frames[1] - frames[0], frames[2] - frames[1]}, []uint64{300, 300})
}

func TestNewPolicyTakesHoldWithoutABlink(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	chests.Spawn(w.server, Chest{Pos: near})
	doors.Spawn(w.server, Door{Pos: at(100, 0)})
	w.settle()
	client.wantEvents("enter Chest", "enter Door")

	wantError(t, w.server.SetPolicy(parsePolicy(t, "classes: {Chets: {cull_distance: 1}}")), "Chets", "Chest")
	before := w.server.Time()
	must(t, w.server.SetPolicy(parsePolicy(t, "{tick_rate: 60, defaults: {cull_distance: 50}, nodes: {w: tree}}")))
	want(t, "the time", w.server.Time(), before)
	w.settle()

	client.wantEvents("leave Door: relevancy")
	want(t, "the client's tick rate", client.TickRate(), 60)
}

func TestLevelsActorsComeAndGoWithTheLevel(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	must(t, w.graph().SetLevel(chest.InGraph(), "cave"))
	w.settle()
	client.wantEvents()

	must(t, client.LoadLevel("cave"))
	w.settle()
	client.UnloadLevel("cave")
	w.settle()

	client.wantEvents("enter Chest", "leave Chest: level unloaded")
	wantError(t, client.LoadLevel(""), "names of 1 to")
}

func TestPawnIsTheViewerOfAConnectionThatHasNoOther(t *testing.T) {
	w := newWorld(t, "")
	w.server.OnJoin(func(c *replication.Conn) { c.Possess(players.Spawn(w.server, Player{Pos: faraway})) })
	chests.Spawn(w.server, Chest{Pos: faraway})
	doors.Spawn(w.server, Door{Pos: here})
	client := w.newClient(replication.ClientConfig{})
	client.dial()
	w.settle()

	slices.Sort(client.events)
	client.wantEvents("enter Chest", "enter Player")
}

func TestDependentNeverEntersBeforeItsParentUnderLoss(t *testing.T) {
	for lost := range 1 << 4 {
		w := newWorld(t, "classes: {Pet: {route: []}}")
		client := w.join(here)
		pet, chest := pets.Spawn(w.server, Pet{}), chests.Spawn(w.server, Chest{Mesh: "one that needs a snapshot"})
		must(t, w.graph().SetDependent(pet.InGraph(), chest.InGraph(), true))
		for frame := range 4 {
			client.down.mode = []gateMode{pass, drop}[lost>>frame&1]
			w.step(1)
		}
		client.heal()
		w.settle()

		client.wantEvents("enter Chest", "enter Pet")
	}
}

func TestDependentThatIsTornOffAtOnceEntersAfterItsParent(t *testing.T) {
	for lost := range 1 << 4 {
		w := newWorld(t, "classes: {Pet: {route: []}}")
		client := w.join(here)
		w.settle()
		pet, chest := pets.Spawn(w.server, Pet{}), chests.Spawn(w.server, Chest{})
		must(t, pet.SetDependent(chest, true))
		must(t, pet.TearOff())
		for frame := range 4 {
			client.down.mode = []gateMode{pass, drop}[lost>>frame&1]
			w.step(1)
		}
		client.heal()
		w.settle()

		client.wantEvents("enter Chest", "enter Pet", "leave Pet: torn off")
	}
}

func TestLongChainOfDependentsEntersInOrderUnderLoss(t *testing.T) {
	w := newWorld(t, "classes: {Pet: {route: []}}")
	client := w.join(here)
	parent := chests.Spawn(w.server, Chest{}).InGraph()
	chain := make([]replication.Actor[Pet], 1000)
	for i := range chain {
		chain[i] = pets.Spawn(w.server, Pet{})
		must(t, w.graph().SetDependent(chain[i].InGraph(), parent, true))
		parent = chain[i].InGraph()
	}
	for frame := 0; frame < 600 && !client.holds(chain[len(chain)-1]); frame++ {
		client.down.mode = []gateMode{pass, drop, pass}[frame%3]
		w.step(1)
		for i := 1; i < len(chain); i++ {
			if client.holds(chain[i]) && !client.holds(chain[i-1]) {
				t.Fatalf("frame %d: pet %d has entered before its parent", frame, i)
			}
		}
	}
	want(t, "the last pet has entered", client.holds(chain[len(chain)-1]), true)
}
