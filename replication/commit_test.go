package replication_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type crate struct {
	Pos    spatial.Vec3 `rep:"position,step=1"`
	Weight uint8        `rep:"max=9"`
}

func crateServer(t *testing.T, declare func(*replication.Class[crate])) (*replication.Server, *replication.Class[crate]) {
	t.Helper()
	schema := replication.NewSchema("crates")
	crates := replication.NewClass[crate](schema, "Crate")
	if declare != nil {
		declare(crates)
	}
	server, err := replication.NewServer(schema, replication.ServerConfig{Workers: 1})
	must(t, err)
	return server, crates
}

// Two workers would race on an object that was listed twice.
func TestAnActorInThePlaceOfOneMarkedAsItWentIsCommittedOnce(t *testing.T) {
	var burst *replication.ActorCall[crate, struct{}]
	server, crates := crateServer(t, func(c *replication.Class[crate]) {
		burst = replication.NewActorCall[struct{}](c, "Burst", replication.Reliable)
	})
	commits := map[replication.ID]int{}
	crates.BeforeReplicate(server, func(a replication.Actor[crate]) { commits[a.ID()]++ })
	outer, inner := crates.Spawn(server, crate{}), crates.Spawn(server, crate{})
	owner, err := server.Graph().Connect(graph.ConnConfig{})
	must(t, err)
	must(t, server.Graph().SetOwner(outer.InGraph(), owner))
	must(t, server.Graph().SetOwnerActor(inner.InGraph(), outer.InGraph()))
	server.Send(time.Unix(1, 0))

	// Their calls keep both to the end of the frame, where inner loses its owner.
	for _, a := range []replication.Actor[crate]{outer, inner} {
		must(t, burst.ToAll(a, struct{}{}))
		a.Destroy()
	}
	server.Send(time.Unix(2, 0))
	clear(commits)
	crates.Spawn(server, crate{})
	crates.Spawn(server, crate{})
	server.Send(time.Unix(3, 0))

	for id, n := range commits {
		if n != 1 {
			t.Errorf("actor %d was committed %d times in one frame", id, n)
		}
	}
}

func TestAFaultHookMayDestroyAnActorThatHasJustMoved(t *testing.T) {
	server, crates := crateServer(t, nil)
	bad, other := crates.Spawn(server, crate{}), crates.Spawn(server, crate{})
	server.Send(time.Unix(1, 0))
	var faults []error
	server.OnFault(func(err error) {
		faults = append(faults, err)
		if other.Alive() {
			other.Destroy()
		}
	})

	bad.Edit().Weight = 10
	other.Edit().Pos.X++
	server.Send(time.Unix(2, 0))

	if len(faults) != 1 {
		t.Errorf("one bad value made these faults: %v", faults)
	}
}

func TestAFaultHookMayMendTheValue(t *testing.T) {
	server, crates := crateServer(t, nil)
	a := crates.Spawn(server, crate{})
	server.Send(time.Unix(1, 0))
	server.OnFault(func(error) { a.Edit().Pos.X = 5 })

	a.Edit().Pos.X = math.NaN()
	server.Send(time.Unix(2, 0))
	server.Send(time.Unix(3, 0))

	if at := server.Graph().Position(a.InGraph()); at.X != 5 {
		t.Errorf("the actor is at %v", at)
	}
}

func TestAFaultHookMaySpawnWithoutLosingTheOtherFields(t *testing.T) {
	type crate struct {
		Weight uint8 `rep:"max=9"`
		Tilt   float32
	}
	schema := replication.NewSchema("crates")
	crates := replication.NewClass[crate](schema, "Crate")
	server, err := replication.NewServer(schema, replication.ServerConfig{Workers: 1, FindUnmarkedWrites: true})
	must(t, err)
	a := crates.Spawn(server, crate{})
	server.Send(time.Unix(1, 0))
	server.OnFault(func(err error) {
		if errors.Is(err, replication.ErrUnmarked) {
			t.Errorf("an edit was not committed: %v", err)
		}
		for range 100 { // enough to move the class's table
			crates.Spawn(server, crate{})
		}
	})

	a.Set(crate{Weight: 10, Tilt: 1})
	server.Send(time.Unix(2, 0))
}

func TestAFaultHookSeesNoHalfSpawnedActor(t *testing.T) {
	server, crates := crateServer(t, nil)
	var whole int
	server.OnFault(func(error) {
		for a := range crates.All(server) {
			if server.Graph().Alive(a.InGraph()) {
				whole++
			}
		}
	})

	crates.Spawn(server, crate{Weight: 10})

	want(t, "actors that the hook found in the graph", whole, 1)
}
