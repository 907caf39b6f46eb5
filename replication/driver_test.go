package replication_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

func newBroadcastWorld(t *testing.T) *world {
	return newWorldWith(t, game, replication.ServerConfig{Driver: &Broadcast{}})
}

func TestTrivialDriverTakesThePlaceOfTheGraph(t *testing.T) {
	w := newBroadcastWorld(t)
	client := w.join(here)
	client.setLink(badLink)
	chest, door := chests.Spawn(w.server, Chest{Pos: faraway, Mesh: "crate"}), doors.Spawn(w.server, Door{})
	for range 100 {
		chest.Edit().Pos.X++
		w.step(1)
	}
	door.Destroy()
	client.heal()
	w.settle()

	wantInSync(client, chest)
	want(t, "replicas", client.Stats().Replicas, 1)
	want(t, "complete", client.Complete(), true)
	if err := chest.TearOff(); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v, want ErrUnsupported", err)
	}
	wantError(t, w.server.SetPolicy(nil), "custom Driver")
}

func TestPossessGivesOwnershipWithADriverThatHasNoOwners(t *testing.T) {
	w := newBroadcastWorld(t)
	owner, stranger := w.join(here), w.join(here)
	first, second := players.Spawn(w.server, Player{Diary: "one"}), players.Spawn(w.server, Player{Diary: "two"})
	owner.conn.Possess(first)
	w.settle()
	wantInSync(owner, first)
	want(t, "what a stranger reads", replicaOf(stranger, first).Get().Diary, "")

	owner.conn.Possess(second)
	w.settle()

	wantInSync(owner, second)
	want(t, "what it reads of the pawn before", replicaOf(owner, first).Get().Diary, "")
	want(t, "what it owns", slices.Collect(owner.conn.Owned()), []replication.AnyActor{second.AnyActor})
}

func TestFramesPassTwoToTheThirtyTwoWithNothingTakenAsOld(t *testing.T) {
	w := newBroadcastWorld(t)
	client := w.join(here)
	busy, idle := chests.Spawn(w.server, Chest{Pos: near}), bags.Spawn(w.server, Bag{Slots: []uint16{1, 2}})
	w.settle()

	w.server.SkipToFrame(1<<32 - 20)
	client.setLink(badLink)
	for range 200 {
		busy.Edit().Pos.X++
		w.step(1)
	}
	idle.Edit().Slots[1] = 3
	client.heal()
	w.settle()

	wantInSync(client, busy)
	wantInSync(client, idle)
	wantBetween(t, "the client's frame", client.Frame(), w.server.Frame()-second, w.server.Frame())
}

// A moveCounter wraps a graph.
type moveCounter struct {
	*graph.Graph
	batched int
}

func (m *moveCounter) MoveAll(moves []graph.Move) (int, error) {
	m.batched += len(moves)
	return m.Graph.MoveAll(moves)
}

// planCounter is a probe.
type planCounter struct{ plans int }

func (*planCounter) Begin(graph.Phase)     {}
func (p *planCounter) Planned(*graph.Plan) { p.plans++ }

func TestAWrappedGraphKeepsItsOptionalAbilities(t *testing.T) {
	g, err := graph.New(graph.Config{TickRate: 60})
	must(t, err)
	g.SetWorkers(1)
	grid, err := nodes.NewGrid(g, nodes.GridConfig{})
	must(t, errors.Join(err, g.SetNode("world", grid), g.SetClass("Door", graph.Class{Route: []string{"world"}})))
	driver, probe := &moveCounter{Graph: g}, new(planCounter)
	w := newWorldWith(t, game, replication.ServerConfig{Driver: driver})
	w.server.SetProbe(probe)
	var file bytes.Buffer
	recorder, err := replay.Record(w.server, &file, replay.Config{})
	must(t, err)
	client := w.join(here)
	door := doors.Spawn(w.server, Door{})
	must(t, errors.Join(client.conn.SetViewers(replication.Viewer{}), door.SetOwner(client.conn)))

	for range 10 {
		door.Edit().Pos.X++
		w.step(1)
	}

	wantInSync(client, door)
	want(t, "the server has the graph", w.server.Graph() == g, true)
	want(t, "the tick rate", client.TickRate(), 60)
	want(t, "what the client owns", slices.Collect(client.conn.Owned()), []replication.AnyActor{door.AnyActor})
	wantBetween(t, "moves in batches", driver.batched, 5, 10)
	wantBetween(t, "plans that the probe saw", probe.plans, 10, 100)
	must(t, recorder.Close())
	player, err := replay.NewPlayer(bytes.NewReader(file.Bytes()))
	must(t, err)
	viewer := w.newClient(replication.ClientConfig{})
	for range 20 {
		w.now = w.now.Add(frameTime)
		viewer.Receive(w.now, player)
	}
	want(t, "the replay's door", replicaOf(viewer, door).Get(), door.Get())
}

// A Dawdler is a Broadcast that puts off most updates, and says how long they have waited.
type Dawdler struct {
	Broadcast
	dice *rand.Rand
}

func (d *Dawdler) Step(send func(*graph.Plan)) {
	d.Broadcast.Step(func(p *graph.Plan) {
		var putOff []graph.Channel
		p.Updates = slices.DeleteFunc(p.Updates, func(u graph.Update) bool {
			if d.dice.IntN(4) == 0 {
				return false
			}
			putOff = append(putOff, u.Channel)
			return true
		})
		send(p)
		for _, channel := range putOff {
			p.Updates, p.Unsent = append(p.Updates, graph.Update{Channel: channel}), append(p.Unsent, channel)
		}
	})
}

func TestDriverThatPutsUpdatesOffGivesOnlyTrueStatesAndLeaksNothing(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	w := newWorldWith(t, game, replication.ServerConfig{Driver: &Dawdler{dice: dice}})
	owner, player := w.join(here), players.Spawn(w.server, Player{})
	owner.setLink(badLink)
	w.server.SkipToFrame(1<<32 - 300)
	allowed := map[Player]bool{{}: true}
	players.OnChange(owner.Client, func(r replication.Replica[Player], _ Player) {
		if !allowed[r.Get()] {
			t.Errorf("the client shows %+v, which it was never allowed", r.Get())
		}
	})
	for range 40 * second {
		switch dice.IntN(40) { // so that all is often acked
		case 0, 1, 2:
			player.Edit().Pos.X += float64(dice.IntN(9))
		case 3, 4:
			player.Edit().Health++
		case 5:
			if player.Owner() != nil {
				owner.conn.Possess(nil)
				player.Edit().Diary = "for nobody"
			} else {
				owner.conn.Possess(player)
				player.Edit().Diary = "for the owner"
			}
		}
		shown := player.Get()
		if player.Owner() == nil {
			shown.Diary = ""
		}
		allowed[shown] = true
		w.step(1)
	}

	wantBetween(t, "changes", owner.changes, 50, 40*second)
	want(t, "leaks", owner.down.count("for nobody"), 0)
}
