package clustered

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// A realm is a world of several game servers. It has two cells, which meet where x is zero.
type realm struct {
	*world
	store    *kv.Memory
	shards   []*shard
	populate func(*replication.Server)

	lease         time.Duration // of the servers that are added next
	joins, leaves int
}

type shard struct {
	*replication.Server
	introspect.Shard
	port            *bus.Port
	store           *kv.Client
	playing, paused bool
	expected        error // fault
	faults          int
}

var twoCells = cellmap.Grid{West: -1000, South: -500, Side: 1000, Columns: 2, Rows: 1}

// newRealm returns one whose first server has the west, and whose second has the east.
func newRealm(t *testing.T, populate func(*replication.Server)) (r *realm, west, east *shard) {
	t.Helper()
	r = &realm{world: &world{T: t, now: time.Unix(1e9, 0), bus: bus.NewNetwork(1)}, store: kv.NewMemory(1), populate: populate}
	r.send, r.receive = r.sendAll, r.receiveAll
	west, east = r.addShard(), r.addShard()
	r.until("each has a cell", func() bool { m := west.Status().Map; return m.Founded && m.Owners[0] != m.Owners[1] })
	r.play(30)
	return r, west, east
}

func (r *realm) addShard() *shard {
	r.Helper()
	sh := r.startShard(schema)
	orders.Handle(sh.Server, func(_ *replication.Conn, n note) { r.ordered = append(r.ordered, n.Text) })
	hits.Handle(sh.Server, func(u replication.Actor[unit], damage int32) { u.Edit().Health -= damage })
	return r.await(sh)
}

func (r *realm) await(sh *shard) *shard {
	r.Helper()
	r.until("the server plays", func() bool { return sh.playing && sh.Status().Lease.Ready })
	return sh
}

func (r *realm) startShard(build *replication.Schema) *shard {
	server, err := replication.NewServer(build, replication.ServerConfig{Workers: 1, Logger: zerolog.Nop()})
	r.must(err)
	port, endpoint := r.newEndpoint()
	sh := &shard{Server: server, port: port, store: r.store.NewClient()}
	server.OnFault(func(err error) {
		if sh.faults++; !errors.Is(err, sh.expected) && !errors.Is(err, sh.Err()) {
			r.onFault(err)
		}
	})
	server.OnJoin(func(*replication.Conn) { r.joins++ })
	server.OnLeave(func(*replication.Conn, netcore.Reason) { r.leaves++ })
	sh.Shard, err = server.Tools(introspect.Key{}).ShareWorld(endpoint, introspect.ShardConfig{
		Store: sh.store, Grid: twoCells, Lease: r.lease, Name: fmt.Sprint("server", len(r.shards)),
		Clock: func() time.Time { return r.now }, Background: func(f func()) { f() },
		Populate: func() {
			if r.populate != nil {
				r.populate(server)
			}
		},
	})
	r.must(err)
	r.Cleanup(sh.Stop)
	r.shards = append(r.shards, sh)
	return sh
}

func (r *realm) sendAll() {
	for _, sh := range r.living() {
		sh.Send(r.now)
	}
}

func (r *realm) receiveAll() {
	for _, sh := range r.shards {
		if !sh.paused && !sh.playing {
			sh.playing, _ = sh.Prepare(r.now) // which is a fault too
		}
		if !sh.paused && sh.playing {
			sh.Receive(r.now)
		}
	}
}

func (r *realm) setFaults(faults bus.Faults) {
	for _, sh := range r.shards {
		sh.port.Faults = faults
	}
	for _, g := range r.gateways {
		g.port.Faults = faults
	}
}

func (r *realm) living() (shards []*shard) {
	for _, sh := range r.shards {
		if sh.playing && !sh.paused && sh.Err() == nil {
			shards = append(shards, sh)
		}
	}
	return shards
}

// find returns an actor where it is written, and that server, or nil between two.
func (r *realm) find(id replication.ID) (found replication.Actor[unit], owner *shard) {
	r.Helper()
	for _, sh := range r.living() {
		if h, ok := sh.Actor(id); ok && !h.IsGhost() {
			if owner != nil {
				r.Fatalf("two servers have actor %d", id)
			}
			found, _ = units.Of(h)
			owner = sh
		}
	}
	return found, owner
}

// move puts an actor somewhere, and waits for its server to be the one there.
func (r *realm) move(id replication.ID, x float64, to *shard) replication.Actor[unit] {
	r.Helper()
	u, _ := r.find(id)
	u.Edit().Pos = at(x)
	r.until("it has been handed over", func() bool { _, owner := r.find(id); return owner == to })
	u, _ = r.find(id)
	return u
}

// enter connects a client, and returns its pawn once that is on a server.
func (r *realm) enter(g *gateway, x float64, on *shard) (*client, replication.ID) {
	r.Helper()
	c, identity := r.dial(g)
	r.until("the client has joined", func() bool { return r.connOf(identity) != nil })
	conn := r.connOf(identity)
	home := r.shards[slices.IndexFunc(r.shards, func(sh *shard) bool { return slices.Contains(slices.Collect(sh.Conns()), conn) })]
	pawn := units.Spawn(home.Server, unit{Pos: at(x), Kind: identity})
	conn.Possess(pawn)
	id := pawn.ID()
	r.move(id, x, on)
	r.settle()
	c.events = nil
	return c, id
}

func (r *realm) connOf(identity string) *replication.Conn {
	for _, sh := range r.living() {
		for conn := range sh.Conns() {
			if conn.Peer().Identity == identity {
				return conn
			}
		}
	}
	return nil
}

func (c *client) stateByID(id replication.ID) unit {
	for r := range units.Replicas(c.Client) {
		if r.ID() == id {
			return r.Get()
		}
	}
	return unit{}
}
