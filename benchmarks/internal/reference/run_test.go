package reference

import (
	"testing"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/benchmarks/workload"
)

func small() workload.Size { return workload.Royale().Times(0.05) }

func TestBothEnginesReplicateTheWorldAndTheBareLoopSendsLess(t *testing.T) {
	for _, size := range []workload.Size{small(), workload.Crowd().Times(0.1)} {
		polled, err := Run(t.Context(), Polling, size, 30)
		if err != nil {
			t.Fatal(err)
		}
		bare, err := Run(t.Context(), BareLoop, size, 30)
		if err != nil {
			t.Fatal(err)
		}
		if bare.Updates == 0 || bare.Bytes >= polled.Bytes {
			t.Errorf("%+v: the bare loop gave %+v, and polling %+v", size, bare, polled)
		}
	}
}

func TestThePortableKernelSendsWhatTheVectorOneDoes(t *testing.T) {
	if !hasVector() {
		t.Skip("this processor has no vector kernel")
	}
	run := func(vector bool) [2]float64 {
		w := workload.New(small())
		l := newBareLoop(w).(*bareLoop)
		l.vector = vector
		result, err := measure(t.Context(), w, l, 30)
		if err != nil {
			t.Fatal(err)
		}
		return [2]float64{result.Updates, result.Bytes}
	}
	if portable, vector := run(false), run(true); portable != vector {
		t.Errorf("updates and bytes are %v and %v", portable, vector)
	}
}

// A stalling loop stops writing after its first frame.
type stalling struct{ loop }

func (s stalling) frame(frame uint32, out *sink) {
	if frame == 1 {
		s.loop.frame(frame, out)
	} else {
		out.flush(0)
	}
}

func TestAnEngineThatFallsBehindGetsNoFigure(t *testing.T) {
	w := workload.New(small())
	if result, err := measure(t.Context(), w, stalling{newBareLoop(w)}, 1); err == nil {
		t.Errorf("got %+v", result)
	}
}

func smallBattle() battle.Rules {
	rules := battle.Game()
	rules.Size = rules.Times(0.05)
	return rules
}

func TestThePollingGraphReplicatesABattle(t *testing.T) {
	if result, err := RunBattle(t.Context(), smallBattle(), 120); err != nil || result.Updates == 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestABattlesCheckRefusesAClientThatIsBehind(t *testing.T) {
	w := battle.New(smallBattle())
	p, out, client := newBattlePolling(w), newSink(), newBattleReplica(w.Actors)
	p.frame(1, out)
	client.apply(&out.first)
	if err := client.check(p); err != nil {
		t.Fatal(err)
	}
	w.Units[0].Buffs[7].Stacks++
	if client.check(p) == nil {
		t.Error("a change that was not sent went unnoticed")
	}
}

func TestAWorldThatTheRecordsCannotHoldIsRefused(t *testing.T) {
	if _, err := Run(t.Context(), BareLoop, workload.Planet().Times(2), 1); err == nil {
		t.Error("two million actors were accepted")
	}
}
