package replication_test

import (
	"math"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type Strider struct {
	Pos     spatial.Vec3 `rep:"position"`
	Heading float64      `rep:"angle,degrees"`
	Stride  int
	Fuel    uint8          `rep:"smooth"`
	Hands   []spatial.Vec3 `rep:"vector,step=0.01"`
}

type Gun struct {
	Yaw float64 `rep:"angle,degrees"`
}

type Bang struct{ At float64 }

var (
	track     = replication.NewSchema("track")
	striders  = replication.NewClass[Strider](track, "Strider")
	guns      = replication.NewClass[Gun](track, "Gun", replication.Subobject())
	bangs     = replication.NewCall[Bang](track, "Bang", replication.Reliable)
	footfalls = replication.NewActorCall[Bang](striders, "Footfall", replication.Reliable)

	poorLink = netcore.Conditions{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
)

const drawTime = time.Second / 60

// A screen is a world with one client, which draws at its own rate.
type screen struct {
	*world
	client     *client
	serverRate float64 // in frames a real second, if not the tick rate
	nextTick   time.Time
	tick, draw func()
}

func newScreen(t *testing.T, rules string, config replication.ClientConfig) *screen {
	w := newWorldWith(t, track, replication.ServerConfig{Policy: parsePolicy(t, rules), Workers: 1})
	s := &screen{world: w, client: w.newClient(config).join(here), tick: func() {}, draw: func() {}}
	w.step(second)
	s.nextTick = w.now.Add(time.Millisecond)
	return s
}

func (s *screen) run(d time.Duration) {
	for range d / drawTime {
		nextDraw := s.now.Add(drawTime)
		for s.nextTick.Before(nextDraw) {
			s.server.Receive(s.nextTick, s.network)
			s.tick()
			s.server.Send(s.nextTick, s.network)
			rate := s.serverRate
			if rate == 0 {
				rate = float64(s.server.TickRate())
			}
			s.nextTick = s.nextTick.Add(time.Duration(float64(time.Second) / rate))
		}
		s.now = nextDraw
		s.client.step()
		s.draw()
	}
}

// A gait counts how evenly something that never stops is drawn.
type gait struct {
	last                   spatial.Vec3
	frames, frozen, uneven float64
}

func (g *gait) add(at spatial.Vec3, speed float64) {
	drawn := at.Distance(g.last) / drawTime.Seconds()
	g.last = at
	g.frames++
	if drawn == 0 {
		g.frozen++
	}
	if math.Abs(drawn-speed) > speed/4 {
		g.uneven++
	}
}

func (g *gait) restart() { *g = gait{last: g.last} }
