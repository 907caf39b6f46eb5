package replication_test

import (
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
