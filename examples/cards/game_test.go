package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
)

type room struct {
	*replicationtest.Harness
	t    *testing.T
	game *game
}

func newRoom(t *testing.T) *room {
	g, err := newGame(rand.New(rand.NewPCG(1, 2)))
	if err != nil {
		t.Fatal(err)
	}
	return &room{replicationtest.New(t, g.server, nil), t, g}
}

// join takes a player to a table, who plays no card unless told to.
func (r *room) join(name string, table int) *replication.Client {
	b, err := newBot(table)
	if err != nil {
		r.t.Fatal(err)
	}
	r.Join(b.client, nil, memory.DialConfig{Identity: name})
	r.Run(time.Second)
	return b.client
}

// wantHands takes how many cards the client can read at each seat that it has.
func (r *room) wantHands(client *replication.Client, want map[string]int) {
	r.t.Helper()
	got := map[string]int{}
	for s := range seats.Replicas(client) {
		got[s.Get().Name] = len(s.Get().Hand)
	}
	if !maps.Equal(got, want) {
		r.t.Fatalf("the client reads the hands %v, want %v", got, want)
	}
}

func TestAClientGetsItsOwnTableAndReadsItsOwnHand(t *testing.T) {
	r := newRoom(t)
	north, _, east, _ := r.join("north", 0), r.join("south", 0), r.join("east", 1), r.join("west", 1)
	watcher := r.join("watcher", 0)
	r.wantHands(north, map[string]int{"north": 5, "south": 0})
	r.wantHands(east, map[string]int{"east": 5, "west": 0})
	r.wantHands(watcher, map[string]int{"north": 0, "south": 0})

	check(sits.Send(watcher, sit{Table: 1}))
	r.Run(time.Second)
	r.wantHands(watcher, map[string]int{"east": 0, "west": 0})
}

func TestOnlyAHeldCardInItsTurnIsPlayed(t *testing.T) {
	r := newRoom(t)
	north, south := r.join("north", 0), r.join("south", 0)
	norths, souths := seats.OwnedReplica(north).Get().Hand[0], seats.OwnedReplica(south).Get().Hand[0]
	check(plays.Send(south, play{Card: souths}))
	check(plays.Send(north, play{Card: souths}))
	r.Run(time.Second)
	check(plays.Send(north, play{Card: norths}))
	r.Run(time.Second)
	r.wantHands(north, map[string]int{"north": 4, "south": 0})
	r.wantHands(south, map[string]int{"north": 0, "south": 5})
}

func TestAHandIsShownAtTheEndAndHiddenForTheNextDeal(t *testing.T) {
	r := newRoom(t)
	_, south, watcher := r.join("north", 0), r.join("south", 0), r.join("watcher", 0)
	south.Close()
	r.Run(time.Second)
	r.wantHands(watcher, map[string]int{"north": 5})

	r.join("late", 0)
	r.wantHands(watcher, map[string]int{"north": 0, "late": 0})
}

func TestBotsFinishAtEveryTableOverABadNetwork(t *testing.T) {
	r := newRoom(t)
	for i := range 2 * tableCount {
		b, err := newBot(i / 2)
		check(err)
		bad := netcore.Conditions{Loss: 0.2, Latency: time.Second / 10}
		r.Join(b.client, b.tick, memory.DialConfig{Identity: fmt.Sprint("bot", i), Conditions: bad})
	}
	for _, table := range r.game.tables {
		r.Until("the table has a winner", func() bool { return table.Get().Winner != "" })
	}
}
