package replication_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestSubobjectsEnterAfterTheirActorAndLeaveBeforeIt(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	lamp := lamps.Attach(chest, Lamp{})
	bulb := lamps.Attach(lamp, Lamp{Watts: 40})
	w.settle()
	client.wantEvents("enter Chest", "enter Lamp", "enter Lamp")
	wantInSync(client, bulb)
	want(t, "the bulb's parent", replicaOf(client, bulb).Parent().ID(), bulb.Parent().ID())
	want(t, "the chest's own subobjects", len(slices.Collect(replicaOf(client, chest).Subobjects())), 1)

	chest.Destroy()
	w.settle()

	client.wantEvents("leave Lamp: destroyed", "leave Lamp: destroyed", "leave Chest: destroyed")
	want(t, "the bulb is alive", bulb.Alive(), false)
}

func TestSubobjectsComeChangeAndGoUnderLoss(t *testing.T) {
	w, random := newWorld(t, ""), rand.New(rand.NewPCG(1, 1))
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	client.setLink(badLink)
	for range 3000 {
		all := append(slices.Collect(lamps.All(w.server)), lamps.Attach(chest, Lamp{}))
		switch lamp := all[random.IntN(len(all))]; random.IntN(5) {
		case 0:
			lamps.Attach(lamp, Lamp{Watts: 1})
		case 1:
			lamp.Edit().Watts++
			w.step(1)
		default:
			for _, doomed := range all[:min(3, len(all)/20)] {
				if doomed.Alive() {
					doomed.Destroy()
				}
			}
		}
	}
	client.heal()
	w.settle()

	want(t, "replicas", client.Stats().Replicas, w.server.Stats().Objects)
	for lamp := range lamps.All(w.server) {
		wantInSync(client, lamp)
	}
}

func TestEditOfOneSubobjectSendsNoOther(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	lamp := lamps.Attach(chest, Lamp{})
	for range 1000 {
		lamps.Attach(chest, Lamp{Watts: 1})
	}
	w.settle()

	client.down.all = nil
	lamp.Edit().Watts = 60
	w.step(1)

	wantInSync(client, lamp)
	wantBetween(t, "bytes, with headers", client.down.bytes(), 8, 20)
}

func TestSubobjectWithAConditionReachesOnlyItsAudience(t *testing.T) {
	w := newWorld(t, "")
	owner, other, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{})
	must(t, chest.SetOwner(owner.conn))
	lamp := lamps.Attach(chest, Lamp{Watts: 1, Code: 7})
	lamps.Attach(lamp, Lamp{})
	must(t, lamp.SetCondition("", "to=owner"))
	w.settle()
	wantInSync(owner, lamp)
	other.wantEvents("enter Chest")

	must(t, lamp.SetCondition("", ""))
	w.settle()
	want(t, "the other's lamp", replicaOf(other, lamp).Get(), Lamp{Watts: 1})

	must(t, lamp.SetCondition("", "to=owner"))
	w.settle()
	other.wantEvents("enter Lamp", "enter Lamp", "leave Lamp: destroyed", "leave Lamp: destroyed")
	owner.wantEvents("enter Chest", "enter Lamp", "enter Lamp")
}

func TestMixingUpActorsAndSubobjectsIsReportedWithTheFix(t *testing.T) {
	w := newWorld(t, "")
	chest := chests.Spawn(w.server, Chest{})

	want(t, "a spawned lamp is alive", lamps.Spawn(w.server, Lamp{}).Alive(), false)
	_ = w.wantFault("Lamp", "Attach")
	want(t, "an attached door is alive", doors.Attach(chest, Door{}).Alive(), false)
	_ = w.wantFault("Door", "Subobject option")
	lamp := lamps.Attach(chest, Lamp{})
	wantError(t, lamp.TearOff(), "it is a subobject")
	for range replication.MaxSubobjectDepth {
		lamp = lamps.Attach(lamp, Lamp{})
	}
	_ = w.wantFault("at most 64 deep")
	w.step(1)
}
