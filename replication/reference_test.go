package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestActorsThatReferToEachOtherAreNotifiedOnceAndNeverEmpty(t *testing.T) {
	for _, late := range []string{"neither", "Player", "Pet"} {
		t.Run(late+" is late", func(t *testing.T) {
			w := newWorld(t, "")
			client := w.join(here)
			var resolved []bool
			must(t, players.OnField(client.Client, "Pet", replication.NotifyAlways, func(r replication.Replica[Player], _ Player) {
				_, ok := r.Get().Pet.Replica(client.Client)
				resolved = append(resolved, ok)
			}))
			must(t, pets.OnField(client.Client, "Master", replication.NotifyAlways, func(r replication.Replica[Pet], _ Pet) {
				_, ok := r.Get().Master.Replica(client.Client)
				resolved = append(resolved, ok)
			}))
			start := map[string]spatial.Vec3{late: faraway}
			player := players.Spawn(w.server, Player{Pos: start["Player"]})
			pet := pets.Spawn(w.server, Pet{Pos: start["Pet"], Master: player.Ref()})
			player.Edit().Pet = pet.Ref()
			client.up.mode = drop // so that the opens repeat
			w.settle()

			player.Edit().Pos, pet.Edit().Pos = near, near
			client.heal()
			w.settle()

			want(t, "notifications", resolved, []bool{true, true})
		})
	}
}

func TestReferenceUnresolvesWhenItsTargetLeavesAndNotifiesWhenItReturns(t *testing.T) {
	w := newWorld(t, "")
	client, pet := w.join(here), pets.Spawn(w.server, Pet{})
	player := players.Spawn(w.server, Player{Pet: pet.Ref()})
	w.settle()

	pet.Edit().Pos = faraway
	w.settle()
	_, ok := replicaOf(client, player).Get().Pet.Replica(client.Client)
	want(t, "it resolves", ok, false)
	want(t, "changes", client.changes, 0)

	pet.Edit().Pos = near
	w.settle()
	want(t, "changes", client.changes, 1)
}

func TestReferenceToAPlacedSubobjectNotifiesWhenThatIsShownAgain(t *testing.T) {
	w := newWorld(t, "")
	lamp := lamps.AttachPlaced(doors.Place(w.server, gateway, gatewayState), "left", Lamp{})
	pets.Spawn(w.server, Pet{Light: lamp.Ref()})
	client, door := w.joinWithGateway(here)
	_, err := lamps.AttachPlacedReplica(door.AnyReplica, "left", Lamp{})
	must(t, err)
	w.settle()
	notified := 0
	must(t, pets.OnField(client.Client, "Light", replication.NotifyOnChange, func(replication.Replica[Pet], Pet) { notified++ }))

	for _, condition := range []string{"to=never", ""} {
		must(t, lamp.SetCondition("", condition))
		w.settle()
	}

	want(t, "notifications", notified, 1)
}

func TestClearedReferenceNotifiesAtOnce(t *testing.T) {
	w := newWorld(t, "")
	client, player := w.join(here), players.Spawn(w.server, Player{Pet: pets.Spawn(w.server, Pet{}).Ref()})
	w.settle()

	player.Edit().Pet = replication.Ref[Pet]{}
	w.step(1)

	want(t, "changes", client.changes, 1)
}

func TestReferenceInACollectionNotifiesWhenItResolves(t *testing.T) {
	w := newWorld(t, "")
	client, toy := w.join(here), chests.Spawn(w.server, Chest{Pos: faraway})
	pets.Spawn(w.server, Pet{Toys: []replication.Ref[Chest]{toy.Ref()}})
	w.settle()
	notified := 0
	must(t, pets.OnField(client.Client, "Toys", replication.NotifyOnChange, func(replication.Replica[Pet], Pet) { notified++ }))

	toy.Edit().Pos = near
	w.settle()

	want(t, "notifications", notified, 1)
}

func TestCallbacksRunOnceTheWholePacketIsApplied(t *testing.T) {
	w := newWorld(t, "")
	client, a, b := w.join(here), chests.Spawn(w.server, Chest{Gold: 10}), chests.Spawn(w.server, Chest{})
	w.settle()
	var totals []uint32
	must(t, chests.OnField(client.Client, "Gold", replication.NotifyOnChange, func(replication.Replica[Chest], Chest) {
		totals = append(totals, replicaOf(client, a).Get().Gold+replicaOf(client, b).Get().Gold)
	}))

	a.Edit().Gold, b.Edit().Gold = 6, 4
	w.step(1)
	a.Edit().Gems++
	w.settle()

	want(t, "totals", totals, []uint32{10, 10})
}

func TestOnlyAlwaysIsNotifiedOfAValueThatTheClientPredicted(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	var notified []replication.Notify
	for _, when := range []replication.Notify{replication.NotifyOnChange, replication.NotifyAlways} {
		must(t, chests.OnField(client.Client, "Gold", when, func(replication.Replica[Chest], Chest) { notified = append(notified, when) }))
	}
	w.settle()

	replicaOf(client, chest).Edit().Gold = 5
	chest.Edit().Gold = 5
	w.settle()

	want(t, "notifications", notified, []replication.Notify{replication.NotifyAlways})
}
