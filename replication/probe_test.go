package replication_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A weighingProbe notes a frame's phases, and weighs all that is planned in it.
type weighingProbe struct {
	server *replication.Server
	phases []graph.Phase
	bits   map[string]int
}

func (w *weighingProbe) Begin(phase graph.Phase) { w.phases = append(w.phases, phase) }

func (w *weighingProbe) Planned(p *graph.Plan) {
	add := func(field string, bits int) { w.bits[field] += bits }
	for _, e := range p.Enters {
		w.server.Tools(introspect.Key{}).Weigh(p, e.Actor, e.Channel, add)
	}
	for _, u := range p.Updates {
		w.server.Tools(introspect.Key{}).Weigh(p, u.Actor, u.Channel, add)
	}
}

func TestAProbeHearsEachPhaseAndWeighsWhatWasSent(t *testing.T) {
	type Gem struct{ Glow uint8 }
	type Safe struct {
		Gold   uint32 `rep:"min=0,max=1000000"`
		Locked bool
		Code   uint8 `rep:"to=owner"`
	}
	schema := replication.NewSchema("weigh")
	safes, gems := replication.NewClass[Safe](schema, "Safe"), replication.NewClass[Gem](schema, "Gem", replication.Subobject())
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	if err != nil {
		t.Fatal(err)
	}
	network, now := memory.NewNetwork(1), time.Unix(1, 0)
	link, _ := network.Dial(memory.DialConfig{})
	client, _ := replication.NewClient(schema, replication.ClientConfig{})
	settle := func() {
		for range 8 {
			now = now.Add(time.Second / 30)
			server.Receive(now, network)
			server.Send(now, network)
			client.Receive(now, link)
			client.Send(now, link)
		}
	}
	const count = 100
	// weigh checks the bits of the fields, and that with the rest they fill the packets.
	weigh := func(want map[string]int, subobjects bool) {
		t.Helper()
		probe, before := &weighingProbe{server: server, bits: map[string]int{}}, server.Stats()
		server.SetProbe(probe)
		server.Receive(now, network)
		server.Send(now, network)
		server.SetProbe(nil)

		if !slices.Equal(probe.phases, []graph.Phase{"receive", "game", "commit", "prepare", "connections", "flush", "idle"}) {
			t.Errorf("phases: %q", probe.phases)
		}
		weighed := 0
		for _, bits := range probe.bits {
			weighed += bits
		}
		const packetHeader = 16
		after := server.Stats()
		if rest := int(after.BytesSent-before.BytesSent) - weighed/8; rest < 0 || rest > packetHeader*int(after.PacketsSent-before.PacketsSent) {
			t.Errorf("%d bytes were sent and not weighed: %v", rest, probe.bits)
		}
		if probe.bits["(subobjects)"] > 0 != subobjects {
			t.Errorf("subobjects: %v", probe.bits)
		}
		delete(probe.bits, "(header)")
		delete(probe.bits, "(subobjects)")
		if !maps.Equal(probe.bits, want) {
			t.Errorf("got %v, want %v", probe.bits, want)
		}
		settle()
	}

	settle()
	for range count {
		safes.Spawn(server, Safe{Gold: 5, Locked: true, Code: 1})
	}
	weigh(map[string]int{"Gold": 20 * count, "Locked": count}, false)
	for safe := range safes.All(server) {
		safe.Edit().Gold++
	}
	weigh(map[string]int{"Gold": 20 * count}, false)
	for safe := range safes.All(server) {
		gems.Attach(safe.AnyActor, Gem{Glow: 3})
	}
	weigh(map[string]int{}, true)
}
