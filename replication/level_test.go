package replication_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestTheGameCanRefuseALevelOrTakeItBack(t *testing.T) {
	w := newWorld(t, "")
	allowed := false
	w.server.AllowLevel(func(_ *replication.Conn, level string) bool { return allowed && level == "vault" })
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Label: "the crown jewels"})
	must(t, w.graph().SetLevel(chest.InGraph(), "vault"))
	var refused []string
	client.OnLevelRefused(func(level string) { refused = append(refused, level) })

	must(t, client.LoadLevel("vault"))
	w.settle()
	want(t, "copies of the secret", client.down.count("jewels"), 0)
	want(t, "refusals", refused, []string{"vault"})

	allowed = true
	must(t, client.LoadLevel("vault"))
	w.settle()
	client.conn.RefuseLevel("vault")
	w.settle()

	client.wantEvents("enter Chest", "leave Chest: level unloaded")
	want(t, "refusals", refused, []string{"vault", "vault"})
}

func TestTheServersPlacedStateWins(t *testing.T) {
	w := newWorld(t, "")
	door := doors.Place(w.server, gateway, Door{Pos: at(20, 0), Health: 7})
	must(t, doors.Place(w.server, replication.Placement{Name: "other"}, Door{}).Teleport())
	client, copied := w.joinWithGateway(here)
	confused := w.newClient(replication.ClientConfig{})
	chest, err := chests.PlaceReplica(confused.Client, gateway, Chest{})
	must(t, err)
	confused.join(here)
	w.settle()

	want(t, "the copy", copied.Get(), door.Get())
	wantInSync(client, door)
	wantInSync(confused, door)
	want(t, "a copy of another class is present", chest.Present(), false)
}

func TestAPlacedSecretReachesOnlyItsOwnerAndIsInNoChecksum(t *testing.T) {
	packets := func(secret uint8) [][]byte {
		w := newWorld(t, "")
		badge := badges.Place(w.server, gateway, Badge{Everyone: 1, Owner: secret})
		join := func() *client {
			c := w.newClient(replication.ClientConfig{})
			_, err := badges.PlaceReplica(c.Client, gateway, Badge{Everyone: 1, Owner: 99})
			must(t, err)
			return c.join(here)
		}
		stranger := join()
		w.settle()
		want(t, "the stranger's", replicaOf(stranger, badge).Get(), Badge{Everyone: 1})
		seen := stranger.down.all
		must(t, badge.SetOwner(stranger.conn))
		w.settle()
		want(t, "the owner's", replicaOf(stranger, badge).Get().Owner, secret)
		return seen
	}

	want(t, "the stranger's packets", packets(2), packets(3))
}

func TestAPlacedCopyIsStaleUnlessItIsBeingUpdated(t *testing.T) {
	w := newWorld(t, "")
	client, copied := w.joinWithGateway(here)
	w.settle()
	want(t, "with no such actor", copied.Stale(), true)

	door := doors.Place(w.server, gateway, gatewayState)
	w.settle()
	want(t, "in range", copied.Stale(), false)

	door.Edit().Pos = faraway
	w.settle()
	want(t, "with its actor elsewhere", copied.Stale(), true)

	door.Destroy()
	w.settle()
	want(t, "present once that is destroyed there", copied.Present(), false)
	client.wantEvents("enter Door", "leave Door: relevancy", "enter Door", "leave Door: destroyed")
}

func TestOneHandleServesEachActorPlacedUnderItsName(t *testing.T) {
	w := newWorld(t, "")
	client, copied := w.joinWithGateway(here)
	client.setLink(badLink)
	door := doors.Place(w.server, gateway, gatewayState)

	for life := range 30 {
		w.step(life % 11)
		must(t, creaks.ToAll(door, Note{}))
		door.Destroy()
		door = doors.Place(w.server, gateway, Door{Pos: near, Health: uint8(life)})
	}
	client.heal()
	w.settle()

	want(t, "it is the handle from the start", replicaOf(client, door) == copied, true)
	wantInSync(client, door)
}

func TestAClientHearsOfTombstonesByLevelAndDistance(t *testing.T) {
	w := newWorld(t, "")
	client := w.newClient(replication.ClientConfig{})
	var trees []replication.Replica[Door]
	for i := range 5000 {
		place, state := replication.Placement{Name: fmt.Sprint(i), Level: "forest"}, Door{Pos: at(float64(10*i), 0)}
		doors.Place(w.server, place, state).Destroy()
		tree, err := doors.PlaceReplica(client.Client, place, state)
		must(t, err)
		trees = append(trees, tree)
	}
	client.join(here)
	w.settle()
	client.wantEvents()

	client.setLink(netcore.Conditions{Latency: 200 * time.Millisecond})
	must(t, client.LoadLevel("forest"))
	w.step(second)
	for x := range 1000 { // at 60 m/s
		client.moveTo(at(float64(2*x), 0))
		w.step(1)
		want(t, "a ghost is in view", trees[(2*x+150)/10].Present(), false)
	}
	want(t, "a distant one has been told of", !trees[300].Present(), false)

	must(t, w.server.SetPolicy(parsePolicy(t, "defaults: {cull_distance: 2000}")))
	w.settle()
	want(t, "a ghost is within the new cull distance", trees[400].Present(), false)
	wantBetween(t, "bytes", client.down.bytes(), 0, 20_000)
}

func TestTheClientKnowsItsPawnAmongOtherAutonomousActors(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	client.setLink(badLink)
	drone, first, second := players.Spawn(w.server, Player{}), players.Spawn(w.server, Player{}), players.Spawn(w.server, Player{})
	must(t, errors.Join(drone.SetOwner(client.conn), drone.SetAutonomous(true)))

	for _, pawn := range []replication.Actor[Player]{first, second, drone, first} {
		client.conn.Possess(pawn)
		w.settle()
		want(t, "the pawn", client.Pawn().ID(), pawn.ID())
		want(t, "the owned replica", players.OwnedReplica(client.Client).ID(), pawn.ID())
		want(t, "the first is owned", replicaOf(client, first).Owned(), pawn == first)
	}
	client.conn.Possess(nil)
	w.settle()
	want(t, "a pawn is present", players.PawnReplica(client.Client).Present(), false)
	want(t, "what SetOwner gave is owned", replicaOf(client, drone).Owned(), true)
}

func TestARefusalDoesNotUndoALaterLoad(t *testing.T) {
	w := newWorld(t, "")
	paid, refusals := false, 0
	w.server.AllowLevel(func(*replication.Conn, string) bool { return paid })
	chats.Handle(w.server, func(*replication.Conn, Note) { paid = true })
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	must(t, chest.SetLevel("vault"))
	client.OnLevelRefused(func(string) { refusals++ })

	must(t, client.LoadLevel("vault"))
	client.UnloadLevel("vault")
	must(t, chats.Send(client.Client, Note{}))
	must(t, client.LoadLevel("vault"))
	w.settle()

	client.wantEvents("enter Chest")
	want(t, "refusals", refusals, 0)
}

func TestALevelIsTakenBackThoughMoreWasPlacedInItMeanwhile(t *testing.T) {
	w := newWorld(t, "")
	client, refusals := w.join(here), 0
	client.OnLevelRefused(func(string) { refusals++ })
	must(t, client.LoadLevel("vault"))
	w.settle()

	client.down.mode = drop
	client.conn.RefuseLevel("vault")
	_, err := doors.PlaceReplica(client.Client, replication.Placement{Name: "gate", Level: "vault"}, Door{})
	must(t, err)
	w.step(3)
	client.heal()
	w.settle()

	want(t, "refusals", refusals, 1)
}

func TestTombstonesInAVolumeNodeReachAsFarAsItsVolumesDo(t *testing.T) {
	const volume = "{type: volume, volumes: {hall: {min: [-9, -9, -9], max: [%d, 9, 9]}}}"
	for _, node := range []string{volume, "{type: dormancy, inner: " + volume + "}", "{type: spatial_frequency, inner: " + volume + "}"} {
		rules := "nodes: {rooms: " + node + "}\nclasses: {Door: {route: rooms}}"
		w := newWorld(t, fmt.Sprintf(rules, 9))
		doors.Place(w.server, gateway, Door{Pos: at(5000, 0)}).Destroy()
		client := w.newClient(replication.ClientConfig{})
		copied, err := doors.PlaceReplica(client.Client, gateway, Door{Pos: at(5000, 0)})
		must(t, err)
		client.join(here)
		w.settle()
		client.wantEvents()

		must(t, w.server.SetPolicy(parsePolicy(t, fmt.Sprintf(rules, 5000))))
		w.settle()

		want(t, "a ghost is in the viewer's volume", copied.Present(), false)
	}
}
