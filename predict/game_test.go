package predict_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/predict"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A Skater has coarse steps, and state that accumulates in amounts below them.
type Skater struct {
	Pos      spatial.Vec3 `rep:"position,step=0.05"`
	Velocity spatial.Vec3 `rep:"vector,step=0.5"`
	Yaw      float32      `rep:"angle,bits=6,facing"`
	Lean     [4]float32   `rep:"quat,bits=6"`
	Heat     [2]float32   `rep:"step=1,to=owner"`
	Noise    float64      `rep:"step=1,skip=owner"`
	Pucks    uint16
	Stunned  bool
	Hint     uint8  `rep:"to=never"`
	Strides  uint32 `rep:"once"` // so the replica's soon lags
}

type Push struct {
	Thrust, Turn float32 `rep:"step=0.1,min=-1,max=1"`
	Jump, Shoot  bool
}

type Puck struct {
	predict.Origin
	Pos      spatial.Vec3 `rep:"position"`
	Velocity spatial.Vec3 `rep:"vector,step=0.1"`
}

var (
	schema  = replication.NewSchema("rink")
	skaters = replication.NewClass[Skater](schema, "Skater")
	pucks   = replication.NewClass[Puck](schema, "Puck")
	pushes  = replication.NewInput[Push](schema, "Push")

	usualLink = netcore.Conditions{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
)

// skate returns whether the skater shoots.
func skate(s *Skater, in replication.InputFrame[Push]) bool {
	push := in.Value
	s.Yaw += 3 * push.Turn * float32(in.Seconds)
	sin, cos := math.Sincos(float64(s.Yaw))
	s.Lean = [4]float32{0, 0, float32(sin), float32(cos)}
	s.Velocity = s.Velocity.Add(spatial.Vec3{X: cos, Y: sin}.Scale(6 * float64(push.Thrust) * in.Seconds)).Scale(0.98)
	s.Velocity.Z -= 10 * in.Seconds
	if push.Jump && s.Pos.Z == 0 {
		s.Velocity.Z = 3
	}
	s.Pos = s.Pos.Add(s.Velocity.Scale(in.Seconds))
	if s.Pos.Z <= 0 {
		s.Pos.Z, s.Velocity.Z = 0, 0
	}
	s.Heat[1] += push.Thrust / 7
	s.Noise += 0.7
	s.Strides++
	if !push.Shoot || s.Pucks == 0 {
		return false
	}
	s.Pucks--
	return true
}

func shot(s *Skater) Puck { return Puck{Pos: s.Pos, Velocity: spatial.Vec3{X: 12.34}} }

func slide(p *Puck, seconds float64) { p.Pos = p.Pos.Add(p.Velocity.Scale(seconds)) }

// A rink is a server at 30 Hz and one client, on a fake clock.
type rink struct {
	t       *testing.T
	now     time.Time
	network *memory.Network
	server  *replication.Server
	conn    *replication.Conn
	skater  replication.Actor[Skater]
	client  *replication.Client
	link    *memory.Client
	me      *predict.Actor[Skater]
	shots   *predict.Spawns[Puck]
	added   []*predict.Spawned[Puck]

	push func() Push
	// steps is how many the client takes in a frame, and draw is called in each.
	steps int
	draw  func()
}

func newRink(t *testing.T, seed uint64, rules string) *rink {
	r := &rink{t: t, now: time.Unix(1, 0), network: memory.NewNetwork(seed), steps: 2, draw: func() {}}
	r.hold(Push{})
	config := replication.ServerConfig{Grace: time.Minute}
	var err error
	if rules != "" {
		config.Policy, err = policy.Parse("rink.yaml", []byte(rules))
		r.must(err)
	}
	r.server, err = replication.NewServer(schema, config)
	r.must(err)
	r.server.OnFault(r.must)
	r.server.OnJoin(func(conn *replication.Conn) {
		r.conn, r.skater = conn, skaters.Spawn(r.server, Skater{Pos: spatial.Vec3{X: 0.012}, Velocity: spatial.Vec3{X: 0.2}, Pucks: 3})
		conn.Possess(r.skater)
	})
	r.client, err = replication.NewClient(schema, replication.ClientConfig{})
	r.must(err)
	r.client.OnFault(r.must)
	pushes.Sample(r.client, func() Push { return r.push() })
	r.me = predict.New(r.client, skaters, pushes, func(s *Skater, in replication.InputFrame[Push]) {
		if skate(s, in) {
			if added := r.shots.Add(shot(s)); added != nil {
				r.added = append(r.added, added)
			}
		}
	})
	r.shots = predict.NewSpawns(r.me, pucks, slide)
	r.dial()
	return r
}

func (r *rink) dial() {
	var err error
	r.link, err = r.network.Dial(memory.DialConfig{Conditions: usualLink})
	r.must(err)
	r.run(3 * second)
}

func (r *rink) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rink) hold(push Push) { r.push = func() Push { return push } }

func (r *rink) tap(push Push) {
	r.push = func() Push {
		r.hold(Push{})
		return push
	}
}

// mash makes every input differ from the last, so that none can stand in for another.
func (r *rink) mash(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 1))
	r.push = func() Push {
		return Push{Thrust: 2*random.Float32() - 1, Turn: 2*random.Float32() - 1, Jump: random.IntN(9) == 0}
	}
}

const second = 30 // frames

func (r *rink) run(frames int) {
	for range frames {
		r.server.Receive(r.now, r.network)
		r.tick()
		r.server.Send(r.now, r.network)
		for range r.steps {
			r.client.Receive(r.now, r.link)
			r.me.Smooth()
			r.draw()
			r.client.Send(r.now, r.link)
			r.now = r.now.Add(time.Second / time.Duration(second*r.steps))
		}
	}
}

func (r *rink) tick() {
	for p := range pucks.All(r.server) {
		slide(p.Edit(), 1.0/second)
	}
	if r.skater.Alive() && !r.skater.Get().Stunned && skate(r.skater.Edit(), pushes.Of(r.conn)) {
		predict.Spawn(r.server, r.conn, pucks, shot(r.skater.Edit()))
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantBetween(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Fatalf("%s: got %v, want %v to %v", what, got, low, high)
	}
}
