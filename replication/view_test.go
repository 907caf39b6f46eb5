package replication_test

import (
	"errors"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// watchView returns a list to which each change of the client's view is added.
func (c *client) watchView() *[]bool {
	changes := new([]bool)
	c.OnViewChange(func(complete bool) { *changes = append(*changes, complete) })
	return changes
}

func (w *world) spawnChests(n int, around spatial.Vec3) (all []replication.Actor[Chest]) {
	for range n {
		all = append(all, chests.Spawn(w.server, Chest{Pos: around, Label: "sixteen letters!"}))
	}
	return all
}

func TestTheViewIsCompleteAgainOnlyOnceAllOfTheNewOneHasArrived(t *testing.T) {
	type change func(*world, *client, replication.Actor[Player])
	for name, change := range map[string]change{
		"the pawn jumps": func(w *world, _ *client, pawn replication.Actor[Player]) {
			w.spawnChests(300, faraway)
			pawn.Edit().Pos = faraway
		},
		"it has another pawn": func(w *world, c *client, _ replication.Actor[Player]) {
			w.spawnChests(300, faraway)
			c.conn.Possess(players.Spawn(w.server, Player{Pos: faraway}))
		},
		"its scope changes": func(w *world, c *client, pawn replication.Actor[Player]) {
			for _, chest := range w.spawnChests(300, here) {
				must(w.t, chest.SetScope(7))
			}
			must(w.t, errors.Join(c.conn.SetScope(7), pawn.SetScope(7)))
		},
		"it loads a level": func(w *world, c *client, _ replication.Actor[Player]) {
			for _, chest := range w.spawnChests(300, here) {
				must(w.t, chest.SetLevel("cave"))
			}
			must(w.t, c.LoadLevel("cave"))
			want(w.t, "it is complete at once", c.ViewComplete(), false)
		},
		"the game says so": func(w *world, c *client, _ replication.Actor[Player]) {
			w.spawnChests(300, here)
			must(w.t, c.conn.RenewView())
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			client, pawn := w.join(here), players.Spawn(w.server, Player{})
			client.conn.Possess(pawn)
			must(t, errors.Join(client.conn.SetViewers(), client.conn.SetBandwidth(4000)))
			w.settle()
			client.setLink(badLink)
			changes, completions := client.watchView(), 0
			client.OnComplete(func() { completions++ })

			change(w, client, pawn)
			w.until("the view is complete again", func() bool { return len(*changes) == 2 })

			want(t, "the changes", *changes, []bool{false, true})
			want(t, "first views", completions, 0)
			for chest := range chests.All(w.server) {
				wantInSync(client, chest)
			}
			wantInSync(client, players.Pawn(client.conn))
		})
	}
}

func TestARenewedViewWaitsForThePawnsMoveAndForWhatLeaves(t *testing.T) {
	for _, withLeave := range []bool{false, true} {
		for lost := range 1 << 3 {
			w := newWorld(t, "version: 1\nnodes: {world: grid}\nclasses: {Player: {period_frames: 12}}")
			client, pawn, chest := w.join(here), players.Spawn(w.server, Player{}), chests.Spawn(w.server, Chest{})
			client.conn.Possess(pawn)
			w.settle()
			checked := false
			client.OnViewChange(func(complete bool) {
				if checked = complete; complete {
					wantInSync(client, pawn)
					want(t, "it has the chest", client.Stats().Replicas == 2, !withLeave)
				}
			})

			if withLeave {
				chest.Destroy()
			} else {
				pawn.Edit().Pos = near
			}
			must(t, client.conn.RenewView())
			for frame := range 3 {
				client.down.mode = []gateMode{pass, drop}[lost>>frame&1]
				w.step(1)
			}
			client.heal()
			w.until("the view is complete again", func() bool { return checked })
		}
	}
}

func TestWalkingLeavesTheViewComplete(t *testing.T) {
	w := newWorld(t, "")
	client := w.newClient(replication.ClientConfig{})
	changes := client.watchView()
	client.join(here)
	for x := range 100 {
		w.spawnChests(1, at(float64(10*x), 0))
		client.moveTo(at(float64(5*x), 0))
		w.step(1)
	}

	want(t, "the changes", *changes, []bool{true})
}

func TestALevelThatIsRefusedOrEmptyLeavesNoViewIncomplete(t *testing.T) {
	w := newWorld(t, "")
	w.server.AllowLevel(func(_ *replication.Conn, level string) bool { return level != "vault" })
	client := w.newClient(replication.ClientConfig{})
	client.OnLevelRefused(func(string) {})
	changes := client.watchView()
	must(t, client.LoadLevel("porch"))
	client.join(here)
	w.settle()

	for _, level := range []string{"vault", "hall"} {
		must(t, client.LoadLevel(level))
		w.settle()
	}

	want(t, "the changes", *changes, []bool{true, false, true, false, true})
}

func TestAViewerThatNeverStopsJumpingStillHasItsFirstView(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	for x := range second {
		w.spawnChests(1, at(float64(1000*x), 0))
		must(t, w.graph().SetViewers(client.conn.InGraph(), graph.Viewer{Position: at(float64(1000*x), 0)}))
		w.step(1)
	}
	want(t, "it has its first view, and a complete one", []bool{client.Complete(), client.ViewComplete()}, []bool{true, false})

	w.settle()
	want(t, "it is complete once it stops", client.ViewComplete(), true)
}
