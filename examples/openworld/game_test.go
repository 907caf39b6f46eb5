package main

import (
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
	"github.com/repgraph/repgraph/spatial"
)

type world struct {
	*replicationtest.Harness
	t *testing.T
}

func newWorld(t *testing.T) *world {
	g, err := newGame(new(sync.Map))
	if err != nil {
		t.Fatal(err)
	}
	g.populate()
	return &world{replicationtest.New(t, g.server, g.tick), t}
}

// join adds a player who streams levels, and does nothing else unless told to.
func (w *world) join(name string) *replication.Client {
	b, err := newBot()
	if err != nil {
		w.t.Fatal(err)
	}
	w.Join(b.client, b.stream, memory.DialConfig{Identity: name})
	w.Run(time.Second)
	return b.client
}

func (w *world) walk(client *replication.Client, x float64) {
	check(walks.Send(client, walk{Goal: spatial.Vec3{X: x}}))
	w.Run(10 * time.Second)
}

// lootAll asks for every chest that the client has, in reach or not.
func (w *world) lootAll(client *replication.Client) {
	for box := range chests.Replicas(client) {
		check(loots.Send(client, loot{Chest: box.Ref()}))
	}
	w.Run(time.Second)
}

// wantChests takes whether each is open, by its x.
func (w *world) wantChests(client *replication.Client, want map[float64]bool) {
	w.t.Helper()
	got := map[float64]bool{}
	for box := range chests.Replicas(client) {
		got[box.Get().Pos.X] = box.Get().Open
	}
	if !maps.Equal(got, want) {
		w.t.Fatalf("the client has the chests %v, want %v", got, want)
	}
}

func gold(client *replication.Client) int {
	n, _ := bags.OwnedReplica(client).Get().Items.Get("gold")
	return n
}

func count[T any](class *replication.Class[T], client *replication.Client) int {
	return len(slices.Collect(class.Replicas(client)))
}

func TestALevelsChestsComeAndGoWithItAndRememberTheirState(t *testing.T) {
	w := newWorld(t)
	client := w.join("walker")
	w.walk(client, 10) // the cave's mouth is in range, but its level is not loaded
	w.lootAll(client)
	w.wantChests(client, map[float64]bool{10: true, 20: false})

	w.walk(client, 72) // now the same holds for the well
	w.wantChests(client, map[float64]bool{65: false, 100: false})

	w.walk(client, 0)
	w.wantChests(client, map[float64]bool{10: true, 20: false})
}

func TestABagIsItsOwnersAloneAndOutlivesAConnection(t *testing.T) {
	w := newWorld(t)
	rich, poor := w.join("rich"), w.join("poor")
	w.walk(rich, 10)
	w.lootAll(rich)
	if gold(rich) != 10 || gold(poor) != 0 || count(bags, poor) != 1 {
		t.Fatalf("one has %d gold; the other has %d, and sees %d bags", gold(rich), gold(poor), count(bags, poor))
	}

	rich.Close()
	w.Until("the leaver's pet has gone", func() bool { return count(pets, poor) == 1 })
	if got := gold(w.join("rich")); got != 10 {
		t.Errorf("came back to %d gold, want 10", got)
	}
}

func TestAPetIsSeenWithItsHeroWhereverItSits(t *testing.T) {
	w := newWorld(t)
	owner, other := w.join("owner"), w.join("other")
	dog := pets.OwnedReplica(owner)
	check(orders.Send(dog, order{Sit: true}))
	w.walk(owner, 200)
	if count(pets, other) != 1 || !dog.Present() || dog.Get().Pos.X != 0 {
		t.Fatalf("the other sees %d pets, and the sitting one is at %v", count(pets, other), dog.Get().Pos)
	}

	check(orders.Send(dog, order{Sit: false}))
	w.walk(other, 200)
	if count(pets, other) != 2 || dog.Get().Pos.X < 200-reach {
		t.Errorf("the other sees %d pets, and the called one is at %v", count(pets, other), dog.Get().Pos)
	}
}

func TestAHeroAndTheTrollFightOnlyWithinBowshot(t *testing.T) {
	w := newWorld(t)
	client := w.join("archer")
	bruises := func() int { return heroes.OwnedReplica(client).Get().Bruises }
	if w.walk(client, lair.X-bowshot-1); count(trolls, client) != 1 || bruises() != 0 {
		t.Fatalf("out of range, it sees %d trolls and has %d bruises", count(trolls, client), bruises())
	}
	if w.walk(client, lair.X-bowshot+1); count(trolls, client) != 0 || bruises() == 0 {
		t.Errorf("in range, it sees %d trolls and has %d bruises", count(trolls, client), bruises())
	}
}

func TestABotLootsEveryChestOverABadNetwork(t *testing.T) {
	w := newWorld(t)
	b, err := newBot()
	check(err)
	w.Join(b.client, b.tick, memory.DialConfig{Conditions: netcore.Conditions{Loss: 0.2, Latency: time.Second / 10}})
	w.Until("the bot has all the gold", func() bool { return gold(b.client) == 40 })
}
