package graph_test

import (
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
)

// once calls f at the next event of a kind.
func (w *world) once(kind graph.EventKind, f func(graph.Event)) {
	done := false
	w.Observe(func(e graph.Event) {
		if e.Kind == kind && !done {
			done = true
			f(e)
		}
	})
}

func TestObserversHearWhatHappensInOrder(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	var got []graph.EventKind
	w.Observe(func(e graph.Event) { got = append(got, e.Kind) })
	w.must(w.SetDormancy(a, graph.Dormant))
	w.must(w.Flush(a))
	w.must(w.Force(a))
	w.must(w.SetOwner(a, w.conn))
	w.must(w.Destroy(a))
	want := []graph.EventKind{graph.DormancyChanged, graph.DormancyFlushed, graph.UpdateForced, graph.OwnerChanged, graph.ActorDestroyed}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestObserverCannotChangeAnActorThatIsBeingDestroyed(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.want("enter a")
	w.once(graph.ActorDestroyed, func(graph.Event) { wantAll(t, graph.ErrStale, w.writes(a)) })
	w.must(w.Destroy(a))
	w.want("leave a (destroyed)")
	w.wantNoLeftovers()
}

func TestObserverCannotDisconnectTwice(t *testing.T) {
	w := newWorld(t)
	w.once(graph.Disconnecting, func(e graph.Event) { wantAll(t, graph.ErrStale, []error{w.Disconnect(e.Conn)}) })
	w.must(w.Disconnect(w.conn))
	if a, b := w.join(), w.join(); a.Index == b.Index {
		t.Fatalf("%v and %v share an index", a, b)
	}
}

func TestObserverCannotGiveAnActorBackToAConnectionThatIsGoing(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.must(w.SetOwner(a, w.conn))
	w.once(graph.OwnerChanged, func(e graph.Event) { wantAll(t, graph.ErrStale, []error{w.SetOwner(a, e.Conn)}) })
	w.must(w.Disconnect(w.conn))
}

func TestObserverMayDestroyWhatIsChangingHands(t *testing.T) {
	w := newWorld(t)
	knight, sword, shield := w.spawn("knight", 1), w.spawn("sword", 1), w.spawn("shield", 1)
	w.must(w.SetOwnerActor(sword, knight))
	w.must(w.SetOwnerActor(shield, knight))
	w.Observe(func(e graph.Event) {
		if e.Kind == graph.OwnerChanged && e.Actor == sword {
			w.must(w.Destroy(shield))
		}
	})
	w.must(w.SetOwner(knight, w.conn))
	if got := slices.Collect(w.Owned(w.conn)); !slices.Equal(got, []graph.Actor{knight, sword}) {
		t.Fatalf("it owns %v", got)
	}
}

func TestActorDestroyedByATearOffsObserverIsNotMistakenForItsSuccessor(t *testing.T) {
	w := newWorld(t, graph.Hysteresis(50))
	rider, horse := w.spawn("rider", 10), w.spawn("horse", 10)
	w.once(graph.ActorTornOff, func(graph.Event) { w.must(w.Destroy(horse)) })
	w.want("enter rider, enter horse")
	w.must(w.TearOff(rider))
	w.want("leave rider (torn off)")
	w.spawn("out of range", 160)
	w.want("leave horse (destroyed)", "")
}

func TestObserverCannotStep(t *testing.T) {
	w := newWorld(t)
	w.once(graph.UpdateForced, func(graph.Event) { w.Step(func(*graph.Plan) { t.Error("a step ran within an event") }) })
	w.must(w.Force(w.spawn("a", 10)))
	w.want("enter a")
}
