package replication_test

import (
	"fmt"
	"slices"
	"sync/atomic"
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

// A Broadcast is a driver that sends every actor to every connection.
type Broadcast struct {
	replication.BasicDriver
	frame   graph.Frame   // the last one planned
	actors  []Entry       // by index
	members []*Subscriber // by index, and nil once disconnected
}

type Entry struct {
	alive     bool
	changedIn graph.Frame
}

type Subscriber struct {
	sentIn map[graph.Channel]graph.Frame // the last plan that sent each actor that it has
	lost   map[graph.Channel]bool
}

func (b *Broadcast) Spawn(string, spatial.Vec3) (graph.Actor, error) {
	b.actors = append(b.actors, Entry{alive: true})
	return graph.Actor{Index: uint32(len(b.actors) - 1), Generation: 1}, nil
}

func (b *Broadcast) Destroy(a graph.Actor) error {
	b.actors[a.Index].alive = false
	return nil
}

func (b *Broadcast) Changed(a graph.Actor) error {
	b.actors[a.Index].changedIn = b.frame + 1
	return nil
}

func (b *Broadcast) Move(a graph.Actor, _ spatial.Vec3) error { return b.Changed(a) }

func (b *Broadcast) Connect(graph.ConnConfig) (graph.Conn, error) {
	b.members = append(b.members, &Subscriber{map[graph.Channel]graph.Frame{}, map[graph.Channel]bool{}})
	return graph.Conn{Index: uint32(len(b.members) - 1), Generation: 1}, nil
}

func (b *Broadcast) Disconnect(c graph.Conn) error {
	b.members[c.Index] = nil
	return nil
}

func (b *Broadcast) Lost(c graph.Conn, channel graph.Channel, _ graph.Part) bool {
	s := b.members[c.Index]
	if s == nil || !b.actors[channel-1].alive {
		return false
	}
	s.lost[channel] = true
	return true
}

func (b *Broadcast) Step(send func(*graph.Plan)) {
	b.frame++
	for i, s := range b.members {
		if s != nil {
			p := b.plan(graph.Conn{Index: uint32(i), Generation: 1}, s)
			send(p)
			s.noteSent(p)
		}
	}
}

func (b *Broadcast) plan(c graph.Conn, s *Subscriber) *graph.Plan {
	p := &graph.Plan{Conn: c, Frame: b.frame, Budget: graph.Unlimited, EnterBudget: graph.Unlimited}
	for i, entry := range b.actors {
		actor, channel := graph.Actor{Index: uint32(i), Generation: 1}, graph.Channel(i+1)
		sentIn, has := s.sentIn[channel]
		switch {
		case has && !entry.alive:
			p.Leaves = append(p.Leaves, graph.Leave{Actor: actor, Channel: channel, Reason: graph.Destroyed})
			delete(s.sentIn, channel)
		case !has && entry.alive:
			p.Enters = append(p.Enters, graph.Enter{Actor: actor, Channel: channel})
		case has && (entry.changedIn > sentIn || s.lost[channel]):
			p.Updates = append(p.Updates, graph.Update{Actor: actor, Channel: channel, Waited: uint32(b.frame - sentIn - 1)})
		}
	}
	clear(s.lost)
	p.Complete = len(p.Enters) == 0
	return p
}

// noteSent leaves what the server could not send to be planned again.
func (s *Subscriber) noteSent(p *graph.Plan) {
	for _, e := range p.Enters {
		if !slices.Contains(p.Unsent, e.Channel) {
			s.sentIn[e.Channel] = p.Frame
		}
	}
	for _, u := range p.Updates {
		if slices.Contains(p.Unsent, u.Channel) {
			s.lost[u.Channel] = true
		} else {
			s.sentIn[u.Channel] = p.Frame
		}
	}
}

func ExampleBasicDriver() {
	schema := replication.NewSchema("plaza")
	figures := replication.NewClass[Figure](schema, "Figure")

	config := replication.ServerConfig{Driver: &Broadcast{}, TickRate: 20}

	server, client, play := playWith(schema, config)
	figures.Spawn(server, Figure{Name: "hermit", Pos: spatial.Vec3{X: 9000}})
	play()
	printNames(figures, client)
	// Output: [hermit]
}

func TestTheManualsDriverConvergesOverABadNetwork(t *testing.T) {
	schema := replication.NewSchema("plaza")
	figures := replication.NewClass[Figure](schema, "Figure")
	server, err := replication.NewServer(schema, replication.ServerConfig{Driver: &Broadcast{}})
	must(t, err)
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	must(t, err)
	var crowd []replication.Actor[Figure]
	for i := range 1000 {
		crowd = append(crowd, figures.Spawn(server, Figure{Name: fmt.Sprintf("%100d", i)}))
	}
	h := replicationtest.New(t, server, nil)
	h.Join(client, nil, memory.DialConfig{Conditions: netcore.Conditions{Loss: 0.2, Latency: time.Second / 10}})

	for frame := range 50 {
		crowd[0].Destroy()
		crowd = append(crowd[1:], figures.Spawn(server, Figure{}))
		for _, f := range crowd[frame*10:] {
			f.Edit().Pos.X++
		}
		h.Step()
	}

	h.Until("the client has the server's world", func() bool {
		return client.Stats().Replicas == len(crowd) && !slices.ContainsFunc(crowd, func(f replication.Actor[Figure]) bool {
			replica, ok := f.Ref().Replica(client)
			return !ok || replica.Get() != f.Get()
		})
	})
}

const plazaPolicy = `
version: 1
nodes:
  world: {type: grid}
classes:
  Figure: {route: world}
`

func ExampleDriver_graph() {
	schema := replication.NewSchema("plaza")
	figures := replication.NewClass[Figure](schema, "Figure")
	rules, err := policy.Parse("policy.yaml", []byte(plazaPolicy))
	check(err)

	g, err := rules.Build()
	check(err)
	config := replication.ServerConfig{Driver: g}

	server, client, play := playWith(schema, config)
	check(firstConn(server).SetViewers(replication.Viewer{}))
	figures.Spawn(server, Figure{Name: "guard"})
	figures.Spawn(server, Figure{Name: "hermit", Pos: spatial.Vec3{X: 9000}})
	play()
	printNames(figures, client)
	// Output: [guard]
}

// An EnterCounter is a graph that counts the enters that it plans.
type EnterCounter struct {
	*graph.Graph
	enters atomic.Int64
}

func (c *EnterCounter) Step(send func(*graph.Plan)) {
	c.Graph.Step(func(p *graph.Plan) {
		c.enters.Add(int64(len(p.Enters))) // this runs on several goroutines at once
		send(p)
	})
}

func ExampleDriver_wrapper() {
	schema := replication.NewSchema("plaza")
	figures := replication.NewClass[Figure](schema, "Figure")
	rules, err := policy.Parse("policy.yaml", []byte(plazaPolicy))
	check(err)
	g, err := rules.Build()
	check(err)

	counter := &EnterCounter{Graph: g}
	config := replication.ServerConfig{Driver: counter}

	server, _, play := playWith(schema, config)
	check(firstConn(server).SetViewers(replication.Viewer{}))
	figures.Spawn(server, Figure{Name: "guard"})
	figures.Spawn(server, Figure{Name: "hermit", Pos: spatial.Vec3{X: 9000}})
	play()
	fmt.Println(counter.enters.Load())
	// Output: 1
}
