package replication_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestTimeLimitSpreadsPacketsOverFramesAndLosesNothing(t *testing.T) {
	w := newWorld(t, "connection: {bandwidth: unlimited}")
	var spent time.Time
	client := w.newClient(replication.ClientConfig{TimeLimit: 100 * time.Millisecond, Now: func() time.Time { return spent }}).join(here)
	chests.OnEnter(client.Client, func(replication.Replica[Chest]) { spent = spent.Add(time.Millisecond) })
	for range 3000 {
		chests.Spawn(w.server, Chest{Pos: near})
	}

	w.step(1)
	wantBetween(t, "replicas after one frame", client.Stats().Replicas, 100, 300)
	wantBetween(t, "queued packets", client.Stats().Queued, 10, 50)

	w.until("all have entered", func() bool { return client.Stats().Replicas == 3000 })
	w.settle()
	want(t, "enters", len(client.events), 3000)
}

// deferChests has a client defer every chest, and returns those that wait.
func deferChests(c *client) *[]replication.Replica[Chest] {
	var waiting []replication.Replica[Chest]
	chests.DeferEnter(c.Client, func(r replication.Replica[Chest]) bool {
		waiting = append(waiting, r)
		return true
	})
	return &waiting
}

func TestDeferredActorsStateAndReliableCallsWaitWhileOthersGoOn(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	waiting := deferChests(client)
	chest := chests.Spawn(w.server, Chest{})
	lamps.Attach(chest, Lamp{})
	doors.Spawn(w.server, Door{})
	w.settle()
	chest.Edit().Gold = 4
	must(t, errors.Join(rings.ToAll(chest, Note{}), sparks.ToAll(chest, Note{}), news.ToAll(w.server, Note{})))
	w.settle()
	client.wantEvents("enter Door", "call News")

	(*waiting)[0].Resume()
	w.step(1)

	client.wantEvents("enter Chest", "enter Lamp", "call Ring")
	wantInSync(client, chest)
}

func TestDeferredActorThatEndsIsSeenOnlyIfSomethingIsOwed(t *testing.T) {
	for name, test := range map[string]struct {
		last func(replication.Actor[Chest]) error
		want []string
	}{
		"nothing": {func(replication.Actor[Chest]) error { return nil }, nil},
		"a call": {
			func(c replication.Actor[Chest]) error { return rings.ToAll(c, Note{}) },
			[]string{"enter Chest", "call Ring", "leave Chest: destroyed"},
		},
		"a torn-off copy": {replication.Actor[Chest].TearOff, []string{"enter Chest", "leave Chest: torn off"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			client := w.join(here)
			waiting, chest := deferChests(client), chests.Spawn(w.server, Chest{})
			w.settle()
			must(t, test.last(chest))
			chest.Destroy()
			w.settle()

			(*waiting)[0].Resume()
			w.step(1)

			client.wantEvents(test.want...)
		})
	}
}

func TestCallsHeldForADeferredActorAreBounded(t *testing.T) {
	type bulky struct {
		Memory [1 << 20]byte `rep:"-"`
	}
	schema := replication.NewSchema("bulky")
	class := replication.NewClass[Sensor](schema, "Sensor")
	dumps := replication.NewActorCall[bulky](class, "Dump", replication.Reliable)
	w := newWorldWith(t, schema, replication.ServerConfig{})
	client := w.join(here)
	class.DeferEnter(client.Client, func(replication.Replica[Sensor]) bool { return true })
	sensor := class.Spawn(w.server, Sensor{})

	for range 16 {
		must(t, client.Err())
		must(t, dumps.ToAll(sensor, bulky{}))
		w.step(1)
	}

	client.wantEnded(netcore.Overflow, "Dump", "Sensor")
}

func TestClientFollowsTheServersClockSmoothly(t *testing.T) {
	w := newWorld(t, "")
	w.step(1000)
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	client.setLink(netcore.Conditions{Latency: 100 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05})
	for frame := range 10 * second {
		before := client.Time()
		chest.Edit().Gold++
		w.step(1)
		if frame > 5*second {
			wantBetween(t, "the clock's step", client.Time()-before, frameTime/2, 3*frameTime/2)
			wantBetween(t, "its error", client.Time()-w.server.Time(), -2*frameTime, 2*frameTime)
			wantBetween(t, "frames behind", w.server.Frame()-client.Frame(), 3, 9)
		}
	}
}

func TestFirstViewIsCompleteOnlyOnceAllOfItHasArrived(t *testing.T) {
	w := newWorld(t, "")
	for i := range 1000 {
		chests.Spawn(w.server, Chest{Pos: near, Mesh: fmt.Sprint(i % 10)})
	}
	bags.Spawn(w.server, Bag{Blob: make([]byte, 50_000)})
	client := w.newClient(replication.ClientConfig{})
	var log []string
	client.OnConnect(func() { log = append(log, "connect") })
	client.OnComplete(func() { log = append(log, fmt.Sprint("complete with ", client.Stats().Replicas)) })
	client.OnDisconnect(func(err error) { log = append(log, fmt.Sprint(err, " with ", client.Stats().Replicas)) })
	client.join(here).setLink(badLink)
	w.step(40 * second)
	client.Close()

	want(t, "callbacks", log, []string{"connect", "complete with 1001", fmt.Sprint(netcore.Reason{Code: netcore.Left}, " with 0")})
}

func joinSmoothly(w *world) *client {
	return w.newClient(replication.ClientConfig{InterpolationDelay: 9 * frameTime}).join(here)
}

func TestSmoothMovesEvenlyBetweenUpdatesAndTurnsTheShortWay(t *testing.T) {
	w := newWorld(t, "classes: {Player: {period_frames: 3}}")
	client, player := joinSmoothly(w), players.Spawn(w.server, Player{})
	var before Player
	for frame := range 100 {
		player.Edit().Pos.X++
		player.Edit().Yaw += 22.5
		w.step(1)
		shown := replicaOf(client, player).Smooth()
		if frame > 20 {
			wantBetween(t, "the move", shown.Pos.X-before.Pos.X, 0.95, 1.05)
			wantBetween(t, "the turn", math.Remainder(shown.Yaw-before.Yaw, 360), 21, 24)
			wantBetween(t, "the delay in frames", player.Get().Pos.X-shown.Pos.X, 8.5, 9.5)
		}
		before = shown
	}
}

// shownAt returns the places at which a client shows a chest in the next second.
func shownAt(c *client, chest replication.Actor[Chest]) (xs []float64) {
	for range second {
		c.world.step(1)
		xs = append(xs, replicaOf(c, chest).Smooth().Pos.X)
	}
	return slices.Compact(xs)
}

func TestSmoothJumpsAtATeleportEvenIfItsPacketIsLost(t *testing.T) {
	w := newWorld(t, "")
	client, chest := joinSmoothly(w), chests.Spawn(w.server, Chest{})
	w.settle()

	client.down.mode = drop
	chest.Edit().Pos.X = 100
	must(t, chest.Teleport())
	w.step(1)
	client.heal()
	want(t, "places", shownAt(client, chest), []float64{0, 100})
}

func TestSmoothJumpsWhenAKeptActorReturns(t *testing.T) {
	w := newWorld(t, "classes: {Chest: {on_leave: keep}}")
	client, chest := joinSmoothly(w), chests.Spawn(w.server, Chest{})
	w.settle()
	chest.Edit().Pos = faraway
	w.settle()

	chest.Edit().Pos.X = 100

	want(t, "places", shownAt(client, chest), []float64{100})
}

func TestEventsCarryWhatCallbacksWouldGet(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Gold: 2})
	w.settle()
	replicaOf(client, chest).SetData("model")

	must(t, rings.ToAll(chest, Note{N: 7}))
	w.step(1)

	events := slices.Collect(client.Events())
	want(t, "events", len(events), 1)
	e := events[0]
	want(t, "the event", []any{e.Call, e.Args, e.Replica.State(), e.Replica.Data()}, []any{"Ring", &Note{N: 7}, &Chest{Gold: 2}, "model"})
	_, isChest := chests.ReplicaOf(e.Replica)
	_, isDoor := doors.ReplicaOf(e.Replica)
	want(t, "it is a chest, and a door", []bool{isChest, isDoor}, []bool{true, false})
}

func TestCallbackMayCloseItsClient(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	chests.OnEnter(client.Client, func(replication.Replica[Chest]) { client.Close() })
	chests.Spawn(w.server, Chest{})
	w.settle()

	client.wantEvents("enter Chest", "leave Chest: disconnected")
	client.wantEnded(netcore.Left)
}

func TestClientWithTimeForOnePacketAFrameDoesNotSpendItOnStaleOnes(t *testing.T) {
	w := newWorld(t, "connection: {bandwidth: unlimited, packet_size: 256}")
	var spent time.Time
	client := w.newClient(replication.ClientConfig{TimeLimit: time.Millisecond, Now: func() time.Time {
		spent = spent.Add(time.Millisecond)
		return spent
	}}).join(here)
	for range 500 {
		chests.Spawn(w.server, Chest{Pos: near})
	}
	for range 15 * second { // longer than the time-out
		for chest := range chests.All(w.server) {
			chest.Edit().Gold++
		}
		w.step(1)
		must(t, client.Err())
	}
	w.until("all have entered", func() bool { return client.Stats().Replicas == 500 })
}
