package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

const mostGateways = 3

// A cluster is the gateways of a run that has them, and the bus between those and its server.
type cluster struct {
	bus      *bus.Network
	home     *process // the game server's
	gateways []*gateway
	moments  []*moment // that some gateway may yet play, oldest first
	lastID   feed.ID
}

// A process is one on the bus.
type process struct {
	port     *bus.Port
	endpoint *feed.Endpoint
	// healsAt is when its partition or its pause ends, or last ended.
	healsAt time.Time
}

// A gateway is one, with the oracle's record of it.
type gateway struct {
	*run
	*process
	core    *replication.Gateway
	network *memory.Network
	clock   clock
	paused  bool

	mirror   *replication.Server // its latest
	mirrored map[graph.Actor]*actor
	seats    []*seat // in the order of their joins
	played   *moment // the last
	// stalledAt is the run's last frame in which it was far behind.
	stalledAt uint64
	// failedAt is the server's frame in which it was to lose its clients, until it has started again.
	failedAt uint64

	// These follow a reload, which it spreads over frames of its own.
	rulesInForce, rulesBefore *rules
	reloads                   bool
}

func (g *gateway) String() string { return fmt.Sprint("gateway ", uint64(g.endpoint.ID())-1) }

// busOnTrueTime is to a bus what [onTrueTime] is to a transport.
type busOnTrueTime struct {
	*bus.Port
	run *run
}

func (b busOnTrueTime) Poll(_ time.Time, take func([]byte, time.Duration)) {
	b.Port.Poll(b.run.now, take)
}

func (r *run) newProcess() *process {
	r.lastID++
	p := &process{port: r.bus.NewPort()}
	p.endpoint = feed.NewEndpoint(busOnTrueTime{p.port, r}, r.lastID)
	p.port.Faults = r.newBusFaults()
	return p
}

func (r *run) onMalformed(err error) { r.note(soundness, "a message on the bus is refused: %v", err) }

// startCluster plays frames until each gateway takes players.
func (r *run) startCluster() {
	r.bus = bus.NewNetwork(r.config.Seed)
	r.serveGateways()
	for range r.between(1, mostGateways) {
		r.addGateway()
	}
	for slices.ContainsFunc(r.gateways, func(g *gateway) bool { return !g.takesPlayers() }) {
		if r.frame > 1000 {
			r.fail(convergence, "a gateway never takes players")
		}
		r.step()
	}
}

func (r *run) serveGateways() {
	r.home = r.newProcess()
	r.must(r.server.Tools(introspect.Key{}).ServeGateways(r.home.endpoint))
	r.home.endpoint.OnMalformed = r.onMalformed
}

// restartBehindGateways is for a new server, which the gateways find by themselves.
func (r *run) restartBehindGateways() {
	r.home.port.Cut = true
	r.serveGateways()
	for _, g := range r.gateways {
		g.failedAt = r.server.Frame()
	}
	for _, s := range r.sessions {
		s.gateway, s.seat, s.moves = nil, nil, moves{}
	}
}

// mayDial reports whether a new client would be let in.
func (r *run) mayDial() bool {
	return !r.has(Gateways) || slices.ContainsFunc(r.gateways, (*gateway).takesPlayers)
}

func (r *run) addGateway() {
	g := &gateway{run: r, process: r.newProcess(), network: memory.NewNetwork(r.Uint64())}
	config := replication.GatewayConfig{
		Options: []policy.Option{policy.WithPredicate("fog", g.predicate)},
		Workers: r.engine.workers, Logger: zerolog.Nop(), OnServer: g.onServer, AfterFrame: g.afterFrame,
	}
	if r.flip() {
		r.reach("gateway with the game's schema")
		config.Schema = r.schema
	} else {
		r.reach("gateway without the game's schema")
	}
	g.core = replication.NewGateway(introspect.Key{}, g.endpoint, config)
	g.endpoint.OnMalformed = r.onMalformed
	r.gateways = append(r.gateways, g)
	r.log("%v starts, over %+v", g, g.port.Faults)
}

func (g *gateway) takesPlayers() bool { return g.failedAt == 0 && g.core.Status().Ready }

func (g *gateway) onServer(s *replication.Server) {
	g.mirror, g.mirrored, g.seats = s, map[graph.Actor]*actor{}, nil
	if s.Frame() >= g.failedAt {
		g.failedAt = 0
	}
	g.setUp(s)
	if g.has(Swaps|Teleports) && !g.has(Heavy) && g.flip() {
		s.Graph().SetTurnSize(fastpath.Key{}, g.between(2, 3))
	}
	s.OnJoin(func(conn *replication.Conn) {
		st := &seat{gateway: g, session: g.sessionOf(conn), graph: s.Graph(), conn: conn}
		conn.Data, g.seats = st, append(g.seats, st)
	})
	s.OnLeave(func(conn *replication.Conn, why netcore.Reason) {
		st := conn.Data.(*seat)
		g.log("%v has left %v: %v", st.session, g, why)
		st.leftIn = s.Frame()
	})
}

// predicate is the game's, with the fog of the frame that the gateway is playing.
func (g *gateway) predicate(on *graph.Graph, conn graph.Conn, handle graph.Actor) bool {
	s := on.Data().(*replication.Server)
	g.mirrored[handle] = g.objects[s.Tools(introspect.Key{}).IDOf(handle)].actor // it may last for this frame alone
	return g.askFog(g.momentOf(s.Frame()).fog, s.ConnOf(conn).Data.(*seat).session, g.mirrored[handle])
}

// momentOf returns that of one of the server's frames. A server that closes sends two in one moment.
func (c *cluster) momentOf(frame uint64) *moment {
	return c.moments[slices.IndexFunc(c.moments, func(m *moment) bool { return m.frame >= frame })]
}

// rememberForGateways follows the server's Send.
func (r *run) rememberForGateways() {
	oldest := r.server.Frame() - 1
	for _, g := range r.gateways {
		oldest = min(oldest, g.core.Status().Frame)
	}
	r.moments = append(slices.DeleteFunc(r.moments, func(m *moment) bool { return m.frame < oldest }), r.remember())
}

// stepGateways comes after the server's frame, and again after the clients'.
func (r *run) stepGateways() {
	for _, g := range r.gateways {
		if !g.paused {
			r.must(g.core.Step(r.now.Add(g.clock.offset), onTrueTime{g.network, r}))
			r.stopIfFailed()
		}
	}
}

// playGateways has the gateways play what they can, and checks the packets of those that have no frame.
func (r *run) playGateways() {
	r.rememberForGateways()
	r.healPartitions()
	var before []*moment
	for _, g := range r.gateways {
		before = append(before, g.played)
	}
	r.stepGateways()
	for i, g := range r.gateways {
		if g.played == nil {
			continue
		}
		if g.played == before[i] {
			g.played.visit(g.checkWires)
		}
		g.checkLag()
	}
	for _, g := range r.gateways {
		if g.core.Status().Drained {
			r.reach("gateway drained")
			g.remove()
		}
	}
}
