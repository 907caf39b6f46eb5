package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestLostLastUpdateIsMadeUpFor(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	w.settle()

	client.down.mode = drop
	chest.Edit().Pos.X++
	w.step(1)
	client.heal()
	w.settle()

	wantInSync(client, chest)
}

func TestNewFieldIsNeverShownWithAnOlderLostOne(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	w.settle()
	var seen []Chest
	chests.OnChange(client.Client, func(r replication.Replica[Chest], _ Chest) { seen = append(seen, r.Get()) })

	client.down.mode = drop
	chest.Edit().Gold = 1
	w.step(1)
	client.heal()
	chest.Edit().Gems = 2
	w.settle()

	want(t, "states", seen, []Chest{{Pos: near, Gold: 1, Gems: 2}})
}

func TestValueThatGoesThereAndBackEndsRightWhateverBecomesOfTheAck(t *testing.T) {
	for name, mode := range map[string]gateMode{"late": hold, "lost": drop} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near, Gold: 1})
			w.settle()

			client.up.mode = mode
			chest.Edit().Gold = 2
			w.step(1)
			wantInSync(client, chest)
			client.down.mode = drop
			chest.Edit().Gold = 1
			w.step(2)
			client.heal()
			client.up.release()
			w.settle()

			wantInSync(client, chest)
		})
	}
}

func TestReorderedAndRepeatedUpdatesShowOnlyTrueStatesInOrder(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	w.settle()
	var seen, committed []Chest
	chests.OnChange(client.Client, func(r replication.Replica[Chest], _ Chest) { seen = append(seen, r.Get()) })

	client.down.mode = hold
	for i := range 4 {
		state := chest.Edit()
		state.Pos.X += 1.5
		if i%2 == 0 {
			state.Gold++
		} else {
			state.Gems++
		}
		committed = append(committed, *state)
		w.step(1)
	}
	client.down.release(1, 0, 1, 3, 2, 3)
	client.heal()
	w.settle()

	want(t, "states", seen, []Chest{committed[1], committed[3]})
}

func TestUnchangedActorThatLeavesAndReturnsDuringLossIsPresent(t *testing.T) {
	for _, lost := range []string{"state", "acks"} {
		for away := 1; away < 12; away++ {
			w := newWorld(t, "")
			client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near, Gold: 5})
			w.settle()

			map[string]*gate{"state": &client.down, "acks": &client.up}[lost].mode = drop
			client.moveTo(faraway)
			w.step(away)
			client.moveTo(here)
			w.step(3)
			client.heal()
			w.settle()

			wantInSync(client, chest)
		}
	}
}

func TestOpenDelayedUntilItsChannelIsAnothersIsIgnored(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	client.down.mode = hold
	chest := chests.Spawn(w.server, Chest{Pos: near})
	w.step(1)
	number := w.graph().Channel(chest.InGraph(), client.conn.InGraph())
	client.heal()
	chest.Destroy()
	w.settle()
	door := doors.Spawn(w.server, Door{Pos: near, Health: 7})
	w.settle()
	want(t, "the door's channel", w.graph().Channel(door.InGraph(), client.conn.InGraph()), number)

	client.down.release()
	w.settle()

	client.wantEvents("enter Door")
	wantInSync(client, door)
}

func TestLateUpdateIsIgnoredOnceAParcelHasGivenItsChannelToAnotherClass(t *testing.T) {
	w := newWorld(t, "")
	client, door := w.join(here), doors.Spawn(w.server, Door{Pos: near})
	w.settle()
	number := w.graph().Channel(door.InGraph(), client.conn.InGraph())

	client.down.mode = hold
	door.Edit().Open = true
	w.step(1)
	client.heal()
	door.Destroy()
	w.step(4)
	bag := bags.Spawn(w.server, Bag{Blob: make([]byte, 2000)})
	w.until("the bag has come", func() bool { return client.holds(bag) })
	want(t, "the bag's channel", w.graph().Channel(bag.InGraph(), client.conn.InGraph()), number)
	client.down.release()
	w.settle()

	want(t, "malformed packets", client.Stats().Malformed, 0)
	client.wantEvents("enter Door", "leave Door: destroyed", "enter Bag")
}

func TestFieldReturnsToItsDefaultAfterTheOpensAckIsLost(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	client.up.mode = drop
	door := doors.Spawn(w.server, Door{Pos: near, Health: 5})
	w.step(1)
	wantInSync(client, door)

	door.Edit().Health = 100
	w.step(1)
	client.heal()
	w.settle()

	wantInSync(client, door)
	client.wantEvents("enter Door")
}

func TestWalkersConvergeOverABadLink(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	client.setLink(badLink)
	for i := range 500 {
		chests.Spawn(w.server, Chest{Pos: at(0, float64(i)), Mesh: "crate"})
	}
	for range 200 {
		for chest := range chests.All(w.server) {
			chest.Edit().Pos.Y--
		}
		w.step(1)
	}
	w.step(20 * second)

	want(t, "replicas", client.Stats().Replicas, 301)
	for chest := range chests.All(w.server) {
		if chest.Get().Pos.Length() <= 150 {
			wantInSync(client, chest)
		}
	}
}
