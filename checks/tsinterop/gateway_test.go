package tsinterop_test

import (
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// useGateways has the client play through the newest gateway, and gives it acts with which to lose that.
func (r *relay) useGateways(t *testing.T, z *zoo, dial memory.DialConfig) {
	t.Helper()
	cluster, lastID := bus.NewNetwork(1), feed.ID(0)
	newEndpoint := func() *feed.Endpoint {
		lastID++
		return feed.NewEndpoint(cluster.NewPort(), lastID)
	}
	if err := r.server.Tools(introspect.Key{}).ServeGateways(newEndpoint()); err != nil {
		t.Fatal(err)
	}
	var gateway *replication.Gateway
	var network *memory.Network
	replace := func() {
		network = memory.NewNetwork(1)
		gateway = replication.NewGateway(introspect.Key{}, newEndpoint(), replication.GatewayConfig{
			Workers: 1, Logger: zerolog.Nop(),
			OnServer: func(s *replication.Server) { s.OnFault(func(err error) { t.Error(err) }) },
		})
	}
	tick := r.tick
	r.tick = func() {
		if err := gateway.Step(relayStart.Add(r.nextTick), network); err != nil {
			t.Error(err)
		}
		tick()
	}
	doomed := z.beasts.Spawn(r.server, Beast{})
	r.acts = map[string]func(){
		"dial":    func() { r.end = must(network.Dial(dial)) },
		"break":   func() { r.end.Break() },
		"drain":   func() { gateway.Drain() },
		"replace": replace,
		"churn": func() {
			doomed.Destroy()
			doomed = z.beasts.Spawn(r.server, Beast{})
		},
		"kill": func() {
			replace()
			r.end.Break()
		},
	}
	// Each Feed is answered to its sender alone too, which gives the call a tag.
	z.feed.Handle(r.server, func(conn *replication.Conn, b replication.Actor[Beast], c Count) {
		r.reply.Ran = append(r.reply.Ran, c.N)
		r.server.Report(z.roar.To(conn, b, c))
	})
	replace()
	r.nextTick = -time.Second // in which the gateway gets ready
	r.catchUp(0)
	r.acts["dial"]()
}
