//go:build unix

package benchmarks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// An op is a frame of a world that has a quarter of mmo, and a gateway, for each game server. A server's time
// has its checkpoints, and the game's own walking.
func BenchmarkShards(b *testing.B) {
	for _, count := range []int{1, 2, 4, 8} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			r := newRealm(b, count)
			r.warmUp()
			r.reset()
			r.front.reset()
			r.stored = 0
			before := r.total().HandedOver
			for runtime.GC(); b.Loop(); {
				r.frame(true)
			}
			r.report(b, "server")
			r.front.report(b, "gateway")
			total, each := r.total(), float64(b.N*count)
			b.ReportMetric(float64(r.stored)/1e3/each, "stored-kB")
			b.ReportMetric(float64(total.HandedOver-before)/each, "handovers")
			b.ReportMetric(float64(total.Ghosts)/float64(count), "ghosts")
			for range 20 { // in which those between two servers arrive
				r.frame(false)
			}
			r.check()
		})
	}
}

type realm struct {
	role
	b       *testing.B
	world   *workload.World
	front   *front
	now     time.Time
	random  *rand.Rand
	schema  *replication.Schema
	walkers *replication.Class[pose]
	props   *replication.Class[pose]
	servers []*replication.Server
	shards  []introspect.Shard
	playing []bool
	store   *kv.Client
	stored  int // bytes
}

// Start implements [kv.Store].
func (r *realm) Start(request kv.Request) kv.Operation {
	r.stored += len(request.Value)
	return r.store.Start(request)
}

func newRealm(b *testing.B, count int) *realm {
	s := scenario{size: workload.MMO().Times(float64(count) / 4)}
	r := &realm{
		b: b, world: workload.New(s.size), now: time.Unix(0, 1), random: rand.New(rand.NewPCG(1, 2)),
		schema: replication.NewSchema("shards"), store: kv.NewMemory(1).NewClient(), playing: make([]bool, count),
	}
	r.walkers, r.props = replication.NewClass[pose](r.schema, "Walker"), replication.NewClass[pose](r.schema, "Prop")
	network, side := bus.NewNetwork(1), float64(s.size.Side)
	for i := range count {
		rules := valueOf(policy.Parse("shards", fmt.Appendf(nil, gridPolicy, "unlimited")))
		server := valueOf(replication.NewServer(r.schema, replication.ServerConfig{Policy: rules, Workers: 1}))
		server.OnFault(func(err error) { b.Error(err) })
		server.OnJoin(func(c *replication.Conn) { c.Possess(r.spawn(server, valueOf(strconv.Atoi(c.Peer().Identity)))) })
		shard := valueOf(server.Tools(introspect.Key{}).ShareWorld(r.add(network, i+1), introspect.ShardConfig{
			Store: r, Grid: valueOf(cellmap.NewGrid(0, 0, side, side, side/15.999)),
			Clock: func() time.Time { return r.now }, Background: func(f func()) { f() },
		}))
		b.Cleanup(shard.Stop)
		r.servers, r.shards = append(r.servers, server), append(r.shards, shard)
	}
	r.front = newFront(b, network, count, s, r.schema)
	return r
}

func (r *realm) spawn(server *replication.Server, body int) replication.Actor[pose] {
	var state pose
	if state.set(&r.world.Bodies[body]); body < r.world.Movers {
		return r.walkers.Spawn(server, state)
	}
	return r.props.Spawn(server, state)
}

func (r *realm) warmUp() {
	for range 120 {
		r.frame(false)
	}
	m := r.shards[0].Status().Map
	for i, body := range r.world.Bodies {
		owner := m.Owners[m.Grid.At(float64(body.X), float64(body.Y))]
		if i >= r.world.Conns {
			r.spawn(r.servers[slices.IndexFunc(r.shards, func(s introspect.Shard) bool { return m.Member(s.Status().ID).Number == owner })], i)
			continue
		}
		var client *replication.Client
		if i%(r.world.Conns/realClients) == 0 {
			client = valueOf(replication.NewClient(r.schema, replication.ClientConfig{}))
		}
		r.front.dial(i, float64(body.X/r.world.Side), float64(body.Y/r.world.Side), client)
	}
	for i := range 600 { // in which the ledgers forget the players' first moves
		r.frame(i >= 540)
	}
}

func (r *realm) frame(moving bool) {
	r.now = r.now.Add(frameTime)
	for i, server := range r.servers {
		if !r.playing[i] {
			r.playing[i] = valueOf(r.shards[i].Prepare(r.now))
		}
		if r.playing[i] {
			r.timed(func() {
				if server.Receive(r.now); moving {
					r.walk(server)
				}
				server.Send(r.now)
			})
		}
	}
	r.front.step(r.b, r.now)
}

func (r *realm) walk(server *replication.Server) {
	side := float64(r.world.Side)
	for walker := range r.walkers.All(server) {
		p := walker.Edit()
		p.Yaw += (r.random.Float32() - 0.5) * 0.2
		sin, cos := math.Sincos(float64(p.Yaw))
		if x, y := p.Pos.X+cos*6/workload.TickRate, p.Pos.Y+sin*6/workload.TickRate; min(x, y) < 0 || max(x, y) >= side {
			p.Yaw += math.Pi
		} else {
			p.Pos.X, p.Pos.Y, p.Pos.Z = x, y, 5+math.Sin((x+y)/20)
		}
	}
}

func (r *realm) total() (sum introspect.ShardStatus) {
	for _, shard := range r.shards {
		s := shard.Status()
		sum.HandedOver, sum.Ghosts, sum.Actors = sum.HandedOver+s.HandedOver, sum.Ghosts+s.Ghosts, sum.Actors+s.Actors
	}
	return sum
}

// check has each real client hold the walkers that are near its pawn, where they are.
func (r *realm) check() {
	if actors := r.total().Actors; actors != r.world.Actors {
		r.b.Fatalf("the servers have %d actors of %d", actors, r.world.Actors)
	}
	for player, client := range r.front.real {
		pawn := r.walkers.PawnReplica(client).Get().Pos
		for _, server := range r.servers {
			for walker := range r.walkers.All(server) {
				replica, _ := walker.Ref().Replica(client)
				if at := walker.Get().Pos; at.Distance(pawn) < workload.CullDistance-1 && at.Distance(replica.Get().Pos) > 0.01 {
					r.b.Fatalf("player %d has the walker at %v at %v", player, at, replica.Get().Pos)
				}
			}
		}
	}
}
