package replication_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
)

type belonging struct{ Name string }

// An estate gives each client a pawn, which owns a bag, which owns a coin.
type estate struct {
	*replicationtest.Harness
	schema *replication.Schema
	things *replication.Class[belonging]
	server *replication.Server
}

func newEstate(t *testing.T) *estate {
	schema := replication.NewSchema("estate")
	things := replication.NewClass[belonging](schema, "Thing")
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	must(t, err)
	server.OnJoin(func(c *replication.Conn) {
		c.Possess(things.Spawn(server, belonging{c.Peer().Identity}))
		for owner, i := c.Pawn(), 0; i < 2; i++ {
			thing := things.Spawn(server, belonging{c.Peer().Identity})
			server.Report(server.Graph().SetOwnerActor(thing.InGraph(), owner.InGraph()))
			owner = thing.AnyActor
		}
	})
	return &estate{replicationtest.New(t, server, nil), schema, things, server}
}

func (e *estate) join(t *testing.T, name string) *replication.Client {
	client, err := replication.NewClient(e.schema, replication.ClientConfig{})
	must(t, err)
	e.Join(client, nil, memory.DialConfig{Identity: name})
	return client
}

func TestALeaversWholeChainOfActorsCanBeDestroyed(t *testing.T) {
	e := newEstate(t)
	e.server.OnLeave(func(c *replication.Conn, _ netcore.Reason) {
		for o := range c.Owned() {
			o.Destroy()
		}
	})
	leaver := e.join(t, "leaver")
	e.join(t, "stayer")
	leaver.Close()
	e.Until("one has left", func() bool { return e.server.Stats().Connections == 1 })

	var left []string
	for thing := range e.things.All(e.server) {
		left = append(left, thing.Get().Name)
	}
	if !slices.Equal(left, []string{"stayer", "stayer", "stayer"}) {
		t.Errorf("the actors left belong to %v", left)
	}
}

func TestOwnedReplicaIsTheClientsOwnOrNotPresent(t *testing.T) {
	e := newEstate(t)
	first, second := e.join(t, "first"), e.join(t, "second")
	want(t, "the first's", e.things.OwnedReplica(first).Get().Name, "first")
	want(t, "the second's", e.things.OwnedReplica(second).Get().Name, "second")

	for thing := range e.things.All(e.server) {
		must(t, thing.SetOwner(nil))
	}
	e.Until("the client owns nothing", func() bool { return !e.things.OwnedReplica(first).Present() })
	want(t, "it still has its pawn", first.Stats().Replicas, 1)
}

func TestAReportedErrorIsAFaultAndNilIsNot(t *testing.T) {
	e := newEstate(t)
	mistake := errors.New("a mistake")
	e.server.Report(nil)
	e.server.Report(mistake)
	want(t, "the faults", e.Faults(), []error{mistake})
	want(t, "their count", e.server.Stats().Faults, 1)
}

func TestThePawnOfAnActorsMissingOwnerIsNotAlive(t *testing.T) {
	e := newEstate(t)
	pawn := e.things.Pawn(e.things.Spawn(e.server, belonging{"stray"}).Owner())
	pawn.Edit().Name = "scratch"
	want(t, "alive", pawn.Alive(), false)
	want(t, "its state", pawn.Get(), belonging{})
}
