package shardsim

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A process is a game server's or a gateway's.
type process struct {
	run      *run
	name     string
	id       feed.ID
	port     *bus.Port
	pauses   int // under way
	hasEnded bool
}

func (p *process) start(r *run, name string) (endpoint *feed.Endpoint) {
	p.run, p.name = r, name
	p.port, endpoint = r.newEndpoint()
	p.id = endpoint.ID()
	r.log("%s starts, as %v", name, endpoint.ID())
	return endpoint
}

func (p *process) isRunning() bool { return p.pauses == 0 && !p.hasEnded }

type gateway struct {
	process
	*replication.Gateway
	network *memory.Network
}

func (r *run) addGateway() {
	g := &gateway{network: memory.NewNetwork(r.Uint64())}
	endpoint := g.start(r, fmt.Sprint("gateway ", len(r.gateways)))
	g.Gateway = replication.NewGateway(introspect.Key{}, endpoint, replication.GatewayConfig{
		Schema: r.build.Schema, Workers: 1, Logger: r.logger(g.name),
		OnServer: func(s *replication.Server) {
			s.OnFault(func(err error) { r.note(soundness, "%s reports: %v", g.name, err) })
		},
	})
	g.watch(endpoint)
	r.gateways = append(r.gateways, g)
}

// watch comes after the engine has set the same hook.
func (p *process) watch(endpoint *feed.Endpoint) {
	endpoint.OnMalformed = func(err error) { p.run.note(soundness, "%s refuses a message: %v", p.name, err) }
}

func (g *gateway) step() {
	if g.isRunning() {
		g.run.must(g.Step(g.run.now, g.network))
		g.hasEnded = g.Status().Drained
	}
}
