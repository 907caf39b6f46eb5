package cluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// The tests of the packages below this one are here too, so that NATS's server is linked only once.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type unit struct {
	Pos    spatial.Vec3 `rep:"position"`
	Orders int32
}

type order struct{ Number int32 }

var (
	schema = replication.NewSchema("cluster")
	units  = replication.NewClass[unit](schema, "Unit")
	orders = replication.NewCommand[order](schema, "Order", replication.Reliable)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startNATS(t *testing.T, config embedded.NATS) (url string, stop func()) {
	t.Helper()
	url, stop, err := config.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return url, stop
}

func connect(t *testing.T, config Config) *Cluster {
	t.Helper()
	config.Logger, config.Embedded = zerolog.Nop(), embedded.NATS{}
	c, err := Connect(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// eventually waits for longer than the slowest machine needs.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(time.Second / 60) {
		if time.Now().After(end) {
			t.Fatalf("it never happens that %s", what)
		}
	}
}

// A world is a game server and some clients, which the test steps, and gateways, which run by themselves.
type world struct {
	*testing.T
	cluster *Cluster
	server  *replication.Server
	players []*player
	joins   int
}

type gateway struct {
	*Gateway
	listener *udp.Listener
	mirror   chan *replication.Server
	ended    chan error
}

type player struct {
	*replication.Client
	link netcore.Transport
	sent int32
}

// newWorld has each player's pawn count its orders, which must come once and in order.
func newWorld(t *testing.T, config Config) *world {
	w := &world{T: t, cluster: connect(t, config)}
	rules := must(policy.Parse("test", []byte("tick_rate: 60")))
	w.server = must(replication.NewServer(schema, replication.ServerConfig{Policy: rules, Workers: 1, Logger: zerolog.Nop()}))
	w.server.OnFault(func(err error) { t.Error(err) })
	w.server.OnJoin(func(c *replication.Conn) {
		var at spatial.Vec3
		must(fmt.Sscan(c.Peer().Identity, &at.X))
		c.Possess(units.Spawn(w.server, unit{Pos: at}))
		w.joins++
	})
	orders.Handle(w.server, func(c *replication.Conn, o order) {
		pawn := units.Pawn(c).Edit()
		if pawn.Orders++; pawn.Orders != o.Number {
			t.Errorf("order %d came in place of order %d", o.Number, pawn.Orders)
		}
	})
	if err := w.cluster.Serve(w.server); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *world) step() {
	now := time.Now()
	w.server.Receive(now)
	w.server.Send(now)
	for _, p := range w.players {
		p.Receive(now, p.link)
		p.Send(now, p.link)
	}
}

func (w *world) until(what string, done func() bool) {
	w.Helper()
	eventually(w.T, what, func() bool {
		w.step()
		return done()
	})
}

// during steps the world for as long as f takes.
func (w *world) during(f func()) {
	w.Helper()
	ctx, done := context.WithCancel(w.Context())
	go func() {
		defer done()
		f()
	}()
	w.until("the call returns", func() bool { return ctx.Err() != nil })
}

func (w *world) status() (status Status) {
	w.during(func() { status = must(w.cluster.Status(w.Context())) })
	return status
}

// startGateway does not wait for it to be ready.
func startGateway(t *testing.T, c *Cluster) *gateway {
	trust := func(_ context.Context, a netcore.Applicant) (string, error) { return a.Token, nil }
	g := &gateway{mirror: make(chan *replication.Server, 16), ended: make(chan error, 1)}
	g.listener = must(udp.Listen("127.0.0.1:0", udp.Config{Admission: netcore.Admission{Hook: trust}}))
	g.Gateway = must(c.NewGateway(GatewayConfig{
		Workers:   1,
		OnMirror:  func(s *replication.Server) { g.mirror <- s },
		Advertise: func() []Address { return []Address{{Transport: "udp", Address: g.listener.Addr().String()}} },
	}))
	go func() { g.ended <- g.Run(context.Background(), g.listener) }()
	t.Cleanup(g.Close)
	return g
}

func (w *world) addGateway(c *Cluster) *gateway {
	w.Helper()
	g := startGateway(w.T, c)
	w.until("the gateway is ready", func() bool { return g.Status().State == Ready })
	return g
}

// join connects a player whose pawn is at x, and who dials the gateways in turn.
func (w *world) join(x float64, gateways ...*gateway) *player {
	w.Helper()
	p, dials := &player{Client: must(replication.NewClient(schema, replication.ClientConfig{Logger: zerolog.Nop()}))}, 0
	p.link = p.Redial(func(ctx context.Context) (netcore.Transport, error) {
		g := gateways[min(dials, len(gateways)-1)]
		dials++
		return udp.Dial(ctx, g.listener.Addr().String(), udp.DialConfig{Token: fmt.Sprint(x)})
	}, replication.RedialConfig{})
	w.Cleanup(func() { _ = p.link.Close() })
	w.players = append(w.players, p)
	w.until("the player has a pawn", func() bool { return p.pawn().Present() })
	return p
}

func (p *player) pawn() (pawn replication.Replica[unit]) {
	for r := range units.Replicas(p.Client) {
		if r.Owned() {
			return r
		}
	}
	return pawn
}

func (w *world) order(p *player) {
	w.Helper()
	p.sent++
	if err := orders.Send(p.Client, order{p.sent}); err != nil {
		w.Fatal(err)
	}
}

// roundTrip has each player give an order, and waits until each has seen all of its own obeyed.
func (w *world) roundTrip(players ...*player) {
	w.Helper()
	for _, p := range players {
		w.order(p)
		w.until("the player sees its orders obeyed", func() bool { return p.pawn().Present() && p.pawn().Get().Orders == p.sent })
	}
}
