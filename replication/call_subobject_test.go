package replication_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

var (
	shines   = replication.NewActorCall[Note](lamps, "Shine", replication.Reliable)
	shimmers = replication.NewActorCall[Note](lamps, "Shimmer", replication.Unreliable)
	switches = replication.NewActorCommand[Note](lamps, "Switch", replication.Reliable)
)

func TestCallOnASubobjectFallsBetweenItsEnterAndLeaveUnderLoss(t *testing.T) {
	for _, actorIsNew := range []bool{false, true} {
		for lifetime := range 3 {
			for lost := range 1 << 4 {
				w := newWorld(t, "")
				client, chest := w.join(here), chests.Spawn(w.server, Chest{})
				if !actorIsNew {
					w.step(4)
				}
				lamp := lamps.Attach(chest, Lamp{})
				must(t, shines.ToAll(lamp, Note{}))
				for frame := range 4 {
					if frame == lifetime {
						must(t, errors.Join(rings.ToAll(chest, Note{}), shines.ToAll(lamp, Note{})))
						lamp.Destroy()
					}
					client.down.mode = []gateMode{pass, drop}[lost>>frame&1]
					w.step(1)
				}
				client.heal()
				w.step(second)

				client.wantEvents("enter Chest", "enter Lamp", "call Shine", "call Ring", "call Shine", "leave Lamp: destroyed")
			}
		}
	}
}

func TestCallOnASubobjectOfALargeActorKeepsItsPlace(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	client.setLink(badLink)
	bag := bags.Spawn(w.server, Bag{Blob: bytes.Repeat([]byte{7}, 40<<10)})
	for range 2 {
		lamp := lamps.Attach(bag, Lamp{})
		must(t, shines.ToAll(lamp, Note{}))
		lamp.Destroy()
		w.step(1)
	}
	w.step(20 * second)

	client.wantEvents("enter Bag", "enter Lamp", "call Shine", "leave Lamp: destroyed", "enter Lamp", "call Shine", "leave Lamp: destroyed")
	wantInSync(client, bag)
}

func TestAnActorGoesOnChangingWhileItsSubobjectsLastCallIsUnacked(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	lamp := lamps.Attach(chest, Lamp{})
	w.step(4)
	client.up.mode = drop

	must(t, shines.ToAll(lamp, Note{}))
	lamp.Destroy()

	for range 6 {
		chest.Edit().Gold++
		w.step(1)
		wantInSync(client, chest)
	}
	client.wantEvents("enter Chest", "enter Lamp", "call Shine", "leave Lamp: destroyed")
}

func TestASubobjectThatEndsWithACallLeavesASleepingActor(t *testing.T) {
	w := newWorld(t, "version: 1\ndefaults: {auto_flush: false}")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	outer := lamps.Attach(chest, Lamp{})
	inner := lamps.Attach(outer, Lamp{})
	must(t, chest.SetDormancy(graph.Dormant))
	w.step(4)
	var watts uint8
	shines.Handle(client.Client, func(lamp replication.Replica[Lamp], _ Note) { watts = lamp.Get().Watts })

	inner.Edit().Watts = 60
	must(t, shines.ToAll(inner, Note{}))
	outer.Destroy()
	want(t, "the subobjects left", len(slices.Collect(chest.Subobjects())), 0)
	w.step(4)

	client.wantEvents("enter Chest", "enter Lamp", "enter Lamp", "call Shine", "leave Lamp: destroyed", "leave Lamp: destroyed")
	want(t, "its last state", watts, 60)
}

func TestCallOnAHiddenSubobjectIsNotOnTheWire(t *testing.T) {
	const secret = "for the owner"
	w := newWorld(t, "")
	owner, stranger, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{})
	must(t, chest.SetOwner(owner.conn))
	outer := lamps.Attach(chest, Lamp{})
	inner := lamps.Attach(outer, Lamp{})
	w.step(4)

	must(t, errors.Join(shines.ToAll(inner, Note{Text: secret}), shimmers.To(stranger.conn, inner, Note{Text: secret})))
	must(t, outer.SetCondition("", "to=owner"))
	w.step(4)

	want(t, "packets with the secret", []int{owner.down.count(secret), stranger.down.count(secret)}, []int{1, 0})
	owner.wantEvents("enter Chest", "enter Lamp", "enter Lamp", "call Shine")
}

func TestASubobjectThatLeftADeferredActorEntersForItsCall(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	var deferred replication.Replica[Chest]
	chests.DeferEnter(client.Client, func(chest replication.Replica[Chest]) bool {
		deferred = chest
		return true
	})
	outer := lamps.Attach(chests.Spawn(w.server, Chest{}), Lamp{})
	must(t, shines.ToAll(lamps.Attach(outer, Lamp{}), Note{}))
	outer.Destroy()
	w.step(4)
	client.wantEvents()

	deferred.Resume()
	w.step(1)

	client.wantEvents("enter Chest", "enter Lamp", "enter Lamp", "call Shine", "leave Lamp: destroyed", "leave Lamp: destroyed")
	want(t, "replicas", client.Stats().Replicas, 1)
}

func TestASubobjectThatComesAndGoesInOnePacketIsNotNotifiedOfAnUnresolvedReference(t *testing.T) {
	type Tether struct{ To replication.ID }
	schema := replication.NewSchema("tethers")
	posts, tethers := replication.NewClass[Chest](schema, "Post"), replication.NewClass[Tether](schema, "Tether", replication.Subobject())
	snaps := replication.NewActorCall[Note](tethers, "Snap", replication.Reliable)
	w := newWorldWith(t, schema, replication.ServerConfig{Workers: 1})
	client, post := w.join(here), posts.Spawn(w.server, Chest{})
	must(t, tethers.OnField(client.Client, "To", replication.NotifyAlways, func(replication.Replica[Tether], Tether) { t.Error("it is notified") }))
	w.step(4)
	client.down.mode = drop

	tether := tethers.Attach(post, Tether{To: posts.Spawn(w.server, Chest{Pos: faraway}).ID()})
	must(t, snaps.ToAll(tether, Note{}))
	tether.Destroy()
	w.step(2)
	client.heal()
	w.settle()

	client.wantEvents("enter Post", "enter Tether", "call Snap", "leave Tether: destroyed")
}

func TestCommandOnASubobjectNeedsItsActorsOwnerAndSightOfIt(t *testing.T) {
	w := newWorld(t, "")
	owner, stranger, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{})
	must(t, chest.SetOwner(owner.conn))
	lamp := lamps.Attach(chest, Lamp{})
	var ran []uint32
	switches.Handle(w.server, func(_ *replication.Conn, on replication.Actor[Lamp], n Note) {
		want(t, "the subobject", on.ID(), lamp.ID())
		ran = append(ran, n.N)
	})
	w.step(4)

	must(t, errors.Join(switches.Send(replicaOf(owner, lamp), Note{N: 1}), switches.Send(replicaOf(stranger, lamp), Note{N: 2})))
	w.step(2)
	must(t, errors.Join(switches.Send(replicaOf(owner, lamp), Note{N: 3}), lamp.SetCondition("", "to=never")))
	w.step(2)

	want(t, "commands run", ran, []uint32{1})
	want(t, "refused commands", w.server.Stats().RefusedCommands, 2)
}
