package replication_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
	"github.com/repgraph/repgraph/spatial"
)

type (
	townsman struct {
		Pos  spatial.Vec3 `rep:"position"`
		Ammo int          `rep:"to=owner"`
	}
	townPurse struct{ Gold int }
)

// A town is a small game that leaves all it can to the graph's defaults. Each
// client gets a pawn, and a greeting on it.
type town struct {
	*replicationtest.Harness
	t      *testing.T
	schema *replication.Schema
	men    *replication.Class[townsman]
	purses *replication.Class[townPurse]
	greet  *replication.ActorCall[townsman, struct{}]
	server *replication.Server
	conns  []*replication.Conn
}

func newTown(t *testing.T, rules string, options ...policy.Option) *town {
	w := &town{t: t, schema: replication.NewSchema("town")}
	w.men, w.purses = replication.NewClass[townsman](w.schema, "Man"), replication.NewClass[townPurse](w.schema, "Purse")
	w.greet = replication.NewActorCall[struct{}](w.men, "Greet", replication.Reliable)
	p, err := policy.Parse("town.yaml", []byte(rules), options...)
	must(t, err)
	w.server, err = replication.NewServer(w.schema, replication.ServerConfig{Policy: p})
	must(t, err)
	w.server.OnJoin(func(c *replication.Conn) {
		pawn := w.men.Spawn(w.server, townsman{Ammo: 3})
		c.Possess(pawn)
		must(t, w.greet.To(c, pawn, struct{}{}))
		w.conns = append(w.conns, c)
	})
	w.Harness = replicationtest.New(t, w.server, nil)
	return w
}

func (w *town) newClient() *replication.Client {
	client, err := replication.NewClient(w.schema, replication.ClientConfig{})
	must(w.t, err)
	return client
}

func (w *town) join() *replication.Client {
	client := w.newClient()
	w.Join(client, nil, memory.DialConfig{})
	return client
}

// rush dials for all the clients at once, which the harness cannot, and returns
// a function that plays a frame.
func (w *town) rush(clients []*replication.Client, conditions netcore.Conditions) (step func()) {
	network, now := memory.NewNetwork(1), time.Unix(1e9, 0)
	links := make([]*memory.Client, len(clients))
	for i := range links {
		var err error
		links[i], err = network.Dial(memory.DialConfig{Conditions: conditions})
		must(w.t, err)
	}
	return func() {
		now = now.Add(time.Second / 30)
		w.server.Receive(now, network)
		w.server.Send(now, network)
		for i, client := range clients {
			client.Receive(now, links[i])
			client.Send(now, links[i])
		}
	}
}

func inTown[T any](c *replication.Client, a replication.Actor[T]) bool {
	_, ok := a.Ref().Replica(c)
	return ok
}

func TestClientsThatWaitToJoinLoseNoCallAndNoTearOff(t *testing.T) {
	for _, link := range []netcore.Conditions{{}, {Loss: 0.2, Latency: 60 * time.Millisecond}} {
		w := newTown(t, "connection: {joins_per_frame: 1, max_channels: 3}")
		crier, ragdoll := w.men.Spawn(w.server, townsman{}), w.men.Spawn(w.server, townsman{})
		greetings, tearOffs := 0, 0
		var clients []*replication.Client
		for range 40 {
			client := w.newClient()
			clients = append(clients, client)
			w.greet.Handle(client, func(replication.Replica[townsman], struct{}) { greetings++ })
			w.men.OnLeave(client, func(_ replication.Replica[townsman], why replication.Reason) {
				if why == replication.TornOff {
					tearOffs++
				}
			})
		}
		step := w.rush(clients, link)
		for frame := 0; len(w.conns) < 40 && frame < 150; frame++ {
			step()
		}
		must(t, errors.Join(w.greet.ToAll(crier, struct{}{}), ragdoll.TearOff()))
		for range 150 {
			step()
		}
		want(t, "the greetings and tear-offs", []int{greetings, tearOffs}, []int{80, 40})
	}
}

func TestAnUnroutedPurseReachesItsOwnerAloneAndThenNobody(t *testing.T) {
	w := newTown(t, "version: 1")
	owner, stranger := w.join(), w.join()
	mine, common := w.purses.Spawn(w.server, townPurse{777}), w.purses.Spawn(w.server, townPurse{1})
	must(t, mine.SetOwner(w.conns[0]))
	w.Run(time.Second)
	want(t, "who has which", []bool{inTown(owner, mine), inTown(stranger, mine), inTown(stranger, common)}, []bool{true, false, true})
	owner.Close()
	w.Run(3 * time.Second)
	want(t, "the stranger has it", inTown(stranger, mine), false)
}

func TestAHalfSavedPolicyIsRefusedAndRevealsNothing(t *testing.T) {
	const head = "nodes: {world: grid, mine: per_connection}\nclasses:\n  Man: {route: world}\n"
	w := newTown(t, head+"  Purse: {route: mine}\n")
	stranger, vault := w.join(), w.purses.Spawn(w.server, townPurse{777})
	cut, err := policy.Parse("town.yaml", []byte(head))
	must(t, err)
	wantError(t, w.server.SetPolicy(cut), `class "Purse"`, "give it a route")
	w.Run(time.Second)
	want(t, "the stranger has it", inTown(stranger, vault), false)
}

func TestAnEnemyThatGoesOutOfSightLeavesAndThePawnStays(t *testing.T) {
	visible := true
	w := newTown(t, "nodes: {fog: {type: filter, predicate: sight}}",
		policy.WithPredicate("sight", func(*graph.Graph, graph.Conn, graph.Actor) bool { return visible }))
	enemy := w.men.Spawn(w.server, townsman{})
	client := w.join()
	want(t, "the enemy in sight is there", inTown(client, enemy), true)
	visible = false
	w.Run(300 * time.Millisecond)
	want(t, "the enemy and the pawn", []bool{inTown(client, enemy), inTown(client, w.men.Pawn(w.conns[0]))}, []bool{false, true})
}

func TestAFormerPawnIsNoLongerOwnedAndKeepsItsSecrets(t *testing.T) {
	w := newTown(t, "version: 1")
	client := w.join()
	corpse := w.men.Pawn(w.conns[0])
	w.conns[0].Possess(w.men.Spawn(w.server, townsman{}))
	w.Run(time.Second)
	shown, ok := corpse.Ref().Replica(client)
	if !ok || shown.Owned() || shown.Get().Ammo != 0 || len(slices.Collect(w.conns[0].Owned())) != 1 {
		t.Errorf("the corpse is there: %v; owned: %v; with %+v", ok, shown.Owned(), shown.Get())
	}
}
