package replication_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

type (
	tenFields     struct{ A, B, C, D, E, F, G, H, I, J float64 }
	hundredFields struct{ A, B, C, D, E, F, G, H, I, J tenFields }
	wide          struct{ A, B, C hundredFields }
)

func TestActorWithThreeHundredFieldsReplicatesWhole(t *testing.T) {
	schema := replication.NewSchema("wide")
	class := replication.NewClass[wide](schema, "Wide")
	w := newWorldWith(t, schema, replication.ServerConfig{})
	ten := tenFields{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	hundred := hundredFields{ten, ten, ten, ten, ten, ten, ten, ten, ten, ten}
	client, actor := w.join(here), class.Spawn(w.server, wide{hundred, hundred, hundred})
	w.settle()
	wantInSync(client, actor)

	client.down.all = nil
	actor.Edit().C.J.J = 11
	w.step(1)

	wantInSync(client, actor)
	wantBetween(t, "bytes for one field", client.down.bytes(), 14, 24)
}

func TestMegabyteEditedEveryFrameArrivesWholeAndHoldsNobodyBack(t *testing.T) {
	w := newWorld(t, "connection: {bandwidth: 2MB/s}")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	bag := bags.Spawn(w.server, Bag{Blob: make([]byte, 1<<20)})
	client.setLink(netcore.Conditions{Loss: 0.02})
	versions := 0
	bags.OnChange(client.Client, func(r replication.Replica[Bag], _ Bag) {
		blob := r.Get().Blob
		want(t, "the last byte of the blob", blob[len(blob)-1], blob[0])
		versions++
	})

	for frame := range 2 * second {
		blob := bag.Edit().Blob
		blob[0], blob[len(blob)-1] = byte(frame), byte(frame)
		chest.Edit().Gold++
		w.step(1)
		wantBetween(t, "frames that the chest trails by", int(chest.Get().Gold-replicaOf(client, chest).Get().Gold), 0, 2)
	}
	wantBetween(t, "versions seen meanwhile", versions, 1, 4)
	w.settle()

	want(t, "the blobs are equal", bytes.Equal(replicaOf(client, bag).Get().Blob, bag.Get().Blob), true)
}

func TestAssetPathOfAThousandSpawnsTravelsOnlyUntilItIsAcked(t *testing.T) {
	const path = "/Game/Props/Containers/Chests/SM_Chest_Oak_Large"
	w := newWorld(t, "")
	client := w.join(here)
	w.settle()

	client.down.all = nil
	for range 1000 {
		chests.Spawn(w.server, Chest{Mesh: path})
	}
	w.until("all have entered", func() bool { return client.Stats().Replicas == 1000 })

	want(t, "copies of the path, one in each packet of the first frame and one in a message", client.down.count(path), 7)
	want(t, "bytes", client.down.bytes(), 6243)
	for r := range chests.Replicas(client.Client) {
		want(t, "the mesh", r.Get().Mesh, path)
	}
}

func TestValuePastItsLimitIsReportedNotCutAndHarmsNobody(t *testing.T) {
	w := newWorld(t, "")
	client, bystander := w.join(here), doors.Spawn(w.server, Door{})
	chest, bag, player := chests.Spawn(w.server, Chest{Label: "good"}), bags.Spawn(w.server, Bag{Slots: []uint16{1}}), players.Spawn(w.server, Player{Health: 1})
	w.settle()

	chest.Edit().Label, chest.Edit().Gold = strings.Repeat("x", 17), 1
	w.step(2)
	var fault *replication.Fault
	if !errors.As(w.wantFault("16"), &fault) {
		t.Fatal("the error is not a *Fault")
	}
	want(t, "the fault", []any{fault.Class, fault.Field, fault.ID}, []any{"Chest", "Label", chest.ID()})
	bag.Edit().Slots = make([]uint16, 101)
	w.step(2)
	_ = w.wantFault("Bag", "Slots", "100")
	player.Edit().Health, bystander.Edit().Open = 1001, true
	w.step(2)
	_ = w.wantFault("Player", "Health", "1000")

	want(t, "the chest", replicaOf(client, chest).Get(), Chest{Label: "good", Gold: 1})
	want(t, "the slots", replicaOf(client, bag).Get().Slots, []uint16{1})
	want(t, "the health", replicaOf(client, player).Get().Health, 1)
	wantInSync(client, bystander)
	want(t, "faults counted", w.server.Stats().Faults, 3)
}

func TestStatePastTheLimitIsReportedAndArrivesOnceItShrinks(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	bag, chest := bags.Spawn(w.server, Bag{Blob: make([]byte, replication.MaxState+1)}), chests.Spawn(w.server, Chest{})
	w.step(4)
	_ = w.wantFault("Bag", "the limit is")
	wantInSync(client, chest)

	bag.Edit().Blob = []byte{1}
	w.settle()

	want(t, "the blob", replicaOf(client, bag).Get().Blob, []byte{1})
}

func TestFullReliableQueueDropsOnlyItsConnectionAndNamesTheCall(t *testing.T) {
	w := newWorld(t, "connection: {reliable_queue: 10kB}")
	stuck, healthy, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{})
	w.settle()

	stuck.up.mode = drop
	for range 20 {
		must(t, rings.ToAll(chest, Note{Text: strings.Repeat("x", 1000)}))
		w.step(1)
	}

	_ = w.wantFault("Ring", "Chest")
	stuck.wantEnded(netcore.Overflow, "Ring")
	want(t, "the other client's events", len(healthy.events), 1+20)
}

func TestClientLeavesAServerThatSendsMoreThanItWillHold(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.newClient(replication.ClientConfig{MaxReplicas: 3}).join(here), chests.Spawn(w.server, Chest{})
	lamps.Attach(chest, Lamp{})
	lamps.Attach(chest, Lamp{})
	w.settle()
	want(t, "replicas", client.Stats().Replicas, 3)

	lamps.Attach(chest, Lamp{})
	w.settle()
	client.wantEnded(netcore.Overflow, "MaxReplicas")
}

func TestAPlacedReplicaCountsOnceTowardTheClientsLimit(t *testing.T) {
	w := newWorld(t, "")
	doors.Place(w.server, gateway, gatewayState)
	client := w.newClient(replication.ClientConfig{MaxReplicas: 1})
	_, err := doors.PlaceReplica(client.Client, gateway, gatewayState)
	must(t, err)
	client.join(here)
	w.settle()

	must(t, client.Err())
	want(t, "replicas", client.Stats().Replicas, 1)
}
