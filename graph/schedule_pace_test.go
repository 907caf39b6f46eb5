package graph_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// pace replaces the node that things go to with one whose period is an actor's x.
func (w *world) pace() {
	byX := graph.Pacer(func(_ graph.Viewpoint, actor spatial.Vec3) int { return int(actor.X) })
	w.must(w.SetNode("world", pacedNode{listNode{w.NewList(graph.ListConfig{Cull: true})}, &byX}))
}

func TestEveryPeriodOfAPacerIsKeptHoweverManyShareABlock(t *testing.T) {
	w := newWorld(t)
	w.pace()
	periods := []graph.Frame{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 64, 65, 140}
	for _, period := range periods {
		w.spawn("", float64(period))
	}
	w.step()
	last := make([]graph.Frame, len(periods))
	for range 300 {
		for a := range w.Actors() {
			w.must(w.Changed(a))
		}
		w.step()
		for _, u := range w.plan.Updates {
			i := u.Actor.Index
			if gap := w.plan.Frame - last[i]; last[i] != 0 && (gap != periods[i] || graph.Frame(u.Waited) < gap-1) {
				t.Fatalf("at a period of %d, %+v comes after %d frames", periods[i], u, gap)
			}
			last[i] = w.plan.Frame
		}
	}
	for i, period := range periods {
		if last[i]+period <= w.plan.Frame {
			t.Errorf("at a period of %d, the last update was in frame %d", period, last[i])
		}
	}
}

func TestConnectionsThatJoinApartGetAPacedActorInTheSameFrames(t *testing.T) {
	w := newWorld(t)
	w.pace()
	a := w.spawn("a", 5)
	w.want("enter a", "")
	w.join()
	w.step()
	var updates []int
	for range 10 {
		w.must(w.Changed(a))
		n := 0
		w.Step(func(p *graph.Plan) { n += len(p.Updates) })
		updates = append(updates, n)
	}
	if updates = slices.DeleteFunc(updates, func(n int) bool { return n == 0 }); !slices.Equal(updates, []int{2, 2}) {
		t.Fatalf("the frames with updates have %v", updates)
	}
}

func TestPacedChangeKeepsItsTurnWhenItsActorChangesList(t *testing.T) {
	w := newWorld(t)
	w.pace()
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Changed(a))
	w.want("")
	w.pace()
	if frame := w.until("update a"); frame != 10 || w.plan.Updates[0].Waited < 8 {
		t.Fatalf("in frame %d, %+v", frame, w.plan.Updates[0])
	}
}

func TestResendAnswersForAPacedChangeThatStillWaits(t *testing.T) {
	w := newWorld(t)
	w.pace()
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Changed(a))
	w.want("", "")
	w.Lost(w.conn, w.Channel(a, w.conn), graph.UpdatePart)
	w.want("update a")
	if u := w.plan.Updates[0]; u.Waited < 2 {
		t.Fatalf("%+v hides the change of two frames ago", u)
	}
}

func TestThereMustBeABand(t *testing.T) {
	if _, err := graph.NewBands(0); !errors.Is(err, graph.ErrInvalid) {
		t.Fatalf("got %v", err)
	}
}
