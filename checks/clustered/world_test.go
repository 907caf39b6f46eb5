package clustered

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type unit struct {
	Pos    spatial.Vec3 `rep:"position"`
	Kind   string       `rep:"name"`
	Health int32
	Gold   int32 `rep:"to=owner"`
	Items  []int32
}

type note struct {
	Text string `rep:"name"`
}

var (
	schema = replication.NewSchema("clustered")
	units  = replication.NewClass[unit](schema, "Unit")
	notes  = replication.NewCall[note](schema, "Note", replication.Reliable)
	shouts = replication.NewActorCall[note](units, "Shout", replication.Reliable)
	orders = replication.NewCommand[note](schema, "Order", replication.Reliable)
)

func at(x float64) spatial.Vec3 { return spatial.Vec3{X: x} }

// A world is a game server, its gateways and their clients, on a fake clock.
type world struct {
	*testing.T
	now      time.Time
	bus      *bus.Network
	port     *bus.Port
	endpoint *feed.Endpoint
	server   *replication.Server
	gateways []*gateway
	clients  []*client
	lastID   feed.ID
	ordered  []string

	predicate func(*graph.Graph, graph.Conn, graph.Actor) bool // its name is "test"
	tamper    func(message []byte) []byte
	tolerant  bool // of faults and errors

	send, receive func() // the game servers' halves of a frame
}

type gateway struct {
	*replication.Gateway
	port     *bus.Port
	endpoint *feed.Endpoint
	network  *memory.Network
	stopped  bool
	err      error
}

type client struct {
	*replication.Client
	link       netcore.Transport
	last       *memory.Client     // that it has dialled
	choice     *gateway           // that it dials next
	conditions netcore.Conditions // of that link
	conn       *replication.Conn
	events     []string
}

func newWorld(t *testing.T, rules string) *world {
	t.Helper()
	return newWorldWith(t, replication.ServerConfig{Policy: (&world{T: t}).parse(rules)})
}

func newWorldWith(t *testing.T, config replication.ServerConfig) *world {
	t.Helper()
	w := &world{T: t, now: time.Unix(1e9, 0), bus: bus.NewNetwork(1)}
	w.send, w.receive = func() { w.server.Send(w.now) }, func() { w.server.Receive(w.now) }
	w.startServerWith(config)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) parse(rules string) *policy.Policy {
	if rules == "" {
		return nil
	}
	p, err := policy.Parse("test", []byte(rules), w.options()...)
	w.must(err)
	return p
}

func (w *world) options() []policy.Option {
	if w.predicate == nil {
		return nil
	}
	return []policy.Option{policy.WithPredicate("test", w.predicate)}
}

func (w *world) onFault(err error) {
	if !w.tolerant {
		w.Error(err)
	}
}

func (w *world) newEndpoint() (*bus.Port, *feed.Endpoint) {
	w.lastID++
	port := w.bus.NewPort()
	return port, feed.NewEndpoint(tamperer{port, w}, w.lastID)
}

func (w *world) startServer(rules string) {
	w.startServerWith(replication.ServerConfig{Policy: w.parse(rules)})
}

func (w *world) startServerWith(config replication.ServerConfig) {
	config.Workers, config.Logger = 1, zerolog.Nop()
	server, err := replication.NewServer(schema, config)
	w.must(err)
	server.OnFault(w.onFault)
	orders.Handle(server, func(_ *replication.Conn, n note) { w.ordered = append(w.ordered, n.Text) })
	port, endpoint := w.newEndpoint()
	w.must(server.Tools(introspect.Key{}).ServeGateways(endpoint))
	w.server, w.port, w.endpoint = server, port, endpoint
}

func (w *world) addGateway() *gateway {
	g := w.startGateway()
	w.until("the gateway is ready", func() bool { return g.Status().Ready })
	return g
}

func (w *world) startGateway() *gateway {
	g := &gateway{network: memory.NewNetwork(1)}
	g.port, g.endpoint = w.newEndpoint()
	g.Gateway = replication.NewGateway(introspect.Key{}, g.endpoint, replication.GatewayConfig{
		Workers: 1, Logger: zerolog.Nop(), Options: w.options(),
		OnServer: func(s *replication.Server) { s.OnFault(w.onFault) },
	})
	w.gateways = append(w.gateways, g)
	return g
}

func (w *world) dial(g *gateway) (*client, string) {
	w.Helper()
	c, identity := &client{choice: g}, fmt.Sprint("player", len(w.clients))
	var err error
	c.Client, err = replication.NewClient(schema, replication.ClientConfig{})
	w.must(err)
	log := func(format string, args ...any) { c.events = append(c.events, fmt.Sprintf(format, args...)) }
	units.OnEnter(c.Client, func(r replication.Replica[unit]) { log("enter %s", r.Get().Kind) })
	units.OnLeave(c.Client, func(r replication.Replica[unit], why replication.Reason) { log("leave %s: %v", r.Get().Kind, why) })
	notes.Handle(c.Client, func(n note) { log("note %s", n.Text) })
	shouts.Handle(c.Client, func(_ replication.Replica[unit], n note) { log("shout %s", n.Text) })
	c.link = c.Redial(func(context.Context) (netcore.Transport, error) {
		c.last, err = c.choice.network.Dial(memory.DialConfig{Identity: identity, Conditions: c.conditions})
		return c.last, err
	}, replication.RedialConfig{Inline: true, Retry: retry})
	w.clients = append(w.clients, c)
	return c, identity
}

// join connects a client whose pawn is at a place.
func (w *world) join(g *gateway, x float64) *client {
	w.Helper()
	c, identity := w.dial(g)
	w.until("the client has joined", func() bool {
		for conn := range w.server.Conns() {
			if conn.Peer().Identity == identity {
				c.conn = conn
			}
		}
		return c.conn != nil
	})
	c.conn.Possess(w.spawn(identity, x))
	w.settle()
	c.events = nil
	return c
}

// retry is the default but for its chance, and stops at a shutdown.
func retry(why netcore.Reason, failures int) (time.Duration, bool) {
	_, again := replication.Backoff(why, failures)
	return 250 * time.Millisecond, again && why.Code != netcore.Shutdown
}

func (w *world) spawn(kind string, x float64) replication.Actor[unit] {
	return units.Spawn(w.server, unit{Pos: at(x), Kind: kind})
}

// step plays a frame. What the game has done since the last is in it.
func (w *world) step() {
	w.send()
	for _, g := range w.gateways {
		if !g.stopped {
			if g.err = g.Step(w.now, g.network); g.err != nil {
				w.onFault(g.err)
			}
		}
	}
	for _, c := range w.clients {
		c.Receive(w.now, c.link)
		c.Send(w.now, c.link)
	}
	w.now = w.now.Add(time.Second / 30)
	w.receive()
}

func (w *world) play(frames int) {
	for range frames {
		w.step()
	}
}

func (w *world) settle() { w.play(12) }

func (w *world) until(what string, done func() bool) {
	w.Helper()
	for range 900 {
		if done() {
			return
		}
		w.step()
	}
	w.Fatalf("it never happens that %s", what)
}

// want checks a client's events since the last check.
func (w *world) want(c *client, events ...string) {
	w.Helper()
	if !slices.Equal(c.events, events) {
		w.Fatalf("the events are %q, and should be %q", c.events, events)
	}
	c.events = nil
}

func (c *client) stateOf(a replication.Actor[unit]) unit {
	for r := range units.Replicas(c.Client) {
		if r.ID() == a.ID() {
			return r.Get()
		}
	}
	return unit{}
}
