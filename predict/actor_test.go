package predict_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/repgraph/repgraph/predict"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// wantForesight runs, and checks that each frame ends on the server just as the client first predicted it.
func (r *rink) wantForesight(frames int) {
	r.t.Helper()
	foreseen, checked := map[uint64]spatial.Vec3{}, 0
	r.draw = func() {
		frame, _ := r.client.InputClock()
		if _, ok := foreseen[frame]; !ok {
			foreseen[frame] = r.me.Get().Pos
		}
	}
	for range frames {
		frame := r.server.Frame()
		r.run(1)
		if pos, ok := foreseen[frame]; ok {
			want(r.t, "the position foreseen", pos, r.skater.Get().Pos)
			checked++
		}
	}
	wantBetween(r.t, "the share of frames checked", float64(checked)/float64(frames), 0.6, 1)
}

func (r *rink) wantCorrections(counts string) {
	r.t.Helper()
	want(r.t, "corrections", fmt.Sprint(r.me.Corrections()), "map["+counts+"]")
}

func TestTenThousandInputsNeedNoCorrection(t *testing.T) {
	for steps := 1; steps <= 2; steps++ {
		r := newRink(t, uint64(steps), "")
		r.steps = steps
		r.mash(uint64(steps))
		r.wantForesight(10_000)
		r.wantCorrections("")
	}
}

func TestAnInputShowsAtOnce(t *testing.T) {
	r := newRink(t, 1, "")
	r.run(10 * second)
	before := r.me.Smooth().Pos.X
	r.hold(Push{Thrust: 1})
	r.run(2)
	wantBetween(t, "the way that it has come", r.me.Smooth().Pos.X-before, 0.001, 0.1)
	wantBetween(t, "the server's speed", r.skater.Get().Velocity.X, 0, 0.001)
}

func TestAPushIsOneCorrectionThatEasesOut(t *testing.T) {
	r := newRink(t, 1, "")
	r.run(10 * second)
	r.skater.Edit().Pos.Y += 2
	last, longest, moving := r.me.Smooth().Pos.Y, 0.0, 0
	r.draw = func() {
		y := r.me.Smooth().Pos.Y
		wantBetween(t, "the drawn position", y, last, 2)
		if y-last > 0.01 {
			moving++
		}
		last, longest = y, max(longest, y-last)
	}
	r.run(2 * second)
	r.wantCorrections("Pos:1")
	want(t, "where it is drawn", last, 2)
	wantBetween(t, "the longest step", longest, 0.1, 0.4)
	wantBetween(t, "the seconds that it took", float64(moving)/60, 0.2, 0.5)
}

func TestQuantizationCausesNoCorrectionAfterARealOne(t *testing.T) {
	r := newRink(t, 1, "")
	r.mash(1)
	r.skater.Edit().Velocity.Y += 3.21
	r.run(second)
	r.wantForesight(10 * second)
	r.wantCorrections("Pos:1 Velocity:1")
}

func TestRotationsEaseTheShortWay(t *testing.T) {
	r := newRink(t, 1, "")
	r.skater.Edit().Yaw = 2*math.Pi - 1
	yaw, lean := 0.0, r.me.Smooth().Lean
	r.draw = func() {
		s := r.me.Smooth()
		wantBetween(t, "the turn", math.Remainder(float64(s.Yaw)-yaw, 2*math.Pi), -0.2, 1e-5)
		wantBetween(t, "the cosine of the lean's turn", math.Abs(float64(s.Lean[2]*lean[2]+s.Lean[3]*lean[3])), math.Cos(0.2), 1.00001)
		yaw, lean = float64(s.Yaw), s.Lean
	}
	r.run(2 * second)
	wantBetween(t, "the yaw", math.Remainder(yaw+1, 2*math.Pi), -1e-5, 1e-5)
	wantBetween(t, "the lean", float64(lean[2]-r.skater.Get().Lean[2]), -1e-5, 1e-5)
}

func TestAHiddenFieldThatTheServerShowsIsTaken(t *testing.T) {
	r := newRink(t, 1, "")
	r.must(r.skater.ShowTo("Hint", r.conn))
	for _, hint := range []uint8{7, 0} {
		r.skater.Edit().Hint = hint
		r.run(second)
		want(t, "the hint", r.me.Get().Hint, hint)
	}
}

func TestATeleportIsNotEased(t *testing.T) {
	r := newRink(t, 1, "")
	r.skater.Edit().Pos.Y = 40
	r.must(r.skater.Teleport())
	r.draw = func() {
		if y := r.me.Smooth().Pos.Y; y != 0 && y != 40 {
			t.Fatalf("it is drawn at %v, on its way", y)
		}
	}
	r.run(second)
	want(t, "where it is drawn", r.me.Smooth().Pos.Y, 40)
}

func TestAPawnThatTheServerHoldsStillDoesNotRunAway(t *testing.T) {
	r := newRink(t, 1, "")
	r.skater.Edit().Stunned = true // which the client's step ignores
	r.hold(Push{Thrust: 1})
	r.run(10 * second)
	wantBetween(t, "how far it is ahead", r.me.Get().Pos.Distance(r.skater.Get().Pos), 0.01, 1.5)

	confirmed := r.me.Replica().Confirmed()
	want(t, "the confirmed position", confirmed.State.Pos, r.skater.Get().Pos)
	want(t, "a field that the owner may not see", confirmed.State.Noise, 0)
	wantBetween(t, "its age in frames", float64(r.server.Frame()-confirmed.Frame), 3, 15)
}

func TestAPawnWithALongPeriodNeedsNoCorrection(t *testing.T) {
	r := newRink(t, 1, "version: 1\nnodes: {all: {type: list}}\nclasses: {Skater: {route: all, period_frames: 10}, Puck: {route: all}}")
	r.mash(1)
	r.wantForesight(20 * second)
	r.wantCorrections("")
}

func TestAVehicleIsPredictedWhileItIsAutonomous(t *testing.T) {
	r := newRink(t, 1, "")
	r.conn.Possess(pucks.Spawn(r.server, Puck{}))
	r.run(second)
	want(t, "present with no actor to play", r.me.Replica().Present(), false)

	r.skater = skaters.Spawn(r.server, Skater{})
	r.must(r.skater.SetOwner(r.conn))
	r.must(r.skater.SetAutonomous(true))
	r.mash(1)
	r.run(2 * second)
	want(t, "the actor", r.me.Replica().ID(), r.skater.ID())
	r.wantForesight(5 * second)
	r.wantCorrections("")
}

func TestAPawnIsDrawnInTheWorldWithNoJumpAsItGetsOnAndOff(t *testing.T) {
	r := newRink(t, 1, "")
	raft := skaters.Spawn(r.server, Skater{Pos: spatial.Vec3{Y: 9}, Yaw: math.Pi / 2})
	r.hold(Push{Thrust: 0.3})
	for _, carrier := range []replication.Actor[Skater]{raft, {}} {
		if carrier.Alive() {
			r.must(r.skater.SetCarrier(carrier))
		} else {
			r.must(r.skater.SetCarrier(nil))
		}
		last := r.me.Smooth().Pos
		r.draw = func() {
			wantBetween(t, "a step", r.me.Smooth().Pos.Distance(last), 0, 0.3)
			last = r.me.Smooth().Pos
		}
		for range 3 * second {
			raft.Edit().Pos.X += 0.1
			r.run(1)
		}
		want(t, "its carrier", r.me.Replica().Confirmed().Carrier, carrier.ID())
		wantBetween(t, "how far it is from the server's", last.Distance(r.skater.WorldPosition()), 0, 1.5)
		r.wantForesight(3 * second)
	}
	r.wantCorrections("")
}

func TestPredictionStartsAgainOnANewConnection(t *testing.T) {
	r := newRink(t, 1, "")
	r.mash(1)
	r.run(second)
	r.client.Close()
	want(t, "the state with no connection", r.me.Smooth(), Skater{})
	r.dial()
	r.wantForesight(5 * second)
}

func TestPredictionGoesOnAcrossAResume(t *testing.T) {
	for _, outage := range []int{1, second, 8 * second} {
		r := newRink(t, 1, "")
		r.mash(1)
		r.run(second)
		pawn := r.me.Replica()
		r.link.Break()
		r.run(outage)
		want(t, "predicted while it is away", r.me.Replica(), pawn)
		r.dial()
		want(t, "predicted once it is back", r.me.Replica(), pawn)
		r.wantForesight(5 * second)
	}
}

func TestOnlyAStepThatIsRunAgainIsReplayed(t *testing.T) {
	r := newRink(t, 1, "")
	fresh, replayed := map[uint64]int{}, 0
	other := predict.New(r.client, skaters, pushes, func(s *Skater, in replication.InputFrame[Push]) {
		skate(s, in)
		if in.Replayed {
			replayed++
		} else {
			fresh[in.Frame]++
			want(t, "the first steps of a frame", fresh[in.Frame], 1)
		}
	})
	r.draw = func() { other.Get() }
	r.run(second)
	replayed = 0 // it began with quantized floats
	r.run(second)
	want(t, "replayed with nothing wrong", replayed, 0)
	r.skater.Edit().Pos.Y++
	r.run(second)
	wantBetween(t, "replayed after a push", float64(replayed), 6, 20)
}
