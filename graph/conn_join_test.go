package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
)

// newQueue returns a world whose connection waits three frames for its turn.
func newQueue(t *testing.T) *world {
	w := newWorldWith(t, graph.Config{JoinsPerFrame: 1})
	w.join()
	w.join()
	w.conn = w.join()
	return w
}

func TestACallReachesAConnectionThatWaitsToJoin(t *testing.T) {
	for _, toAll := range []bool{false, true} {
		w := newQueue(t)
		to, called := w.conn, w.spawn("called", 1)
		if toAll {
			to = graph.Conn{}
		}
		w.spawn("other", 2)
		w.must(w.Call(called, to, true))
		w.must(w.Call(w.spawn("far", 999), to, true))
		w.want("enter and call called")
		w.must(w.Changed(called))
		w.want("update called", "", "enter other")
		if w.plan.Complete {
			t.Error("the first view was complete before it was sent")
		}
	}
}

func TestATearOffReachesAConnectionThatWaitsToJoin(t *testing.T) {
	w := newQueue(t)
	w.must(w.TearOff(w.spawn("spark", 1)))
	w.want("leave spark (torn off, unseen)")
}

func TestAConnectionThatWaitsForNothingUrgentIsNotPlanned(t *testing.T) {
	w := newQueue(t)
	a := w.spawn("a", 1)
	w.want("")
	if w.Status(a, w.conn) != graph.StatusAbsent {
		t.Errorf("the actor is %v", w.Status(a, w.conn))
	}
}

func TestADependentThatIsTornOffWithItsParentReachesAFullConnection(t *testing.T) {
	w := newWorldWith(t, graph.Config{MaxChannels: 1})
	w.spawn("near", 1)
	knight, sword := w.spawn("knight", 100), w.spawnAs("loose", "sword", 100)
	w.must(w.SetDependent(sword, knight, true))
	w.want("enter near")
	w.must(w.TearOff(knight))
	w.must(w.TearOff(sword))
	w.want("leave knight (torn off, unseen), leave sword (torn off, unseen)")
}
