package replication_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestNamesStayRightAsTheyAreForgottenAndTheirNumbersReused(t *testing.T) {
	w := newWorld(t, "")
	client, steady := w.join(here), chests.Spawn(w.server, Chest{Mesh: "steady"})
	client.setLink(netcore.Conditions{Loss: 0.05, Duplication: 0.1, Reordering: 0.4, Latency: 50 * time.Millisecond})
	name := func(n uint32) string { return fmt.Sprint("mesh ", n) }
	check := func(r replication.Replica[Chest]) {
		if got := r.Get(); got.Gold != 0 && got.Mesh != name(got.Gold) {
			t.Fatalf("chest %d has the mesh %q", got.Gold, got.Mesh)
		}
	}
	chests.OnEnter(client.Client, check)
	chests.OnChange(client.Client, func(r replication.Replica[Chest], _ Chest) { check(r) })
	var all []replication.Actor[Chest]
	for range 20 {
		all = append(all, chests.Spawn(w.server, Chest{}))
	}

	n := uint32(0)
	for range 20 * second {
		for _, chest := range all {
			n++
			chest.Set(Chest{Gold: n, Mesh: name(n)})
		}
		must(t, rings.ToAll(all[n/20%20], Note{}))
		w.step(1)
	}
	client.heal()
	w.settle()

	for _, chest := range append(all, steady) {
		wantInSync(client, chest)
	}
	want(t, "malformed packets", client.Stats().Malformed, 0)
}

func TestMemoryFollowsTheNamesGroupsAndLevelsThatExistNow(t *testing.T) {
	for what, churn := range map[string]func(w *world, c *client, name string){
		"names": func(w *world, _ *client, name string) {
			chest := chests.Spawn(w.server, Chest{Mesh: name})
			w.step(1)
			chest.Destroy()
		},
		"groups": func(w *world, _ *client, name string) {
			chest := chests.Spawn(w.server, Chest{})
			must(t, errors.Join(w.graph().AddGroup(name), chest.ShareWith(name)))
			chest.Destroy()
			w.step(1)
			must(t, w.graph().RemoveGroup(name))
		},
		"placed actors that are referred to": func(w *world, _ *client, _ string) {
			door := doors.Place(w.server, gateway, gatewayState)
			pet := pets.Spawn(w.server, Pet{Guards: door.Ref()})
			w.step(1)
			door.Destroy()
			pet.Destroy()
		},
		"levels": func(w *world, c *client, name string) {
			at := replication.Placement{Name: "gate", Level: name}
			door := doors.Place(w.server, at, gatewayState)
			_, err := doors.PlaceReplica(c.Client, at, gatewayState)
			must(t, errors.Join(err, c.LoadLevel(name)))
			w.step(2)
			door.Destroy()
			w.server.ForgetLevel(name)
			c.ForgetLevel(name)
		},
	} {
		w := newWorld(t, "")
		client, _ := w.joinWithGateway(here)
		n := 0
		run := func(times int) {
			for range times {
				n++
				churn(w, client, fmt.Sprint("a name of some length, number ", n))
				client.events, client.up.all, client.down.all = nil, nil, nil
			}
		}
		run(2000)

		wantBetween(t, "the bytes left by "+what, heapGrowth(func() { run(many(20_000)) }), 0, 400<<10)
		must(t, client.Err())
		runtime.KeepAlive(w)
	}
}
