package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestPawnThatTakesTheWholeBudgetDoesNotStarveTheRest(t *testing.T) {
	w := newWorld(t)
	pawn, other := w.spawn("pawn", 0), w.spawn("other", 10)
	w.must(w.SetPawn(w.conn, pawn))
	w.step()
	w.must(w.SetBandwidth(w.conn, 8*30))
	w.must(w.Changed(other))
	for range 10 {
		w.must(w.Changed(pawn))
		if w.step() == "update other" {
			return
		}
	}
	t.Fatal("only the pawn is ever updated")
}

func TestUpdateThatWaitsWhileItsActorIsOutOfRangeGoesOnItsReturn(t *testing.T) {
	w := newWorld(t)
	near, far := w.spawn("near", 1), w.spawn("far", 149)
	w.step()
	w.must(w.SetBandwidth(w.conn, 8*30))
	w.must(w.Changed(near))
	w.must(w.Changed(far))
	w.want("update near")
	w.must(w.Move(far, at(151)))
	w.want("")
	w.must(w.Move(far, at(149)))
	w.want("update far")
	if w.plan.Updates[0].Waited != 2 {
		t.Fatalf("its oldest change waited %d frames, want 2", w.plan.Updates[0].Waited)
	}
}

func TestUpdatesThatAreForcedOverAndOverWhileTheyWaitGoOnce(t *testing.T) {
	const crowd = 200
	w := newWorld(t)
	for range crowd {
		w.spawn("", 1)
	}
	w.step()
	w.must(w.SetBandwidth(w.conn, 1))
	for range 10 {
		for a := range w.Actors() {
			w.must(w.Force(a))
		}
		w.want("")
	}
	w.must(w.SetBandwidth(w.conn, graph.Unlimited))
	w.step()
	if got := w.plan.Updates; len(got) != crowd || got[0].Waited != 10 {
		t.Fatalf("got %+v", got)
	}
	w.want("")
}
