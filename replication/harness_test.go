package replication_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const (
	second    = 30 // frames
	frameTime = time.Second / second
)

var badLink = netcore.Conditions{Loss: 0.25, Duplication: 0.1, Reordering: 0.2, Latency: 50 * time.Millisecond}

// A world is a server and its clients, stepped by hand on one fake clock. A fault
// that the test does not claim with wantFault fails it.
type world struct {
	t       testing.TB
	schema  *replication.Schema
	server  *replication.Server
	network *memory.Network
	now     time.Time
	clients []*client
	faults  []error
}

func newWorld(t testing.TB, rules string) *world {
	t.Helper()
	return newWorldWith(t, game, replication.ServerConfig{Policy: parsePolicy(t, rules), Workers: 1})
}

func parsePolicy(t testing.TB, rules string) *policy.Policy {
	t.Helper()
	if rules == "" {
		return nil
	}
	p, err := policy.Parse("test.yaml", []byte(rules))
	must(t, err)
	return p
}

func newWorldWith(t testing.TB, schema *replication.Schema, config replication.ServerConfig) *world {
	t.Helper()
	w := &world{t: t, schema: schema, now: time.Unix(1, 0)}
	w.start(config)
	t.Cleanup(func() {
		for _, err := range w.faults {
			t.Errorf("unexpected fault: %v", err)
		}
	})
	return w
}

// start gives the world a new server, with nothing in it.
func (w *world) start(config replication.ServerConfig) {
	w.t.Helper()
	server, err := replication.NewServer(w.schema, config)
	must(w.t, err)
	w.server, w.network = server, memory.NewNetwork(1)
	server.OnFault(func(err error) { w.faults = append(w.faults, err) })
	server.OnJoin(func(conn *replication.Conn) {
		c := w.clientOf(conn)
		c.conn = conn
		if server.Graph() != nil && c.viewer != nil {
			c.moveTo(*c.viewer)
		}
	})
	server.OnLeave(func(conn *replication.Conn, why netcore.Reason) { w.clientOf(conn).leftFor = why })
}

func (w *world) clientOf(conn *replication.Conn) *client {
	return w.clients[slices.IndexFunc(w.clients, func(c *client) bool { return c.name == conn.Peer().Identity })]
}

func (w *world) graph() *graph.Graph { return w.server.Graph() }

// step ends the frame in which the test has been acting as the game, steps the
// clients, and begins the next; n times.
func (w *world) step(n int) {
	for range n {
		w.server.Send(w.now, w.network)
		w.stepClients()
		w.server.Receive(w.now, w.network)
	}
}

func (w *world) stepClients() {
	for _, c := range w.clients {
		if c.transport != nil && !c.paused {
			c.step()
		}
	}
	w.now = w.now.Add(frameTime)
}

// settle runs for long enough to make up for any loss on a link that has healed.
func (w *world) settle() { w.step(3 * second) }

// until steps until done, and returns how many frames that took.
func (w *world) until(what string, done func() bool) (frames int) {
	w.t.Helper()
	for ; !done(); frames++ {
		if frames == 60*second {
			w.t.Fatalf("gave up waiting until %s", what)
		}
		w.step(1)
	}
	return frames
}

// wantFault claims the one fault so far, which must mention all the words.
func (w *world) wantFault(words ...string) error {
	w.t.Helper()
	if len(w.faults) != 1 {
		w.t.Fatalf("faults: %v; want one about %q", w.faults, words)
	}
	err := w.faults[0]
	w.faults = nil
	wantError(w.t, err, words...)
	return err
}

// A client is a real one, with a gate on each direction of its link.
type client struct {
	*replication.Client
	world     *world
	name      string
	viewer    *spatial.Vec3
	transport *gatedTransport
	down, up  gate
	paused    bool
	events    []string // since wantEvents last looked
	changes   int

	conn    *replication.Conn // the server's side
	leftFor netcore.Reason    // as the server saw it
}

// newClient returns a client that has yet to dial.
func (w *world) newClient(config replication.ClientConfig) *client {
	w.t.Helper()
	return w.newClientOf(w.schema, config)
}

func (w *world) newClientOf(schema *replication.Schema, config replication.ClientConfig) *client {
	w.t.Helper()
	inner, err := replication.NewClient(schema, config)
	must(w.t, err)
	inner.OnFault(func(err error) { w.faults = append(w.faults, err) })
	c := &client{Client: inner, world: w, name: fmt.Sprint("client ", len(w.clients))}
	w.clients = append(w.clients, c)
	return c
}

// join returns a new client that has been welcomed, and looks from a point.
func (w *world) join(viewer spatial.Vec3) *client {
	w.t.Helper()
	return w.newClient(replication.ClientConfig{}).join(viewer)
}

func (c *client) join(viewer spatial.Vec3) *client {
	c.world.t.Helper()
	c.viewer, c.conn = &viewer, nil
	c.dial()
	c.world.until(c.name+" has joined", func() bool { return c.conn != nil && c.Connected() })
	return c
}

func (c *client) dial() {
	link, err := c.world.network.Dial(memory.DialConfig{Identity: c.name})
	must(c.world.t, err)
	c.transport = &gatedTransport{Client: link, down: &c.down, up: &c.up}
}

func (c *client) moveTo(viewer spatial.Vec3) {
	must(c.world.t, c.world.graph().SetViewers(c.conn.InGraph(), graph.Viewer{Position: viewer}))
}

func (c *client) setLink(conditions netcore.Conditions) {
	must(c.world.t, c.transport.SetConditions(conditions))
}

// heal ends every fault of the link. What the gates hold stays there.
func (c *client) heal() {
	c.down.mode, c.up.mode = pass, pass
	c.setLink(netcore.Conditions{})
}

func (c *client) step() {
	c.Receive(c.world.now, c.transport)
	for e := range c.Events() {
		switch e.Kind {
		case replication.EventChange:
			c.changes++
		case replication.EventEnter, replication.EventStale:
			c.events = append(c.events, fmt.Sprint(e.Kind, " ", e.Replica.Class()))
		case replication.EventLeave:
			c.events = append(c.events, fmt.Sprint("leave ", e.Replica.Class(), ": ", e.Reason))
		case replication.EventCall:
			c.events = append(c.events, "call "+e.Call)
		}
	}
	c.Send(c.world.now, c.transport)
}

// wantEvents checks and forgets the enters, leaves, stales and calls so far.
func (c *client) wantEvents(want ...string) {
	c.world.t.Helper()
	if !slices.Equal(c.events, want) {
		c.world.t.Fatalf("%s saw %q, want %q (error: %v)", c.name, c.events, want, c.Err())
	}
	c.events = nil
}

// wantEnded checks that both sides saw the connection end for the same reason.
func (c *client) wantEnded(code netcore.Code, words ...string) {
	c.world.t.Helper()
	wantReason(c.world.t, c.Err(), code, words...)
	wantReason(c.world.t, c.leftFor, code, words...)
}

// A gate passes, drops or holds the packets that go one way.
type gate struct {
	mode    gateMode
	deliver func([]byte)
	held    [][]byte
	all     [][]byte // whatever became of them
}

type gateMode int

const (
	pass gateMode = iota
	drop
	hold
)

func (g *gate) take(packet []byte) {
	packet = bytes.Clone(packet)
	g.all = append(g.all, packet)
	switch g.mode {
	case pass:
		g.deliver(packet)
	case hold:
		g.held = append(g.held, packet)
	}
}

// release delivers the held packets with those indexes or, with none, all of them.
func (g *gate) release(indexes ...int) {
	for _, i := range indexes {
		g.deliver(g.held[i])
	}
	if len(indexes) == 0 {
		for _, packet := range g.held {
			g.deliver(packet)
		}
		g.held = nil
	}
}

func (g *gate) bytes() (n int) {
	for _, packet := range g.all {
		n += len(packet)
	}
	return n
}

// count returns how many packets hold a text, at any offset in bits.
func (g *gate) count(text string) (n int) {
	for _, packet := range g.all {
		shifted := bytes.Clone(packet)
		for range 8 {
			n += bytes.Count(shifted, []byte(text))
			for i := range shifted {
				shifted[i] >>= 1
				if i+1 < len(shifted) {
					shifted[i] |= shifted[i+1] << 7
				}
			}
		}
	}
	return n
}

type gatedTransport struct {
	*memory.Client
	down, up *gate
	handler  netcore.Handler
}

func (t *gatedTransport) Poll(now time.Time, h netcore.Handler) {
	t.handler = h
	t.Client.Poll(now, t)
}

func (t *gatedTransport) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	t.up.deliver = link.Send
	receiver := t.handler.Connect(gatedLink{link, t.up}, peer)
	t.down.deliver = receiver.Receive
	return gatedReceiver{receiver, t.down}
}

type gatedLink struct {
	netcore.Link
	gate *gate
}

func (l gatedLink) Send(packet []byte) { l.gate.take(packet) }

type gatedReceiver struct {
	netcore.Receiver
	gate *gate
}

func (r gatedReceiver) Receive(packet []byte) { r.gate.take(packet) }

// replicaOf returns a client's copy of an actor, which it must have.
func replicaOf[T any](c *client, actor replication.Actor[T]) replication.Replica[T] {
	c.world.t.Helper()
	r, ok := actor.Ref().Replica(c.Client)
	if !ok {
		c.world.t.Fatalf("%s lacks %s %d (error: %v)", c.name, actor.Class(), actor.ID(), c.Err())
	}
	return r
}

func (c *client) holds(actor interface{ ID() replication.ID }) bool {
	_, ok := c.Replica(actor.ID())
	return ok
}

// wantInSync checks that a client has exactly the server's state of an actor.
func wantInSync[T any](c *client, actor replication.Actor[T]) {
	c.world.t.Helper()
	want(c.world.t, c.name+"'s "+actor.Class(), replicaOf(c, actor).Get(), actor.Get())
}

func want[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantBetween[T int | uint64 | float64 | time.Duration](t testing.TB, what string, got, low, high T) {
	t.Helper()
	if got < low || got > high {
		t.Fatalf("%s: got %v, want %v to %v", what, got, low, high)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v, want one that mentions %q", err, word)
		}
	}
}

func wantReason(t testing.TB, err error, code netcore.Code, words ...string) {
	t.Helper()
	var why netcore.Reason
	if !errors.As(err, &why) || why.Code != code {
		t.Fatalf("the connection ended with %v, want %v", err, code)
	}
	wantError(t, err, words...)
}

// many returns n, or a twentieth of it where the race detector slows all down.
func many(n int) int {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return n / 20
	}
	return n
}

// heapGrowth returns how many more bytes are live after f than before.
func heapGrowth(f func()) int {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := live()
	f()
	return max(live()-before, 0)
}
