package tsinterop_test

import (
	"math"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/predict"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestNodePredictsItsPawnAndItsShots(t *testing.T) { playInLockstep(t, "prediction") }

// A Skater has coarse steps, and state that accumulates in amounts below them.
type Skater struct {
	Noise    float64      `rep:"step=1,skip=owner"`
	Pos      spatial.Vec3 `rep:"position,step=0.05"`
	Velocity [2]float64   `rep:"vector,step=0.5"`
	Yaw      float64      `rep:"angle,bits=6,facing"`
	Lean     [4]float32   `rep:"quat,bits=6"`
	Heat     [2]float32   `rep:"step=1,to=owner"`
	Pucks    uint8
}

type Puck struct {
	predict.Origin
	Pos   spatial.Vec3 `rep:"position"`
	Speed float64      `rep:"once"`
}

type Push struct {
	Wave         bool
	Thrust, Turn float64 `rep:"step=0.1,min=-1,max=1"`
	Shoot        bool
}

// A rink is the game that clients/ts/test/interop/prediction.ts plays.
type rink struct {
	schema  *replication.Schema
	skaters *replication.Class[Skater]
	pucks   *replication.Class[Puck]
	pushes  *replication.Input[Push]
}

func newRink() rink {
	s := replication.NewSchema("rink")
	return rink{s, replication.NewClass[Skater](s, "Skater"), replication.NewClass[Puck](s, "Puck"), replication.NewInput[Push](s, "Push")}
}

// skate returns whether the skater shoots.
func skate(s *Skater, in replication.InputFrame[Push]) bool {
	s.Yaw += 3 * in.Value.Turn * in.Seconds
	sin, cos := math.Sincos(s.Yaw)
	s.Lean = [4]float32{0, 0, float32(sin), float32(cos)}
	for i, share := range []float64{cos, sin} {
		s.Velocity[i] = 0.98 * (s.Velocity[i] + 6*share*in.Value.Thrust*in.Seconds)
	}
	s.Pos = s.Pos.Add(spatial.Vec3{X: s.Velocity[0], Y: s.Velocity[1]}.Scale(in.Seconds))
	s.Heat[1] += float32(in.Value.Thrust / 7)
	s.Noise += 0.7
	if !in.Value.Shoot || s.Pucks == 0 {
		return false
	}
	s.Pucks--
	return true
}

func newRinkRelay(t *testing.T) *relay {
	t.Helper()
	k := newRink()
	r := &relay{network: memory.NewNetwork(1), period: time.Second / 30}
	r.server = must(replication.NewServer(k.schema, replication.ServerConfig{Workers: 1, Grace: time.Minute}))
	t.Cleanup(r.server.Close)
	r.server.OnFault(func(err error) { t.Error(err) })
	dial := func() {
		link := netcore.Conditions{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
		r.end = must(r.network.Dial(memory.DialConfig{Conditions: link}))
	}
	dial()
	pawn := k.skaters.Spawn(r.server, Skater{Pos: spatial.Vec3{X: 0.012}, Pucks: 3})
	r.server.OnJoin(func(conn *replication.Conn) { conn.Possess(pawn) })
	r.tick = func() {
		for puck := range k.pucks.All(r.server) {
			puck.Edit().Pos.X += puck.Get().Speed / 30
		}
		for conn := range r.server.Conns() {
			if skate(pawn.Edit(), k.pushes.Of(conn)) {
				predict.Spawn(r.server, conn, k.pucks, Puck{Pos: pawn.Get().Pos, Speed: 12})
			}
		}
	}
	r.acts = map[string]func(){
		"push":     func() { pawn.Edit().Pos.Y += 2 },
		"teleport": func() { pawn.Edit().Pos.Y += 2; r.server.Report(pawn.Teleport()) },
		"disarm":   func() { pawn.Edit().Pucks = 0 },
		"board": func() {
			r.server.Report(pawn.SetCarrier(k.skaters.Spawn(r.server, Skater{Pos: spatial.Vec3{Y: 9}, Yaw: math.Pi / 2})))
		},
		"alight": func() { r.server.Report(pawn.SetCarrier(nil)) },
		"break":  func() { r.end.Break() },
		"dial":   dial,
	}
	return r
}
