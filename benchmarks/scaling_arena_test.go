package benchmarks_test

import (
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A meter adds up the parts of a benchmark that count, and reports them for each
// item of the job.
type meter struct {
	testing.TB
	loop        func() bool // reports whether to do the job again
	items       int
	spent       time.Duration
	allocations uint64
}

// atTwoSizes runs a job until the benchmark ends, at a size and at ten times that.
func atTwoSizes(b *testing.B, small int, job func(m *meter, n int)) {
	for _, n := range []int{small, 10 * small} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			m := &meter{TB: b, loop: b.Loop}
			job(m, n)
			b.ReportMetric(float64(m.spent)/float64(b.N), "ns/op")
			b.ReportMetric(float64(m.spent)/float64(m.items), "ns/item")
			b.ReportMetric(float64(m.allocations)/float64(m.items), "allocs/item")
		})
	}
}

// time counts f as so many items.
func (m *meter) time(items int, f func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	f()
	m.spent += time.Since(start)
	runtime.ReadMemStats(&after)
	m.allocations += after.Mallocs - before.Mallocs
	m.items += items
}

func (m *meter) must(err error) {
	if err != nil {
		m.Helper()
		m.Fatal(err)
	}
}

type thing struct {
	Position spatial.Vec3 `rep:"position"`
	Count    int32
}

type part struct{ Count int32 }

type shout struct{ Volume uint8 }

const arenaPolicy = `
version: 1
connection: {bandwidth: unlimited, max_channels: 100000, joins_per_frame: 100000}
nodes:
  world: {type: grid}
  teams: {type: group}
classes:
  Thing: {route: world}
`

// An arena is a server with one worker and its real clients, on a fake clock.
type arena struct {
	*meter
	schema *replication.Schema
	things *replication.Class[thing]
	parts  *replication.Class[part]
	shouts *replication.ActorCall[thing, shout]

	server  *replication.Server
	conns   []*replication.Conn
	players []*player
	heard   int // shouts, by all the clients
	ends    ends
	now     time.Time
}

type player struct {
	*replication.Client
	ends ends
}

func newArena(m *meter) *arena {
	a := &arena{meter: m, schema: replication.NewSchema("scaling"), now: time.Unix(1, 0)}
	a.things = replication.NewClass[thing](a.schema, "Thing")
	a.parts = replication.NewClass[part](a.schema, "Part", replication.Subobject())
	a.shouts = replication.NewActorCall[shout](a.things, "Shout", replication.Reliable)
	rules, err := policy.Parse("arena", []byte(arenaPolicy))
	m.must(err)
	a.server, err = replication.NewServer(a.schema, replication.ServerConfig{Policy: rules, Workers: 1, CommandsPerSecond: 1e6, Grace: 24 * time.Hour})
	m.must(err)
	a.server.OnFault(func(err error) { m.Error(err) })
	a.server.OnJoin(func(c *replication.Conn) { a.conns = append(a.conns, c) })
	return a
}

// here is where the clients stand, unless they are moved.
var here spatial.Vec3

// far returns the ith of many places that are out of sight of here, and of each other.
func far(i int) spatial.Vec3 {
	return spatial.Vec3{X: float64(1+i%100) * 1000, Y: float64(1+i/100) * 1000}
}

func (a *arena) spawn(at spatial.Vec3) replication.Actor[thing] {
	return a.things.Spawn(a.server, thing{Position: at})
}

// spawnFar spawns n things that no client has in range.
func (a *arena) spawnFar(n int) (things []replication.Actor[thing]) {
	for range n {
		things = append(things, a.spawn(far(0)))
	}
	return things
}

// dial adds n clients, which have yet to say anything.
func (a *arena) dial(n int) {
	for range n {
		client, err := replication.NewClient(a.schema, replication.ClientConfig{})
		a.must(err)
		a.shouts.Handle(client, func(replication.Replica[thing], shout) { a.heard++ })
		near, far := new(end), new(end)
		near.other, far.other = far, near
		a.ends = append(a.ends, near)
		a.players = append(a.players, &player{client, ends{far}})
	}
}

// join adds n clients that stand here.
func (a *arena) join(n int) {
	a.dial(n)
	a.until(func() bool { return len(a.conns) == len(a.players) }, a.frame)
	for _, c := range a.conns {
		a.stand(c, here)
	}
	a.settle()
}

func (a *arena) stand(c *replication.Conn, at spatial.Vec3) {
	a.must(c.SetViewers(replication.Viewer{Position: at}))
}

// settle runs frames until the clients have what they are owed.
func (a *arena) settle() {
	for range 10 {
		a.frame()
	}
	a.until(func() bool { return !slices.ContainsFunc(a.players, func(p *player) bool { return !p.Complete() }) }, a.frame)
}

func (a *arena) until(done func() bool, step func()) {
	const patience = 2000
	for frames := 0; !done(); frames++ {
		if frames == patience {
			a.Fatalf("it has not happened after %d frames", patience)
		}
		step()
	}
}

// holds returns whether the first client has so many things.
func (a *arena) holds(n int) func() bool {
	return func() bool { return len(slices.Collect(a.things.Replicas(a.players[0].Client))) == n }
}

func (a *arena) frame() {
	a.serverFrame(func() {})
	a.clientFrames()
}

// timedFrame counts the server's part of a frame, with the game's, as so many items.
func (a *arena) timedFrame(items int, game func()) {
	a.time(items, func() { a.serverFrame(game) })
	a.clientFrames()
}

// timedWait counts the server's part of a frame as more work on the items so far.
func (a *arena) timedWait() { a.timedFrame(0, func() {}) }

func (a *arena) serverFrame(game func()) {
	a.now = a.now.Add(time.Second / 30)
	a.server.Receive(a.now, &a.ends)
	game()
	a.server.Send(a.now, &a.ends)
}

func (a *arena) clientFrames() {
	for _, p := range a.players {
		p.Receive(a.now, &p.ends)
		p.Send(a.now, &p.ends)
	}
}

// An end is one side of a perfect link.
type end struct {
	other    *end
	receiver netcore.Receiver
	inbox    []byte
	sizes    []int
}

func (e *end) Send(packet []byte) {
	e.other.inbox = append(e.other.inbox, packet...)
	e.other.sizes = append(e.other.sizes, len(packet))
}

func (*end) Close(netcore.Reason) {}

// ends are a transport.
type ends []*end

func (all *ends) Poll(_ time.Time, h netcore.Handler) {
	for _, e := range *all {
		if e.receiver == nil {
			e.receiver = h.Connect(e, netcore.Peer{})
		}
		rest := e.inbox
		for _, size := range e.sizes {
			e.receiver.Receive(rest[:size])
			rest = rest[size:]
		}
		e.inbox, e.sizes = e.inbox[:0], e.sizes[:0]
	}
}

func (*ends) Flush()       {}
func (*ends) Close() error { return nil }
