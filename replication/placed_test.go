package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

var (
	gateway      = replication.Placement{Name: "gateway"}
	gatewayState = Door{Pos: near, Open: true, Health: 40}
)

// joinWithGateway returns a client whose level data has the gateway, and its replica.
func (w *world) joinWithGateway(viewer spatial.Vec3) (*client, replication.Replica[Door]) {
	c := w.newClient(replication.ClientConfig{})
	door, err := doors.PlaceReplica(c.Client, gateway, gatewayState)
	must(w.t, err)
	return c.join(viewer), door
}

func TestPlacedActorIsMatchedByNameAndSendsOnlyDifferences(t *testing.T) {
	w := newWorld(t, "")
	at, state := replication.Placement{Name: "safe"}, Chest{Pos: near, Label: "from the level"}
	chest := chests.Place(w.server, at, state)
	chest.Edit().Gold = 3
	client := w.newClient(replication.ClientConfig{})
	replica, err := chests.PlaceReplica(client.Client, at, state)
	must(t, err)
	client.join(here)
	w.settle()

	want(t, "it is the replica that was placed", replicaOf(client, chest) == replica, true)
	wantInSync(client, chest)
	want(t, "copies of the label sent", client.down.count(state.Label), 0)
}

func TestPlacedFieldSetBackToTheClassDefaultReplicates(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, gatewayState)
	present, _ := w.joinWithGateway(here)
	w.settle()

	door.Edit().Open, door.Edit().Health = false, 100
	w.settle()
	later, _ := w.joinWithGateway(here)
	w.settle()

	wantInSync(present, door)
	wantInSync(later, door)
}

func TestPlacedFieldThatChangedWhileIrrelevantNotifiesOnReturn(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, gatewayState)
	client, _ := w.joinWithGateway(here)
	var changes [][2]uint8
	must(t, doors.OnField(client.Client, "Health", replication.NotifyOnChange, func(r replication.Replica[Door], old Door) {
		changes = append(changes, [2]uint8{old.Health, r.Get().Health})
	}))
	door.Edit().Health = 5
	w.settle()

	client.moveTo(faraway)
	w.settle()
	door.Edit().Health = gatewayState.Health
	client.moveTo(here)
	w.settle()

	want(t, "changes", changes, [][2]uint8{{40, 5}, {5, 40}})
}

func TestDestroyedPlacedActorIsRemovedOnceAClientComesNear(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, gatewayState)
	nearby, a := w.joinWithGateway(here)
	distant, b := w.joinWithGateway(faraway)
	w.settle()
	want(t, "present while irrelevant", b.Present(), true)

	door.Destroy()
	w.settle()
	later, c := w.joinWithGateway(here)
	w.until("the first view is complete", later.Complete)
	want(t, "present in the first view", c.Present(), false)
	distant.wantEvents()
	for x := 1000.0; x > 200; x -= 5 { // it stops short of the cull distance
		distant.moveTo(at(x, 0))
		w.step(1)
	}

	for _, client := range []*client{nearby, distant, later} {
		client.wantEvents("enter Door", "leave Door: destroyed")
	}
	want(t, "present", a.Present() || b.Present(), false)
}

func TestPlacedActorDestroyedWhileDeferredIsStillReported(t *testing.T) {
	w := newWorld(t, "")
	client, _ := w.joinWithGateway(here)
	doors.DeferEnter(client.Client, func(replication.Replica[Door]) bool { return true })
	door := doors.Place(w.server, gateway, gatewayState)
	w.settle()

	door.Destroy()
	w.settle()

	client.wantEvents("enter Door", "leave Door: destroyed")
}

func TestNameCanBePlacedAgainOnceItsActorIsDestroyed(t *testing.T) {
	w := newWorld(t, "")
	first := doors.Place(w.server, gateway, gatewayState)
	client, _ := w.joinWithGateway(here)
	w.settle()
	want(t, "a twin is alive", doors.Place(w.server, gateway, gatewayState).Alive(), false)
	_ = w.wantFault("already placed", "gateway")

	first.Destroy()
	successor := doors.Place(w.server, gateway, gatewayState)
	w.settle()
	later, _ := w.joinWithGateway(here)
	w.settle()

	client.wantEvents("enter Door", "leave Door: destroyed", "enter Door")
	later.wantEvents("enter Door")
	wantInSync(client, successor)
}

func TestNameThatIsPlacedOverAndOverEndsRightOnABadLink(t *testing.T) {
	w := newWorld(t, "")
	client, parent := w.joinWithGateway(here)
	_, err := lamps.AttachPlacedReplica(parent.AnyReplica, "left", Lamp{})
	must(t, err)
	client.setLink(badLink)
	var door replication.Actor[Door]
	for life := range 200 {
		if life > 0 {
			door.Destroy()
		}
		door = doors.Place(w.server, gateway, gatewayState)
		lamps.AttachPlaced(door, "left", Lamp{}).Edit().Watts, door.Edit().Health = 1, uint8(life)
		w.step(life % 13)
	}
	client.heal()
	w.settle()

	wantInSync(client, door)
	want(t, "replicas", client.Stats().Replicas, 2)
}

func TestReferenceToAnIrrelevantPlacedActorResolvesWhileItsLevelIsLoaded(t *testing.T) {
	w := newWorld(t, "")
	at, state := replication.Placement{Name: "hatch", Level: "cave"}, Door{Pos: faraway}
	door := doors.Place(w.server, at, state)
	pets.Spawn(w.server, Pet{Guards: door.Ref()})
	client := w.join(here)
	_, err := doors.PlaceReplica(client.Client, at, state)
	must(t, err)
	w.settle()

	for loads := 1; loads <= 2; loads++ {
		want(t, "it resolves with the level unloaded", client.holds(door), false)
		must(t, client.LoadLevel("cave"))
		w.step(2)
		want(t, "it resolves with the level loaded", client.holds(door), true)
		want(t, "notifications", client.changes, loads)
		client.UnloadLevel("cave")
	}
	client.wantEvents("enter Pet")
}

func TestPlacedSubobjectsAreMatchedByName(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, gatewayState)
	left, right := lamps.AttachPlaced(door, "left", Lamp{Watts: 1}), lamps.AttachPlaced(door, "right", Lamp{Watts: 2})
	w.step(1)
	left.Edit().Watts = 0
	right.Destroy()

	client := w.newClient(replication.ClientConfig{})
	parent, err := doors.PlaceReplica(client.Client, gateway, gatewayState)
	must(t, err)
	rightReplica, err := lamps.AttachPlacedReplica(parent.AnyReplica, "right", Lamp{Watts: 2})
	must(t, err)
	leftReplica, err := lamps.AttachPlacedReplica(parent.AnyReplica, "left", Lamp{Watts: 1})
	must(t, err)
	client.join(here)
	w.settle()

	want(t, "it is the replica that was placed", replicaOf(client, left) == leftReplica, true)
	wantInSync(client, left)
	want(t, "the destroyed one is present", rightReplica.Present(), false)
	client.wantEvents("enter Door", "enter Lamp", "enter Lamp", "leave Lamp: destroyed")
}

func TestWhatAClientHasNotPlacedArrivesAsIfSpawned(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, gatewayState)
	lamps.AttachPlaced(door, "left", Lamp{})
	right := lamps.AttachPlaced(door, "right", Lamp{Watts: 7})
	bare := w.join(here)
	partial, parent := w.joinWithGateway(here)
	_, err := lamps.AttachPlacedReplica(parent.AnyReplica, "left", Lamp{})
	must(t, err)
	w.settle()

	for _, client := range []*client{bare, partial} {
		client.wantEvents("enter Door", "enter Lamp", "enter Lamp")
		wantInSync(client, door)
		wantInSync(client, right)
	}
	late, err := doors.PlaceReplica(bare.Client, gateway, gatewayState)
	must(t, err)
	want(t, "placing it late gives the one that arrived", late == replicaOf(bare, door), true)
}

func TestPlacedReplicaForgetsItsIDWithItsServer(t *testing.T) {
	w := newWorld(t, "")
	doors.Place(w.server, gateway, gatewayState)
	client, replica := w.joinWithGateway(here)
	w.settle()

	w.start(replication.ServerConfig{})
	client.join(here)

	want(t, "its ID", replica.ID(), 0)
}

func TestTornOffPlacedActorLeavesNoGhostForAClientThatComesLater(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, gatewayState)
	witness, _ := w.joinWithGateway(here)
	traveller, _ := w.joinWithGateway(faraway)
	w.settle()

	must(t, door.TearOff())
	w.settle()
	latecomer, copied := w.joinWithGateway(here)
	w.settle()
	traveller.wantEvents()
	traveller.moveTo(here)
	w.settle()

	want(t, "the copy is present", copied.Present(), false)
	witness.wantEvents("enter Door", "leave Door: torn off")
	latecomer.wantEvents("enter Door", "leave Door: destroyed")
	traveller.wantEvents("enter Door", "leave Door: destroyed")
}

func TestTearOffFreesAPlacedNameForAnActorThatOutlivesTheFirst(t *testing.T) {
	w := newWorld(t, "")
	first := doors.Place(w.server, gateway, gatewayState)
	must(t, first.TearOff())
	w.step(1)

	second := doors.Place(w.server, gateway, gatewayState)
	first.Destroy()
	client, copied := w.joinWithGateway(here)
	w.settle()

	client.wantEvents("enter Door")
	want(t, "the copy's ID", copied.ID(), second.ID())
}
