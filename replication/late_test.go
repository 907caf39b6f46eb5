package replication_test

import (
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
	"github.com/repgraph/repgraph/spatial"
)

func TestTheFewClientsOnLongLossyPathsSeeOnlyTrueStates(t *testing.T) {
	type Runner struct {
		Pos  spatial.Vec3 `rep:"position,step=1"`
		Laps uint8
	}
	stateAt := func(x float64) Runner { return Runner{spatial.Vec3{X: x}, uint8(x / 7)} }
	schema := replication.NewSchema("late")
	runners := replication.NewClass[Runner](schema, "Runner")
	server, err := replication.NewServer(schema, replication.ServerConfig{Workers: 1})
	must(t, err)
	runner, x := runners.Spawn(server, Runner{}), 0.0
	server.OnJoin(func(c *replication.Conn) {
		must(t, server.Graph().SetViewers(c.InGraph(), graph.Viewer{Target: runner.InGraph()}))
	})
	h, changes := replicationtest.New(t, server, func() { x++; runner.Set(stateAt(x)) }), 0

	for i := range 40 {
		client, err := replication.NewClient(schema, replication.ClientConfig{})
		must(t, err)
		runners.OnChange(client, func(r replication.Replica[Runner], old Runner) {
			changes++
			if r.Get() != stateAt(r.Get().Pos.X) || r.Get().Pos.X < old.Pos.X {
				t.Fatalf("client %d went from %v to %v", i, old, r.Get())
			}
		})
		var path netcore.Conditions
		if i >= 37 {
			path = netcore.Conditions{Latency: time.Duration(i-36) * 70 * time.Millisecond, Loss: []float64{0, 0.2, 0.6}[i-37]}
		}
		h.Join(client, nil, memory.DialConfig{Conditions: path})
	}
	h.Run(30 * time.Second)

	if changes < 37*30*second {
		t.Errorf("the clients saw only %d changes", changes)
	}
}
