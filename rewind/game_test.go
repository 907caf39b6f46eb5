package rewind_test

import (
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/rewind"
	"github.com/repgraph/repgraph/spatial"
)

type Duck struct {
	Pos    spatial.Vec3 `rep:"position"`
	Yaw    float64      `rep:"angle,degrees"`
	Health int
}

// A Raft carries ducks, and has no history of its own.
type Raft Duck

// A Wing is a subobject.
type Wing struct {
	Tip spatial.Vec3 `rep:"vector,step=0.01"`
}

type Shot struct {
	Fire bool
	At   spatial.Vec3 `rep:"vector,step=0.01"`
}

var (
	schema = replication.NewSchema("gallery")
	ducks  = replication.NewClass[Duck](schema, "Duck")
	rafts  = replication.NewClass[Raft](schema, "Raft")
	wings  = replication.NewClass[Wing](schema, "Wing", replication.Subobject())
	shots  = replication.NewInput[Shot](schema, "Shot")

	poorLink = netcore.Conditions{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
)

const (
	second = 30 // frames
	radius = 0.3
)

// A gallery is a server at 30 Hz and a client at 60 Hz, over a poor link on a fake clock.
type gallery struct {
	t       testing.TB
	now     time.Time
	network *memory.Network
	server  *replication.Server
	history *rewind.History[Duck]
	conn    *replication.Conn
	client  *replication.Client
	link    *memory.Client
	tick    func()
}

func newGallery(t testing.TB, seed uint64, rules string) *gallery {
	g := &gallery{t: t, now: time.Unix(1, 0), network: memory.NewNetwork(seed), tick: func() {}}
	parsed, err := policy.Parse("gallery.yaml", []byte("version: 1\n"+rules))
	g.must(err)
	g.server, err = replication.NewServer(schema, replication.ServerConfig{Policy: parsed, Workers: 1})
	g.must(err)
	g.server.OnFault(g.must)
	g.server.OnJoin(func(conn *replication.Conn) {
		g.conn = conn
		g.must(g.server.Graph().SetViewers(conn.InGraph(), graph.Viewer{Direction: spatial.Vec3{X: 1}}))
	})
	g.history, err = rewind.New(g.server, ducks, rewind.Config{})
	g.must(err)
	g.client, err = replication.NewClient(schema, replication.ClientConfig{})
	g.must(err)
	g.client.OnFault(g.must)
	g.link, err = g.network.Dial(memory.DialConfig{Conditions: poorLink})
	g.must(err)
	g.run(2 * second)
	return g
}

func (g *gallery) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *gallery) run(frames int) {
	for range frames {
		g.server.Receive(g.now, g.network)
		g.tick()
		g.server.Send(g.now, g.network)
		for range 2 {
			g.client.Receive(g.now, g.link)
			g.client.Send(g.now, g.link)
			g.now = g.now.Add(time.Second / 60)
		}
	}
}

// aim has the client fire in every frame, at where it draws something.
func (g *gallery) aim(at func() (spatial.Vec3, bool)) {
	shots.Sample(g.client, func() (shot Shot) {
		shot.At, shot.Fire = at()
		return shot
	})
}

func (g *gallery) drawnDuck() (spatial.Vec3, bool) {
	for duck := range ducks.Drawn(g.client) {
		return duck.Smooth().Pos, true
	}
	return spatial.Vec3{}, false
}

// score plays so many frames, and returns the share of the shots that hit what the server finds.
func (g *gallery) score(frames int, find func(drawn time.Duration) spatial.Vec3) float64 {
	move, fired, hit := g.tick, 0, 0
	g.tick = func() {
		move()
		if in := shots.Of(g.conn); in.Value.Fire && !in.Missing {
			fired++
			if find(in.Drawn).Distance(in.Value.At) <= radius {
				hit++
			}
		}
	}
	g.run(frames)
	g.tick = move
	if fired < frames*9/10 {
		g.t.Fatalf("only %d shots came in %d frames", fired, frames)
	}
	return float64(hit) / float64(fired)
}

func (g *gallery) asDrawn(duck replication.Actor[Duck], by *replication.Conn) func(time.Duration) spatial.Vec3 {
	return func(drawn time.Duration) spatial.Vec3 {
		state, _ := g.history.Of(duck, by, drawn)
		return state.Pos
	}
}

func wantBetween(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s: got %v, want %v to %v", what, got, low, high)
	}
}
