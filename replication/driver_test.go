package replication_test

import (
	"bytes"
	"errors"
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
