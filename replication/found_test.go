package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
)

// These are cases that the simulator found.

func TestPolledActorThatIsTornOffAndDestroyedSendsItsLastWrite(t *testing.T) {
	w := newWorld(t, "")
	sensor := sensors.Spawn(w.server, Sensor{})
	kept := sensor.Edit()
	client := w.join(here)
	w.settle()
	replica := replicaOf(client, sensor)

	kept.Reading = 7
	must(t, sensor.TearOff())
	sensor.Destroy()
	w.settle()

	client.wantEvents("enter Sensor", "leave Sensor: torn off")
	want(t, "its last reading", replica.Get().Reading, 7)
}

func TestCallToOneClientOnAPolledActorComesWithItsChanges(t *testing.T) {
	schema := replication.NewSchema("polled")
	gauges := replication.NewClass[Sensor](schema, "Gauge", replication.Polled())
	alarms := replication.NewActorCall[Note](gauges, "Alarm", replication.Reliable)
	w := newWorldWith(t, schema, replication.ServerConfig{Policy: parsePolicy(t, "defaults: {period_frames: 50}")})
	gauge := gauges.Spawn(w.server, Sensor{})
	kept := gauge.Edit()
	client := w.join(here)
	w.settle()
	var shown []int32
	alarms.Handle(client.Client, func(r replication.Replica[Sensor], _ Note) { shown = append(shown, r.Get().Reading) })

	for i := range 2 { // at most one of these frames is the actor's turn
		kept.Reading++
		must(t, alarms.To(client.conn, gauge, Note{}))
		w.until("the alarm has come", func() bool { return len(shown) > i })
		want(t, "the reading as it comes", shown[i], kept.Reading)
	}
}

func TestWriteThatWaitsForAPolledActorsPeriodIsNoFault(t *testing.T) {
	w := newWorld(t, "defaults: {period_frames: 20}")
	sensor := sensors.Spawn(w.server, Sensor{})
	kept := sensor.Edit()
	client := w.join(here)
	for range 3 {
		kept.Reading++
		w.server.FindUnmarkedWrites()
		w.step(1)
	}
	w.settle()

	wantInSync(client, sensor)
	want(t, "faults", len(w.faults), 0)
}

func TestNameThatIsForgottenAndPlacedAgainKeepsItsReplica(t *testing.T) {
	w := newWorld(t, "")
	at, state := replication.Placement{Name: "safe"}, Chest{Pos: near}
	first := chests.Place(w.server, at, state)
	client := w.newClient(replication.ClientConfig{})
	replica, err := chests.PlaceReplica(client.Client, at, state)
	must(t, err)
	client.join(here)
	w.settle()

	client.down.mode = drop // so its close waits for this call to be resent
	must(t, rings.ToAll(first, Note{}))
	first.Destroy()
	w.server.ForgetLevel("")
	w.step(2)
	client.heal()
	second := chests.Place(w.server, at, state)
	w.settle()

	client.wantEvents("enter Chest", "call Ring", "leave Chest: destroyed", "enter Chest")
	want(t, "it is the replica that was placed", replicaOf(client, second) == replica, true)
}

func TestCopyThatWasGoneReturnsThoughTheClientHasPlacedAnotherSince(t *testing.T) {
	w := newWorld(t, "")
	first := doors.Place(w.server, gateway, gatewayState)
	client, replica := w.joinWithGateway(here)
	w.settle()
	first.Destroy()
	w.settle()
	client.moveTo(faraway)
	_, err := doors.PlaceReplica(client.Client, replication.Placement{Name: "postern"}, gatewayState)
	must(t, err)
	w.settle()
	want(t, "it is present while destroyed", replica.Present(), false)

	doors.Place(w.server, gateway, gatewayState)
	w.settle()

	want(t, "it is present once placed again", replica.Present(), true)
}

func TestCopyReturnsThoughNewsOfItsDestructionCrossedAReloadOfItsLevel(t *testing.T) {
	w := newWorld(t, "")
	at := replication.Placement{Name: "gateway", Level: "cave"}
	first := doors.Place(w.server, at, gatewayState)
	client := w.newClient(replication.ClientConfig{})
	replica, err := doors.PlaceReplica(client.Client, at, gatewayState)
	must(t, err)
	must(t, client.LoadLevel(at.Level))
	client.join(here)
	w.settle()

	client.down.mode = drop
	first.Destroy()
	w.step(2)
	client.moveTo(faraway)
	client.UnloadLevel(at.Level)
	must(t, client.LoadLevel(at.Level))
	w.step(2)
	client.heal()
	w.settle()
	doors.Place(w.server, at, gatewayState)
	w.settle()

	want(t, "it is present", replica.Present(), true)
}

func TestReferenceResolvesToACopyThatReplacesOneOfTheWrongClass(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, gatewayState)
	pets.Spawn(w.server, Pet{Pos: near, Guards: door.Ref()})
	client := w.newClient(replication.ClientConfig{})
	_, err := chests.PlaceReplica(client.Client, gateway, Chest{})
	must(t, err)
	client.join(here)
	w.settle()
	door.Edit().Pos = faraway
	w.settle()

	replica, err := doors.PlaceReplica(client.Client, gateway, gatewayState)
	must(t, err)
	w.settle()

	found, _ := client.Replica(door.ID())
	want(t, "the door's ID finds the copy", found == replica.AnyReplica, true)
}
