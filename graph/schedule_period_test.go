package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestATenthOfAHertzIsAnUpdateEvery300Frames(t *testing.T) {
	w := newWorld(t, graph.Frequency(0.1))
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Changed(a))
	first := w.until("update a")
	w.must(w.Changed(a))
	if gap := w.until("update a") - first; gap != 300 {
		t.Fatalf("updates are %d frames apart", gap)
	}
}

func TestAClassIsSpreadOverItsPeriod(t *testing.T) {
	w := newWorld(t, graph.PeriodFrames(3))
	actors := []graph.Actor{w.spawn("a", 1), w.spawn("b", 2), w.spawn("c", 3)}
	w.step()
	for _, a := range actors {
		w.must(w.Changed(a))
	}
	w.want("update c", "update a", "update b", "")
}

func TestLimiterGivesChangedActorsTheirTurnsInOrder(t *testing.T) {
	w := newWorld(t)
	w.route(graph.ListConfig{PerFrame: 2})
	actors := []graph.Actor{w.spawn("a", 1), w.spawn("b", 2), w.spawn("c", 3)}
	w.step()
	for _, want := range []string{"update a, update b", "update a, update c", "update a, update b"} {
		for _, a := range actors {
			w.must(w.Changed(a))
		}
		w.want(want)
	}
	w.want("update c", "")
}

func TestLimiterKeepsToItsListsPeriod(t *testing.T) {
	w := newWorld(t)
	w.route(graph.ListConfig{PerFrame: 2, Period: 3})
	a := w.spawn("a", 1)
	w.step()
	w.must(w.Changed(a))
	w.want("update a")
	w.must(w.Changed(a))
	w.want("", "", "update a")
}

func TestChangeMadeJustBeforeJoiningALimiterIsSent(t *testing.T) {
	w := newWorld(t)
	plain, limiter := w.gather("plain", graph.ListConfig{}), w.gather("limiter", graph.ListConfig{PerFrame: 1})
	a := w.spawn("far", 1000)
	plain.Add(a)
	w.want("enter far")
	w.must(w.Changed(a))
	plain.Remove(a)
	limiter.Add(a)
	w.until("update far")
}

func TestWaitedCoversAChangeHeldBackWhileThePeriodWasLifted(t *testing.T) {
	w := newWorld(t, graph.PeriodFrames(100))
	a := w.spawn("a", 10)
	w.want("enter a")
	w.must(w.Changed(a))
	w.want("", "")
	slow := w.gather("slow", graph.ListConfig{Period: 100})
	w.route(graph.ListConfig{Cull: true, Period: 100})
	w.want("")

	w.must(w.Set(a, graph.PeriodFrames(1)))
	fast := w.NewList(graph.ListConfig{})
	fast.Add(a)
	w.must(w.SetClass("thing", graph.Class{}))
	w.must(w.Changed(a))
	slow.Add(a)
	fast.Remove(a)
	if frame := w.until("update a"); frame-graph.Frame(w.plan.Updates[0].Waited) > 2 {
		t.Fatalf("in frame %d, %+v hides the change of frame 2", frame, w.plan.Updates[0])
	}
}

func TestDormantActorsChangesWaitForAFlushOnlyWithoutAutoFlush(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.must(w.SetDormancy(a, graph.Dormant))
	w.want("enter a")
	w.must(w.Changed(a))
	w.want("update a")

	w.must(w.Set(a, graph.AutoFlush(false)))
	w.must(w.Changed(a))
	w.want("", "")
	w.must(w.Flush(a))
	w.want("update a", "")
}

func TestPartialActorCatchesUpWhereItWakes(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.must(w.SetDormancy(a, graph.PartlyDormant))
	w.must(w.SetAsleep(a, w.conn, true))
	w.want("enter a")
	w.must(w.Changed(a))
	w.want("", "")
	w.must(w.SetAsleep(a, w.conn, false))
	w.want("update a", "")
}

func TestActorIsDueOncePerPeriodAndNeverWhileItSleeps(t *testing.T) {
	w := newWorld(t, graph.PeriodFrames(4))
	awake, asleep := w.spawn("awake", 1), w.spawn("asleep", 1)
	w.must(w.SetDormancy(asleep, graph.Dormant))
	due := map[graph.Actor]int{}
	for range 12 {
		for a := range w.Actors() {
			if w.Due(a) {
				due[a]++
			}
		}
		w.step()
	}
	if due[awake] != 3 || due[asleep] != 0 {
		t.Fatalf("in 12 frames they were due %v times", due)
	}
}

func TestMovingBetweenPhasesNeverPutsAChangeOffPastItsPeriod(t *testing.T) {
	w := newWorld(t)
	lists := [2]*graph.List{
		w.gather("even", graph.ListConfig{Period: 2}),
		w.gather("odd", graph.ListConfig{Period: 2, Phase: 1}),
	}
	a := w.spawnAs("loose", "a", 0)
	lists[1].Add(a)
	w.want("enter a")
	w.must(w.Changed(a))
	w.want("")
	lists[1].Remove(a)
	lists[0].Add(a)
	w.want("update a")
}

func TestActorInTwoPhasesKeepsOneWhateverTheOrderOfItsLists(t *testing.T) {
	w := newWorld(t)
	lists := [2]*graph.List{
		w.gather("even", graph.ListConfig{Period: 2}),
		w.gather("odd", graph.ListConfig{Period: 2, Phase: 1}),
	}
	a := w.spawnAs("loose", "a", 0)
	lists[0].Add(a)
	lists[1].Add(a)
	w.want("enter a")
	for i, want := range []string{"update a", "", "update a", ""} {
		lists[i%2].Remove(a)
		lists[i%2].Add(a)
		w.must(w.Changed(a))
		w.want(want)
	}
}
