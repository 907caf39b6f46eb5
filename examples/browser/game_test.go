package main

import (
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
)

// A meadowTest is the game on a fake clock, with Go clients in place of pages.
type meadowTest struct {
	*game
	*replicationtest.Harness
}

func newMeadowTest(t *testing.T) meadowTest {
	g := must(newGame())
	return meadowTest{g, replicationtest.New(t, g.server, g.tick)}
}

func (m meadowTest) addPlayer() *replication.Client {
	client := must(replication.NewClient(schema, replication.ClientConfig{}))
	m.Join(client, nil, memory.DialConfig{})
	m.Run(time.Second / 2)
	return client
}

func TestPlayersStartApart(t *testing.T) {
	m := newMeadowTest(t)
	for range 12 {
		m.addPlayer()
	}
	var spots []Point
	for conn := range m.server.Conns() {
		spot := walkers.Pawn(conn).Get().Pos
		if slices.ContainsFunc(spots, func(other Point) bool { return distance(spot, other) < 2 }) {
			t.Errorf("%v is beside one of %v", spot, spots)
		}
		spots = append(spots, spot)
	}
	if len(spots) != 12 {
		t.Errorf("%d players joined", len(spots))
	}
}

func TestAnOpenChestCountsDownToItsRefill(t *testing.T) {
	m := newMeadowTest(t)
	client := m.addPlayer()
	var chest replication.Replica[Chest]
	for c := range chests.Replicas(client) {
		if c.Get().Pos == (Point{X: 7}) {
			chest = c
		}
	}
	for conn := range m.server.Conns() {
		walkers.Pawn(conn).Edit().Pos = Point{X: 6}
	}
	must(0, unlocks.Send(client, Unlock{chest.Ref()}))
	m.Run(time.Second / 2)
	for left := refillSeconds; left >= 0; left-- {
		if got := chest.Get(); int(got.RefillIn) != left || got.Open != (left > 0) {
			t.Fatalf("with %d s left, the chest is %+v", left, got)
		}
		for range tickRate {
			m.Step()
		}
	}
}

func TestALineThatIsSaidAgainIsEchoedOnlyToItsSpeaker(t *testing.T) {
	m := newMeadowTest(t)
	before, after, other := m.addPlayer(), m.addPlayer(), m.addPlayer()
	var echoed, heard []uint32
	must(0, says.Send(before, Say{Line: 1, Text: "hello"}))
	chats.Handle(other, func(c Chat) { heard = append(heard, c.Line) })
	m.Run(time.Second)

	chats.Handle(after, func(c Chat) { echoed = append(echoed, c.Line) })
	must(0, says.Send(after, Say{Line: 1, Text: "hello"}))
	must(0, says.Send(after, Say{Line: 2, Text: "hello"}))
	m.Run(time.Second)
	if want := []uint32{1, 2}; !slices.Equal(echoed, want) || !slices.Equal(heard, want) {
		t.Errorf("the speaker heard lines %v, and the other player %v", echoed, heard)
	}
}
