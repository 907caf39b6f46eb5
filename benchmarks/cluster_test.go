//go:build unix

package benchmarks

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// These benchmarks step every process of a cluster in turn, on one goroutine and a bus in memory. So they
// count the bytes and the messages that NATS would carry, but not the time that it would take for them.

const frameTime = time.Second / workload.TickRate

func valueOf[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func processTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A role is the processes of one kind, and what they have cost.
type role struct {
	endpoints []*feed.Endpoint
	spent     time.Duration
	before    feed.Stats
}

func (r *role) add(network *bus.Network, id int) *feed.Endpoint {
	r.endpoints = append(r.endpoints, feed.NewEndpoint(network.NewPort(), feed.ID(id)))
	return r.endpoints[len(r.endpoints)-1]
}

func (r *role) timed(f func()) {
	began := processTime()
	f()
	r.spent += processTime() - began
}

func (r *role) traffic() (sum feed.Stats) {
	for _, e := range r.endpoints {
		s := e.Stats()
		sum.BytesSent, sum.MessagesSent = sum.BytesSent+s.BytesSent+s.BytesReceived, sum.MessagesSent+s.MessagesSent+s.MessagesReceived
	}
	return sum
}

func (r *role) reset() { r.spent, r.before = 0, r.traffic() }

// report gives the mean for one process and one frame. Its traffic is in both directions.
func (r *role) report(b *testing.B, name string) {
	each, now := float64(b.N*max(len(r.endpoints), 1)), r.traffic()
	b.ReportMetric(float64(r.spent)/1e6/each, name+"-ms")
	if r.endpoints != nil {
		b.ReportMetric(float64(now.BytesSent-r.before.BytesSent)/1e3/each, name+"-kB")
		b.ReportMetric(float64(now.MessagesSent-r.before.MessagesSent)/each, name+"-messages")
	}
}

// A front is some gateways, each with the players of one region.
type front struct {
	role
	gateways []*replication.Gateway
	networks []*network
	real     map[int]*replication.Client // by player
}

func newFront(b *testing.B, network *bus.Network, count int, s scenario, schema *replication.Schema) *front {
	f := &front{real: map[int]*replication.Client{}}
	for i := range count {
		f.gateways = append(f.gateways, replication.NewGateway(introspect.Key{}, f.add(network, 100+i), replication.GatewayConfig{
			Workers: 1, OnServer: func(s *replication.Server) { s.OnFault(func(err error) { b.Error(err) }) },
		}))
		f.networks = append(f.networks, newNetwork(s))
		f.networks[i].hello = valueOf(helloOf(schema))
	}
	return f
}

func (f *front) step(b *testing.B, now time.Time) {
	for i, g := range f.gateways {
		f.timed(func() {
			if err := g.Step(now, f.networks[i]); err != nil {
				b.Fatal(err)
			}
		})
		f.networks[i].exchange(now)
	}
}

func (f *front) isReady() bool {
	return !slices.ContainsFunc(f.gateways, func(g *replication.Gateway) bool { return !g.Status().Ready })
}

func (f *front) meanActors() (mean float64) {
	for _, g := range f.gateways {
		mean += float64(g.Status().Actors) / float64(len(f.gateways))
	}
	return mean
}

// dial takes where the player is, as shares of the world's side.
func (f *front) dial(player int, x, y float64, client *replication.Client) {
	columns, rows := len(f.gateways), 1
	if columns >= 4 {
		columns, rows = columns/2, 2
	}
	n := f.networks[min(int(y*float64(rows)), rows-1)*columns+min(int(x*float64(columns)), columns-1)]
	n.players = append(n.players, player)
	if n.dial(client); client != nil {
		f.real[player] = client
	}
}

// statuses returns what a player's gateway has given it, in the terms of a game server's graph.
func (f *front) statuses(player int, server *replication.Server) map[graph.Actor]graph.Status {
	statuses := map[graph.Actor]graph.Status{}
	for _, g := range f.gateways {
		for c := range g.Server().Conns() {
			if c.Peer().Identity != strconv.Itoa(player) {
				continue
			}
			for handle, status := range g.Server().Graph().Held(c.InGraph()) {
				mirrored, _ := g.Server().ActorOf(handle)
				own, _ := server.Actor(mirrored.ID())
				statuses[own.InGraph()] = status
			}
		}
	}
	return statuses
}

// An op is a frame. With no gateways it is the plain server, for comparison.
func BenchmarkGateways(b *testing.B) {
	for _, name := range []string{"mmo", "game"} {
		for _, count := range []int{0, 1, 2, 4, 8} {
			b.Run(fmt.Sprintf("%s/%d", name, count), func(b *testing.B) {
				r := valueOf(newRig(valueOf(Config{Workload: name, Workers: 1}.resolve())))
				if count == 0 {
					measureAlone(b, r)
				} else {
					measureGateways(b, r, count)
				}
			})
		}
	}
}

func measureAlone(b *testing.B, r *rig) {
	if err := r.warmUp(b.Context()); err != nil {
		b.Fatal(err)
	}
	var server role
	for runtime.GC(); b.Loop(); {
		r.frame(true, server.timed)
	}
	server.report(b, "server")
}

func measureGateways(b *testing.B, r *rig, count int) {
	var server role
	network := bus.NewNetwork(1)
	if err := r.server.Tools(introspect.Key{}).ServeGateways(server.add(network, 1)); err != nil {
		b.Fatal(err)
	}
	f := newFront(b, network, count, r.scenario, r.schema)
	frame := func(moving bool) {
		r.frame(moving, server.timed)
		f.step(b, r.now)
	}
	for !f.isReady() {
		frame(false)
	}
	dialByRegion(r, f)
	for i := range 240 {
		frame(i >= 120)
	}
	server.reset()
	f.reset()
	for runtime.GC(); b.Loop(); { // a profile can be narrowed to these, by the tag "part"
		pprof.Do(b.Context(), pprof.Labels("part", "server"), func(context.Context) { r.frame(true, server.timed) })
		pprof.Do(b.Context(), pprof.Labels("part", "gateway"), func(context.Context) { f.step(b, r.now) })
	}
	server.report(b, "server")
	f.report(b, "gateway")
	b.ReportMetric(f.meanActors(), "gateway-actors")
	b.ReportMetric(float64(server.spent+f.spent)/1e6/float64(b.N), "all-ms")

	for i := 0; r.paced && i < 300; i++ {
		frame(false)
	}
	for player, client := range f.real { // which in mmo shows that no change is even one frame late
		r.note(r.game.check(r.world, checkedClient{player, client, f.statuses(player, r.server), true}))
	}
	if r.trouble != nil || len(r.conns) != r.size.Conns {
		b.Fatalf("%d players have joined: %v", len(r.conns), r.trouble)
	}
}

func dialByRegion(r *rig, f *front) {
	for player := range r.size.Conns {
		x, y := float64(r.world.Bodies[player].X), float64(r.world.Bodies[player].Y)
		if battle, ok := r.game.(*battleGame); ok {
			x, y = battle.world.Units[player].Pos.X, battle.world.Units[player].Pos.Y
		}
		var client *replication.Client
		if player%(r.size.Conns/realClients) == 0 {
			client = valueOf(replication.NewClient(r.schema, replication.ClientConfig{}))
			if game, ok := r.game.(watchedGame); ok {
				r.note(game.watch(player, client))
			}
		}
		f.dial(player, x/float64(r.size.Side), y/float64(r.size.Side), client)
	}
}
