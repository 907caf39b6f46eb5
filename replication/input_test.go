package replication_test

import (
	"math"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A Stick says which frame the client meant it for, so that the server can tell.
type Stick struct {
	For     uint64
	Tilt    float32 `rep:"step=0.25,min=-1,max=1"`
	Padding []byte
}

var (
	pad    = replication.NewSchema("pad")
	sticks = replication.NewInput[Stick](pad, "Stick")
	wheels = replication.NewInput[Stick](pad, "Wheel")
	pauses = replication.NewCommand[struct{}](pad, "Pause", replication.Reliable)

	usualLink = netcore.Conditions{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
)

// A gamepad is a client that samples Stick.
type gamepad struct {
	*client
	stick Stick
	drawn map[uint64]time.Duration // by frame
}

func newGamepad(t *testing.T, config replication.ServerConfig, link netcore.Conditions) *gamepad {
	w := newWorldWith(t, pad, config)
	g := &gamepad{client: w.newClient(replication.ClientConfig{}), drawn: map[uint64]time.Duration{}}
	sticks.Sample(g.Client, g.sample)
	w.step(7) // so that the connection's frames are not the server's
	g.dial()
	g.setLink(link)
	w.step(3 * second)
	return g
}

func (g *gamepad) sample() Stick {
	last, _ := g.InputClock()
	g.stick.For, g.drawn[last+1] = last+1, g.DrawnTime()
	return g.stick
}

// missed steps so many frames, and counts those in which the server lacked an input.
func (g *gamepad) missed(input *replication.Input[Stick], frames int) (missed int) {
	t, server := g.world.t, g.world.server
	t.Helper()
	for range frames {
		g.world.step(1)
		in := input.Of(g.conn)
		want(t, "its frame", in.Frame, server.Frame())
		if in.Missing {
			missed++
			continue
		}
		want(t, "the frame that it was made for", in.Value.For, in.Frame)
		want(t, "its drawn time", in.Drawn, g.drawn[in.Frame].Round(time.Millisecond))
	}
	return missed
}

// lead returns how far the client's inputs are ahead of the server.
func (g *gamepad) lead() time.Duration {
	frame, _ := g.InputClock()
	return (time.Duration(frame) - time.Duration(g.world.server.Frame())) * frameTime
}

func TestEachFrameGetsItsOwnInputDespiteLoss(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{}, usualLink)
	want(t, "missed", g.missed(sticks, 60*second), 0)
	wantBetween(t, "the lead", g.lead(), 150*time.Millisecond, 350*time.Millisecond)
}

func TestTheLeadFollowsTheLink(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{}, netcore.Conditions{})
	want(t, "missed on a perfect link", g.missed(sticks, 60*second), 0)
	wantBetween(t, "the lead", g.lead(), 0, 2*frameTime)

	g.setLink(netcore.Conditions{Latency: 400 * time.Millisecond})
	wantBetween(t, "missed as it slows", g.missed(sticks, 4*second), 1, 3*second)
	want(t, "missed afterwards", g.missed(sticks, 10*second), 0)

	g.heal()
	wantBetween(t, "missed as it recovers", g.missed(sticks, 20*second), 0, second/2)
	wantBetween(t, "the lead", g.lead(), 0, 3*frameTime)
}

func TestAClientWhoseClockRunsFastGainsNoInputs(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{}, netcore.Conditions{})
	w, now := g.world, g.world.now
	g.paused = true
	for range 10 * second {
		for range 3 {
			now = now.Add(frameTime)
			g.Receive(now, g.transport)
			g.Send(now, g.transport)
		}
		w.step(1)
		in := sticks.Of(g.conn)
		want(t, "the input when asked again", sticks.Of(g.conn).Value.For, in.Value.For)
		if in.Value.For > w.server.Frame() {
			t.Fatalf("frame %d was given the input for %d", w.server.Frame(), in.Value.For)
		}
	}
	want(t, "connected", g.Connected(), true)
}

func TestTheLastInputStandsInBrieflyAndThenIsZero(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{}, usualLink)
	g.stick.Tilt = 0.7
	g.world.settle()
	g.paused = true
	g.world.until("one is missing", func() bool { return sticks.Of(g.conn).Missing })
	held := 0
	for ; sticks.Of(g.conn).Value.Tilt != 0; held++ {
		in := sticks.Of(g.conn)
		want(t, "the quantized tilt", in.Value.Tilt, 0.75)
		want(t, "what the client takes it to be", sticks.At(g.Client, in.Frame).Value.For, in.Value.For)
		g.world.step(1)
	}
	want(t, "frames that it stood in for", held, second/4)

	g.paused = false
	g.world.step(second)
	want(t, "missed after the pause", g.missed(sticks, 5*second), 0)
}

func TestInputsGoOnAfterTheServerStalls(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{}, usualLink)
	for range 3 * second {
		g.world.stepClients()
	}
	g.world.step(2 * second)
	want(t, "missed", g.missed(sticks, 10*second), 0)
	wantBetween(t, "the lead", g.lead(), 150*time.Millisecond, 400*time.Millisecond)
}

func TestLargeInputsUnderTheLeastLimitsAreNoFlood(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{PacketsPerSecond: 1, BytesPerSecond: 1, CommandsPerSecond: 1, Timeout: time.Second}, usualLink)
	paused := 0
	pauses.Handle(g.world.server, func(*replication.Conn, struct{}) { paused++ })
	wheels.Sample(g.Client, func() Stick {
		stick := g.sample()
		stick.Padding = make([]byte, replication.MaxInputSize-8)
		return stick
	})
	g.world.step(20 * second)
	must(t, pauses.Send(g.Client, struct{}{}))
	g.world.step(5 * second)
	want(t, "connected", g.Connected(), true)
	want(t, "commands", paused, 1)
}

func TestTwoInputsShareAConnection(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{}, usualLink)
	want(t, "missed before it is sampled", g.missed(wheels, second), second)
	wheels.Sample(g.Client, g.sample)
	g.world.step(second)
	want(t, "missed", g.missed(wheels, second)+g.missed(sticks, second), 0)
	sticks.Sample(g.Client, nil)
	g.world.step(second)
	want(t, "missed of the other", g.missed(wheels, second), 0)
	want(t, "missed once it is not sampled", g.missed(sticks, second), second)
}

func TestInputsGoOnOverANewConnection(t *testing.T) {
	g := newGamepad(t, replication.ServerConfig{}, usualLink)
	g.Close()
	frame, _ := g.InputClock()
	want(t, "the clock with no connection", frame, 0)
	g.join(spatial.Vec3{})
	g.world.step(second)
	want(t, "missed", g.missed(sticks, second), 0)
}

func TestAnInputThatBreaksItsTagsIsReportedAndMissing(t *testing.T) {
	for words, stick := range map[string]Stick{"Tilt": {Tilt: 2}, "128": {Padding: make([]byte, 200)}} {
		g := newGamepad(t, replication.ServerConfig{}, usualLink)
		sticks.Sample(g.Client, func() Stick {
			sticks.Sample(g.Client, g.sample)
			return stick
		})
		wantBetween(t, "missed", g.missed(sticks, second), 1, 2)
		_ = g.world.wantFault("Stick", words)
	}
}

func TestASchemaTakesFourInputs(t *testing.T) {
	schema := replication.NewSchema("many")
	for _, name := range []string{"A", "B", "C", "D", "E"} {
		replication.NewInput[Stick](schema, name)
	}
	_, err := replication.NewClient(schema, replication.ClientConfig{})
	wantError(t, err, "5 inputs", "the most is 4")
}

func TestInputsAndExactFloatsCrossToAnotherBuild(t *testing.T) {
	type (
		newRider struct {
			Stamina float32      `rep:"step=1"`
			Pos     spatial.Vec3 `rep:"position,step=1"`
			Yaw     float64      `rep:"angle,bits=2,degrees"`
		}
		oldRider struct {
			Pos spatial.Vec3 `rep:"position,step=1"`
			Yaw float64      `rep:"angle,bits=2"`
		}
		newReins struct {
			Spur bool
			Pull float64 `rep:"step=0.5"`
		}
		oldReins struct {
			Pull float32 `rep:"step=0.1"`
			Whip bool
		}
	)
	b := newBuilds[newRider, oldRider]()
	replication.NewInput[Stick](b.server, "Bell")
	served, made := replication.NewInput[newReins](b.server, "Reins"), replication.NewInput[oldReins](b.client, "Reins")
	lacked := replication.NewInput[Stick](b.client, "Whistle")
	w, c := b.start(t)
	made.Sample(c.Client, func() oldReins { return oldReins{Pull: 0.6, Whip: true} })
	lacked.Sample(c.Client, func() Stick { return Stick{For: 1} })
	c.join(here)
	rider := b.served.Spawn(w.server, newRider{Stamina: 7.7, Pos: spatial.Vec3{X: 0.1, Y: 0.2}, Yaw: 80})
	c.conn.Possess(rider)
	w.step(second)
	want(t, "the server's input", served.Of(c.conn).Value, newReins{Pull: 0.5})
	want(t, "what the client predicts with", made.At(c.Client, w.server.Frame()).Value, oldReins{Pull: 0.5})
	want(t, "one that the server lacks is missing", lacked.At(c.Client, w.server.Frame()).Missing, true)

	w.until("it is confirmed", func() bool { return copyIn(c, b.seen, rider).Confirmed().Exact })
	want(t, "the confirmed state", copyIn(c, b.seen, rider).Confirmed().State, oldRider{rider.Get().Pos, math.Pi / 2})
}
