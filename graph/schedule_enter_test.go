package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
)

// newLine returns a world in which 1,000 enters wait along a line, and one goes in each frame.
func newLine(t *testing.T) (w *world, farthest graph.Actor) {
	w = newWorldWith(t, graph.Config{Bandwidth: 32 * 30})
	w.spawn("nearest", 0)
	for i := range 1000 {
		w.spawn("", 1+float64(i)/10)
	}
	farthest = w.spawn("farthest", 120)
	w.want("enter nearest")
	return w, farthest
}

func TestActorDeepInTheQueueEntersNextOnceItIsThePawnOrForced(t *testing.T) {
	w, farthest := newLine(t)
	w.must(w.SetPawn(w.conn, farthest))
	w.want("enter farthest")

	w, farthest = newLine(t)
	w.must(w.Force(farthest))
	w.want("enter farthest")
	if got := w.Stats().Waiting; got != 1000 {
		t.Fatalf("%d wait, want 1000", got)
	}
}

func TestLongQueueOfEntersSoonFollowsItsViewer(t *testing.T) {
	w, _ := newLine(t)
	w.must(w.SetViewers(w.conn, graph.Viewer{Position: at(120)}))
	if frame := w.until("enter farthest"); frame > 20 {
		t.Fatalf("it enters in frame %d", frame)
	}
}

func TestDependentAtTheFrontOfTheQueueBringsItsParentFromTheBack(t *testing.T) {
	w, farthest := newLine(t)
	sword := w.spawnAs("loose", "sword", 0)
	w.must(w.Set(sword, graph.Priority(-1)))
	w.must(w.SetDependent(sword, farthest, true))
	w.want("enter farthest", "enter sword")
}
