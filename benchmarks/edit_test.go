package benchmarks

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// stride is coprime to every size here, so that the edits jump about and reach all.
const stride = 7919

type chest struct {
	Items replication.List[uint16, item] `rep:"count=20000"`
}

func BenchmarkOneEditOfAKeyedList(b *testing.B) {
	for _, n := range []int{200, 2_000, 20_000} {
		b.Run(fmt.Sprint("elements=", n), func(b *testing.B) {
			schema := replication.NewSchema("edit")
			chests := replication.NewClass[chest](schema, "Thing")
			p := newPair(b, schema)
			held := chests.Spawn(p.server, chest{})
			for slot := range uint16(n) {
				held.Edit().Items.Set(slot, item{slot, 1})
			}
			p.timeEdits(b, func(i int) {
				slot := uint16(i * stride % n)
				it, _ := held.Get().Items.Get(slot)
				it.Count++
				held.Edit().Items.Set(slot, it)
			})
			if r, _ := held.Ref().Replica(p.client); !maps.Equal(maps.Collect(r.Get().Items.All()), maps.Collect(held.Get().Items.All())) {
				b.Fatal("the client has the wrong items")
			}
		})
	}
}

func BenchmarkOneEditOfASubobject(b *testing.B) {
	for _, n := range []int{100, 1_000, 10_000} {
		b.Run(fmt.Sprint("subobjects=", n), func(b *testing.B) {
			schema := replication.NewSchema("edit")
			ships := replication.NewClass[item](schema, "Thing")
			cannons := replication.NewClass[weapon](schema, "Cannon", replication.Subobject())
			p := newPair(b, schema)
			ship := ships.Spawn(p.server, item{})
			var all []replication.Actor[weapon]
			for range n {
				all = append(all, cannons.Attach(ship, weapon{}))
			}
			p.timeEdits(b, func(i int) { all[i*stride%n].Edit().Shots++ })
			for _, cannon := range all {
				if r, held := cannon.Ref().Replica(p.client); !held || r.Get() != cannon.Get() {
					b.Fatalf("the client has %+v, want %+v", r.Get(), cannon.Get())
				}
			}
		})
	}
}

// A pair is a server and one client, which gets every actor of the class Thing.
type pair struct {
	server  *replication.Server
	client  *replication.Client
	network *memory.Network
	link    *memory.Client
	now     time.Time
}

func newPair(b *testing.B, schema *replication.Schema) *pair {
	rules, err := policy.Parse("edit", []byte(`
version: 1
connection: {bandwidth: unlimited}
nodes: {everyone: {type: always_relevant}}
classes: {Thing: {route: everyone}}
`))
	must(b, err)
	p := &pair{network: memory.NewNetwork(1), now: time.Unix(1, 0)}
	p.server, err = replication.NewServer(schema, replication.ServerConfig{Policy: rules, Workers: 1})
	must(b, err)
	p.server.OnFault(func(err error) { b.Fatal(err) })
	p.client, err = replication.NewClient(schema, replication.ClientConfig{})
	must(b, err)
	p.link, err = p.network.Dial(memory.DialConfig{})
	must(b, err)
	return p
}

func (p *pair) frame(timed func(func()), edit func()) {
	p.now = p.now.Add(time.Second / time.Duration(p.server.TickRate()))
	timed(func() {
		p.server.Receive(p.now, p.network)
		edit()
		p.server.Send(p.now, p.network)
	})
	p.client.Receive(p.now, p.link)
	p.client.Send(p.now, p.link)
}

// timeEdits reports the server's time and bytes for a whole frame with one edit.
func (p *pair) timeEdits(b *testing.B, edit func(i int)) {
	const framesToJoin = 300
	for range framesToJoin {
		p.frame(untimed, func() {})
	}
	if !p.client.Complete() {
		b.Fatal("the client has no first view")
	}
	var server serverClock
	before := p.server.Stats().BytesSent
	for i := 0; b.Loop(); i++ {
		p.frame(server.time, func() { edit(i) })
	}
	server.report(b)
	b.ReportMetric(float64(p.server.Stats().BytesSent-before)/float64(b.N), "B/edit")
}
