package tsinterop_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A Bird has each shape of motion field, in two groups of fields.
type Bird struct {
	Flat     [2]float32   `rep:"vector,step=0.01"`
	Stick    [2]float64   `rep:"vector,step=0.01,min=-3000,max=5000"`
	Far      spatial.Vec3 `rep:"vector,step=0.01"`
	Speed    [3]float32   `rep:"vector,step=0.01,min=-3000,max=5000"`
	Tint     [4]float64   `rep:"vector,step=0.01"`
	Mix      [4]float32   `rep:"vector,step=0.01,min=-3000,max=5000"`
	Side     float32      `rep:"angle,bits=2"`
	Yaw      float32      `rep:"angle,bits=8"`
	Pitch    float64      `rep:"angle,bits=9,degrees"`
	Fine     float32      `rep:"angle,bits=32"`
	Exact    float64      `rep:"angle,bits=32"`
	Rough    [4]float32   `rep:"quat,bits=5"`
	Feathers struct {
		A, B, C, D, E, F, G struct{ A, B, C, D, E, F, G, H bool }
	}
	Pos     spatial.Vec3 `rep:"position,step=0.01"`
	Spin    [4]float64   `rep:"quat,bits=20"`
	Gaze    float32      `rep:"angle,skip=owner"`
	Perches [5]string
	Eggs    [16][2]uint8
}

// A Wing moves in the steps of an extension.
type Wing struct {
	Tip spatial.Vec3 `rep:"vector,step=0.01"`
}

// A Midge is one of many, of which few move at a time. That leaves long gaps in a run.
type Midge struct {
	Pos [2]float32 `rep:"position,step=0.01"`
}

// hatchling is a bird's defaults, so the open of a new one leaves out every field.
var hatchling = Bird{
	Flat: [2]float32{-70, 900}, Stick: [2]float64{200, -50}, Far: spatial.Vec3{X: 1.1e13, Y: -1.1e13, Z: 1 << 32 / 100},
	Speed: [3]float32{1, 2, 3}, Tint: [4]float64{-1e12, 2, 3, 1e12}, Mix: [4]float32{9, -9, 99, -99},
	Side: 3, Yaw: 6.2, Pitch: 359, Fine: 6.28, Exact: 6.28, Gaze: 0.01, Rough: rotation[float32](1), Spin: rotation[float64](1),
	Pos: spatial.Vec3{X: 100, Y: -200, Z: 300},
}

func rotation[F float32 | float64](angle float64) [4]F {
	sin, cos := math.Sincos(angle / 2)
	return [4]F{F(0.48 * sin), F(-0.6 * sin), F(0.64 * sin), F(cos)}
}

// A flight is how one bird moves, for all its life.
type flight struct {
	bird  replication.Actor[Bird]
	wing  replication.Actor[Wing]
	start int        // the frame in which it sets off
	pace  [3]float64 // the most that it moves in a frame, by axis
	turn  float64    // in a frame
}

// A flock is the schema of an aviary.
type flock struct {
	schema *replication.Schema
	birds  *replication.Class[Bird]
	wings  *replication.Class[Wing]
	midges *replication.Class[Midge]
}

func newFlock() flock {
	s := replication.NewSchema("aviary")
	return flock{
		s, replication.NewClass[Bird](s, "Bird", replication.Defaults(hatchling)),
		replication.NewClass[Wing](s, "Wing", replication.Subobject()), replication.NewClass[Midge](s, "Midge"),
	}
}

// An aviary is a server whose actors move in every way that an update can tell.
type aviary struct {
	*keeper
	flock
	flights []flight
	swarm   []replication.Actor[Midge]
}

func newAviary(t *testing.T, seed uint64, birds, midges int) *aviary {
	t.Helper()
	a := &aviary{keeper: &keeper{Rand: rand.New(rand.NewPCG(seed, 0))}, flock: newFlock(), flights: make([]flight, birds)}
	a.server = must(replication.NewServer(a.schema, replication.ServerConfig{Policy: skyPolicy("y"), Workers: 1}))
	t.Cleanup(a.server.Close)
	a.server.OnFault(func(err error) { t.Error(err) })
	a.server.OnJoin(func(conn *replication.Conn) { conn.Possess(a.midges.Spawn(a.server, Midge{})) })
	for range midges {
		a.swarm = append(a.swarm, a.midges.Spawn(a.server, Midge{}))
	}
	return a
}

func skyPolicy(up string) *policy.Policy {
	return must(policy.Parse("aviary", []byte("version: 1\ndefaults: {cull_distance: 5000}\nconnection: {bandwidth: 1MB/s}\nup: "+up)))
}

func (a *aviary) play(frame int) {
	for i := range a.flights {
		switch f := &a.flights[i]; {
		case !f.bird.Alive():
			*f = a.hatch(frame)
		case a.chance(0.02):
			f.bird.Destroy()
		case frame >= f.start:
			a.fly(f, frame)
		}
	}
	for range 3 {
		a.swarm[a.IntN(len(a.swarm))].Edit().Pos[a.IntN(2)] += float32(a.within(0.5))
	}
}

func (a *aviary) hatch(frame int) flight {
	f := flight{bird: a.birds.Spawn(a.server, hatchling), start: frame + 1 + a.IntN(12), turn: a.within(1) * math.Pow(10, -2*a.Float64())}
	f.wing = a.wings.Attach(f.bird.AnyActor, Wing{})
	pace := math.Pow(10, a.within(1.5)-0.7)
	f.pace = [3]float64{pace, pace, pace}
	f.pace[1+a.IntN(2)] *= []float64{0, 0.05, 0.2, 1}[a.IntN(4)]
	return f
}

func (a *aviary) fly(f *flight, frame int) {
	b := f.bird.Edit()
	step := spatial.Vec3{X: a.within(f.pace[0]), Y: a.within(f.pace[1]), Z: a.within(f.pace[2])}
	b.Pos = b.Pos.Add(step)
	if f.turn > 0 && frame%32 < 12 { // so that the position is at times the only field
		return
	}
	b.Far = b.Far.Add(step)
	for _, axes := range [][]float32{b.Flat[:], b.Speed[:], b.Mix[:]} {
		drift(axes, step)
	}
	drift(b.Stick[:], step)
	drift(b.Tint[:], step)
	turn := float32(f.turn)
	b.Side, b.Yaw, b.Fine, b.Pitch, b.Exact = b.Side+turn, b.Yaw+turn, b.Fine+turn/8, b.Pitch+50*f.turn, b.Exact+f.turn/8
	angle := 1 + f.turn*float64(frame-f.start)/4
	b.Rough, b.Spin = rotation[float32](angle), rotation[float64](angle)
	switch a.IntN(40) {
	case 0:
		b.Feathers.A.A, b.Feathers.G.H = a.chance(0.5), a.chance(0.5)
	case 1, 2:
		b.Perches[a.IntN(len(b.Perches))] = fmt.Sprint("branch ", a.IntN(9))
	case 3, 4:
		b.Eggs[a.IntN(len(b.Eggs))][1]++
	case 5, 6:
		b.Gaze += turn / 4
	case 7:
		b.Perches = [5]string{"ash", "elm", "fir", "oak", "yew"}
	case 8, 9, 10:
		f.wing.Edit().Tip = f.wing.Get().Tip.Add(step)
	}
}

func drift[F float32 | float64](axes []F, step spatial.Vec3) {
	for i := range axes {
		axes[i] += F([]float64{step.X, step.Y, step.Z, -step.X}[i])
	}
}

// filmFlights makes a case like those of the corpus, but too large to commit. The aviary's height is y, then z, and then y again.
func filmFlights(t *testing.T, seed uint64, birds, midges, frames int, path netcore.Conditions) (file string) {
	t.Helper()
	c := film(t, func(s *stage) {
		a := newAviary(t, seed, birds, midges)
		s.useSchema(aviarySchema)
		s.use(a.server)
		s.link = path
		s.connect()
		for frame := range frames {
			if up, ok := map[int]string{100: "z", 240: "y"}[frame]; ok {
				s.check(a.server.SetPolicy(skyPolicy(up)))
			}
			if a.play(frame); frame%50 >= 38 { // a gap, after which baselines are old
				s.withhold("")
			} else {
				s.play(1, "")
			}
		}
	})
	c.Schema = must(filepath.Abs(corpus + "/" + c.Schema))
	return save(t, c)
}

// filmSwarm makes one whose runs have long gaps.
func filmSwarm(t *testing.T) (file string) {
	t.Helper()
	return filmFlights(t, 3, 0, 600, 20, netcore.Conditions{})
}

func TestEveryFormOfUpdateGivesTheSameStatesInBothClients(t *testing.T) {
	needNode(t)
	bad := netcore.Conditions{Loss: 0.15, Reordering: 0.1, Latency: 40 * time.Millisecond, Jitter: 30 * time.Millisecond}
	node(t, "moves", filmFlights(t, 1, 12, 8, 300, netcore.Conditions{}), filmFlights(t, 2, 12, 8, 300, bad), filmSwarm(t))
}
