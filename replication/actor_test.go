package replication_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestActorEntersChangesAndLeaves(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	var log []string
	chests.OnEnter(client.Client, func(r replication.Replica[Chest]) { log = append(log, fmt.Sprint("enter ", r.Get().Gold)) })
	chests.OnChange(client.Client, func(r replication.Replica[Chest], old Chest) {
		log = append(log, fmt.Sprint(old.Gold, " to ", r.Get().Gold))
	})
	chests.OnLeave(client.Client, func(r replication.Replica[Chest], why replication.Reason) {
		log = append(log, fmt.Sprint(why, " with ", r.Get().Gold))
	})

	chest := chests.Spawn(w.server, Chest{Pos: near, Gold: 1})
	w.step(1)
	chest.Edit().Gold = 2
	w.step(1)
	chest.Destroy()
	w.step(1)

	want(t, "callbacks", log, []string{"enter 1", "1 to 2", "destroyed with 2"})
}

func TestFirstClientGetsWhatChangedWhileNobodyWasConnected(t *testing.T) {
	w := newWorld(t, "")
	chest := chests.Spawn(w.server, Chest{Pos: near})
	for range 100 {
		chest.Edit().Gold++
		w.step(1)
	}
	client := w.join(here)
	w.settle()

	wantInSync(client, chest)
}

func TestWriteThatQuantizesToTheSameValueSendsNothing(t *testing.T) {
	w := newWorld(t, "")
	w.join(here)
	chest := chests.Spawn(w.server, Chest{Pos: near})
	w.settle()
	before := w.server.Stats().Updates

	chest.Edit().Pos.X += 0.1
	w.settle()

	want(t, "updates", w.server.Stats().Updates, before)
}

func TestActorSpawnedAndDestroyedInOneFrameIsNeverSeen(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	chest := chests.Spawn(w.server, Chest{Pos: near})
	lamps.Attach(chest, Lamp{})
	chest.Destroy()
	w.settle()

	client.wantEvents()
	want(t, "objects", w.server.Stats().Objects, 0)
	want(t, "the graph's actors", len(slices.Collect(w.graph().Actors())), 0)
}

func TestSpawnAndSetCopyDeeply(t *testing.T) {
	w := newWorld(t, "")
	state := Bag{Slots: []uint16{1}, Tags: map[string]uint8{"a": 1}}
	state.Items.Set(1, Item{Count: 1})
	spawned, set := bags.Spawn(w.server, state), bags.Spawn(w.server, Bag{})
	set.Set(state)
	set.Set(set.Get())

	state.Slots[0], state.Tags["a"] = 2, 2
	state.Items.Set(1, Item{Count: 2})

	for _, bag := range []Bag{spawned.Get(), set.Get()} {
		item, _ := bag.Items.Get(1)
		want(t, "copies", []int{int(bag.Slots[0]), int(bag.Tags["a"]), int(item.Count)}, []int{1, 1, 1})
	}
}

func TestOldHandleTouchesNothingAfterItsSlotIsReusedAMillionTimes(t *testing.T) {
	w := newWorld(t, "")
	client, first := w.join(here), chests.Spawn(w.server, Chest{Pos: near, Gold: 1})
	w.settle()
	slot, ref, replica := first.Edit(), first.Ref(), replicaOf(client, first)

	first.Destroy()
	for range many(1_000_000) {
		chests.Spawn(w.server, Chest{Pos: near}).Destroy()
		w.server.Send(w.now)
	}
	last := chests.Spawn(w.server, Chest{Pos: near, Gold: 2})
	for last.Edit() != slot {
		last = chests.Spawn(w.server, Chest{Pos: near, Gold: 2})
	}
	first.Edit().Gold = 99
	w.settle()

	if err := w.wantFault("Chest"); !errors.Is(err, replication.ErrStale) {
		t.Errorf("got %v, want ErrStale", err)
	}
	want(t, "the last life's gold", replicaOf(client, last).Get().Gold, 2)
	_, resolves := ref.Actor(w.server)
	want(t, "the first life is found", []bool{first.Alive(), resolves, replica.Present()}, []bool{false, false, false})
}

func TestEmptyHandlesAreSafe(t *testing.T) {
	var actor replication.Actor[Chest]
	actor.Edit().Gold = 1
	actor.Set(Chest{Gold: 1})
	actor.Destroy()
	want(t, "the state", actor.Get(), Chest{})
	want(t, "an attached lamp is alive", lamps.Attach(actor, Lamp{}).Alive() || lamps.Attach(nil, Lamp{}).Alive(), false)

	var replica replication.Replica[Chest]
	replica.Edit().Gold = 1
	replica.Resume()
	replica.SetData(1)
	want(t, "the replica's state", replica.Smooth(), Chest{})
	want(t, "its data", replica.Data(), nil)

	for i, err := range []error{
		actor.TearOff(), actor.Teleport(), actor.SetKey(1), actor.SetOwner(nil), actor.SetAutonomous(true), actor.ShareWith(""),
		actor.SetCondition("Gold", ""), actor.SetReplicated("Gold", false), rings.ToAll(actor, Note{}), labels.Send(replica, Note{}),
	} {
		if !errors.Is(err, replication.ErrStale) {
			t.Errorf("call %d: got %v, want ErrStale", i, err)
		}
	}
}

func TestKeyFindsItsActorUntilThatIsDestroyed(t *testing.T) {
	w := newWorld(t, "")
	chest, other := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	must(t, chest.SetKey("entity"))

	found, _ := chests.Find(w.server, "entity")
	want(t, "the actor found", found.ID(), chest.ID())
	want(t, "its key", chest.Key(), any("entity"))
	wantError(t, other.SetKey("entity"), "already finds")
	wantError(t, other.SetKey([]int{1}), "cannot be compared")
	wantError(t, other.SetKey(math.NaN()), "cannot be compared")

	chest.Destroy()
	_, ok := chests.Find(w.server, "entity")
	want(t, "found after its destruction", ok, false)
	must(t, other.SetKey("entity"))
}

func TestLoopOverAClassMaySpawnAndDestroy(t *testing.T) {
	w := newWorld(t, "")
	for range 10 {
		chests.Spawn(w.server, Chest{})
	}
	visits := 0
	for chest := range chests.All(w.server) {
		visits++
		chest.Destroy()
		chests.Spawn(w.server, Chest{})
	}
	want(t, "visits", visits, 10)
	want(t, "chests", len(slices.Collect(chests.All(w.server))), 10)
}

func TestIDsNameTheirServer(t *testing.T) {
	w := newWorldWith(t, game, replication.ServerConfig{ServerID: 1023})
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	w.settle()

	want(t, "the low bits of the ID", replicaOf(client, chest).ID()%1024, 1023)
}

func TestPolledClassNeedsNoEdit(t *testing.T) {
	w := newWorld(t, "")
	client, sensor := w.join(here), sensors.Spawn(w.server, Sensor{})
	state := sensor.Edit()
	w.settle()

	state.Reading = 7
	w.step(1)

	wantInSync(client, sensor)
}

func TestHookPullsAPolledActorsStateWheneverItIsDue(t *testing.T) {
	w := newWorld(t, "classes: {Sensor: {period_frames: 10}}")
	client, sensor := w.join(here), sensors.Spawn(w.server, Sensor{})
	w.settle()
	sensors.BeforeReplicate(w.server, func(s replication.Actor[Sensor]) { s.Edit().Reading++ })

	w.step(100)

	want(t, "the reading", replicaOf(client, sensor).Get().Reading, 10)
}

func TestHookRunsOnceInEachFrameWithAnEdit(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	lamp := lamps.Attach(chest, Lamp{})
	w.settle()
	chests.BeforeReplicate(w.server, func(c replication.Actor[Chest]) { c.Edit().Gems++ })
	lamps.BeforeReplicate(w.server, func(l replication.Actor[Lamp]) { l.Edit().Watts++ })

	chest.Edit().Gold++
	chest.Edit().Gold++
	lamp.Edit()
	w.settle()

	want(t, "the chest", replicaOf(client, chest).Get(), Chest{Gold: 2, Gems: 1})
	want(t, "the lamp", replicaOf(client, lamp).Get(), Lamp{Watts: 1})
}

func TestUnmarkedWriteIsReportedOnceWithItsField(t *testing.T) {
	w := newWorldWith(t, game, replication.ServerConfig{FindUnmarkedWrites: true})
	state := chests.Spawn(w.server, Chest{}).Edit()
	state.Gold = 1
	w.step(2)
	want(t, "faults after a marked write", len(w.faults), 0)

	state.Gems = 1
	w.step(5)

	if err := w.wantFault("Chest", "Gems"); !errors.Is(err, replication.ErrUnmarked) {
		t.Errorf("got %v, want ErrUnmarked", err)
	}
}

func TestTornOffActorLeavesItsLastStateWithTheClient(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	w.settle()
	replica := replicaOf(client, chest)
	client.setLink(badLink)

	chest.Edit().Gold = 1
	must(t, chest.TearOff())
	w.step(1)
	chest.Edit().Gold = 2
	late := w.join(here)
	w.step(10 * second)

	client.wantEvents("enter Chest", "leave Chest: torn off")
	want(t, "the copy's gold", replica.Get().Gold, 1)
	late.wantEvents()
}

func TestActorTornOffAndDestroyedAsItSpawnsIsSeenOnce(t *testing.T) {
	w := newWorld(t, "")
	client, distant := w.join(here), w.join(faraway)
	chest := chests.Spawn(w.server, Chest{Pos: near})
	must(t, chest.TearOff())
	chest.Destroy()
	w.settle()

	client.wantEvents("enter Chest", "leave Chest: torn off")
	distant.wantEvents()
}

func TestEveryNameForAnActorLeadsBackToIt(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	lamp := lamps.Attach(chest, Lamp{})
	client.conn.Possess(chest)
	w.step(1)

	byID, _ := w.server.Actor(chest.Ref().ID())
	byHandle, _ := w.server.ActorOf(lamp.InGraph())
	byRef, _ := replicaOf(client, chest).Ref().Actor(w.server)
	for i, found := range []replication.AnyActor{byID, byHandle, byRef.AnyActor, lamp.Parent(), client.conn.Pawn()} {
		if found != chest.AnyActor {
			t.Errorf("way %d leads to %s %d", i, found.Class(), found.ID())
		}
	}
	if subobjects := slices.Collect(chest.Subobjects()); len(subobjects) != 1 || subobjects[0] != lamp.AnyActor {
		t.Errorf("the chest has the subobjects %v, want only the lamp", subobjects)
	}
}

func TestAHandleOfTheWrongTypeMadeByHandTouchesNoState(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near, Gold: 7})
	w.settle()
	replica, _ := client.Replica(chest.ID())

	*replication.Replica[Player]{AnyReplica: replica}.Edit() = Player{}
	replication.Actor[Player]{AnyActor: chest.AnyActor}.Set(Player{})

	_ = w.wantFault("Chest", "Class.Of")
	want(t, "the server's gold", chest.Get().Gold, 7)
	wantInSync(client, chest)
}
