package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
)

// These tests make two things happen to one actor at about the same time.

func TestAnActorThatReturnsAsItsLostCloseIsResentStillUpdates(t *testing.T) {
	for away := 1; away < 20; away++ {
		w := newWorld(t, "defaults: {close_frames: 1}")
		c, chest, clock := w.join(here), chests.Spawn(w.server, Chest{Pos: near}), chests.Spawn(w.server, Chest{})
		w.settle()
		c.down.mode, chest.Edit().Pos = drop, faraway
		w.step(1)
		c.heal()
		for range away {
			clock.Edit().Gold++
			w.step(1)
		}
		chest.Edit().Pos = near
		w.settle()
		chest.Edit().Gold++
		w.settle()
		wantInSync(c, chest)
	}
}

func TestADependentDoesNotWaitForAParentWhoseLostOpenIsNeverResent(t *testing.T) {
	w := newWorld(t, "defaults: {close_frames: never}")
	c := w.join(here)
	w.settle()
	c.down.mode = drop
	parent, child := chests.Spawn(w.server, Chest{Pos: near}), chests.Spawn(w.server, Chest{Pos: near})
	must(t, w.graph().SetDependent(child.InGraph(), parent.InGraph(), true))
	w.step(1)
	parent.Edit().Pos = faraway
	c.heal()
	w.settle()
	wantInSync(c, child)
}

func TestANamePlacedAgainOutOfRangeIsPresentAgain(t *testing.T) {
	w, gate, state := newWorld(t, ""), replication.Placement{Name: "gate"}, Door{Pos: faraway}
	c := w.newClient(replication.ClientConfig{})
	_, err := doors.PlaceReplica(c.Client, gate, state)
	must(t, err)
	c.join(faraway)
	doors.Place(w.server, gate, state).Destroy()
	w.settle()
	c.wantEvents("enter Door", "leave Door: destroyed")
	c.moveTo(here)
	second := doors.Place(w.server, gate, state)
	w.settle()
	want(t, "the second door is present", c.holds(second), true)
}

func TestAPawnThatIsTornOffAndDestroyedKeepsItsRole(t *testing.T) {
	w := newWorld(t, "")
	c, badge := w.join(here), badges.Spawn(w.server, Badge{Simulated: 1, Autonomous: 2})
	c.conn.Possess(badge)
	w.settle()
	replica := replicaOf(c, badge)
	must(t, badge.TearOff())
	badge.Destroy()
	w.settle()
	want(t, "its last state", replica.Get(), Badge{Autonomous: 2})
}

func TestAnActorThatIsMovedTornOffAndDestroyedIsSeenWhereItEnds(t *testing.T) {
	w := newWorld(t, "")
	c, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: faraway})
	w.settle()
	c.events, chest.Edit().Pos = nil, near
	must(t, chest.TearOff())
	chest.Destroy()
	w.settle()
	c.wantEvents("enter Chest", "leave Chest: torn off")
}

func TestWhatATornOffAndDestroyedActorOwnedIsOwnedNoMore(t *testing.T) {
	w := newWorld(t, "")
	c, holder, held := w.join(here), chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	must(t, holder.SetOwner(c.conn))
	must(t, w.graph().SetOwnerActor(held.InGraph(), holder.InGraph()))
	for range second {
		holder.Edit().Gold++
		w.step(1)
	}
	must(t, holder.TearOff())
	holder.Destroy()
	w.settle()
	want(t, "owned", replicaOf(c, held).Owned(), false)
}
