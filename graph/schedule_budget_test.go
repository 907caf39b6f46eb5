package graph_test

import (
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestPawnEntersFirstAndThenTheNearest(t *testing.T) {
	w := newWorldWith(t, graph.Config{Bandwidth: 32 * 30})
	w.spawn("far", 100)
	w.spawn("near", 10)
	w.must(w.SetPawn(w.conn, w.spawn("pawn", 140)))
	w.spawn("middle", 50)
	w.want("enter pawn", "enter near", "enter middle", "enter far")
	if w.plan.Complete {
		t.Fatal("the view is complete before its last enter is sent")
	}
	w.step()
	if !w.plan.Complete {
		t.Fatal("the view is not complete")
	}
}

func TestForcedUpdateGoesAheadOfNearerOnes(t *testing.T) {
	w := newWorld(t)
	near, far := w.spawn("near", 1), w.spawn("far", 149)
	w.step()
	w.must(w.SetBandwidth(w.conn, 8*30))
	w.must(w.Changed(near))
	w.must(w.Force(far))
	w.want("update far", "update near")
}

func TestExcessActorWaitsForAFreeChannel(t *testing.T) {
	w := newWorldWith(t, graph.Config{MaxChannels: 1})
	w.spawn("far", 100)
	near := w.spawn("near", 10)
	w.want("enter near", "")
	w.must(w.Destroy(near))
	w.want("leave near (destroyed), enter far")
}

func TestBusyCrowdKeepsToItsBudgetAndNoneStarves(t *testing.T) {
	const crowd, bandwidth, updateCost, frames = 2000, 5000, 8, 400
	w := newWorld(t)
	for i := range crowd {
		w.spawn("", float64(i%150))
	}
	w.step()
	w.must(w.SetBandwidth(w.conn, bandwidth))
	lastSent, sent, longest := make([]int, crowd), 0, 0
	for frame := 1; frame <= frames; frame++ {
		for a := range w.Actors() {
			w.must(w.Changed(a))
		}
		w.step()
		for _, u := range w.plan.Updates {
			lastSent[u.Actor.Index] = frame
		}
		longest = max(longest, frame-slices.Min(lastSent))
		sent += updateCost * len(w.plan.Updates)
		if sent > frame*bandwidth/30+updateCost {
			t.Fatalf("%d bytes in %d frames", sent, frame)
		}
	}
	// One round of all, and the 20 frames that distance is worth.
	if fair := crowd*updateCost*30/bandwidth + 20; longest > fair {
		t.Fatalf("an actor waited %d frames; %d would be fair", longest, fair)
	}
}

func TestFloodOfEntersLeavesUpdatesHalfTheBudget(t *testing.T) {
	const perFrame, frames = 100, 50
	w := newWorld(t)
	var players []graph.Actor
	for range 20 {
		players = append(players, w.spawn("", 100))
	}
	w.step()
	w.must(w.SetBandwidth(w.conn, perFrame*30))
	for range 500 {
		w.must(w.SetCost(w.spawn("", 1), 130, 8))
	}
	onEnters := 0
	for range frames {
		for _, a := range players {
			w.must(w.Changed(a))
		}
		w.step()
		onEnters += w.plan.SpentOnEnters
	}
	if half := perFrame * frames / 2; onEnters > half+130 || onEnters < half/2 {
		t.Fatalf("enters took %d bytes, where half is %d", onEnters, half)
	}
}

func TestReceiversOwnCountsSetTheNextBudget(t *testing.T) {
	w := newWorldWith(t, graph.Config{Bandwidth: 3000})
	w.Step(func(p *graph.Plan) { p.Spent = 150 })
	w.Step(func(p *graph.Plan) {
		p.Spent, p.PathRate = p.Budget, 300
		if p.Budget != 50 {
			t.Errorf("a budget of %d follows an overrun of 50", p.Budget)
		}
	})
	w.step()
	if w.plan.Budget != 10 {
		t.Errorf("a budget of %d on a path that carries 10 a frame", w.plan.Budget)
	}
}

func TestConnectionThatWaitsToJoinGetsItsOwnBudgets(t *testing.T) {
	w := newWorldWith(t, graph.Config{JoinsPerFrame: 1})
	w.conn = w.join()
	w.must(w.SetBandwidth(w.conn, 300))
	w.step()
	if w.plan.Budget != 10 || w.plan.EnterBudget != 10 {
		t.Fatalf("got %+v", w.plan)
	}
}

func TestPlansShrinkToFitWhenUpdatesTakeMoreThanTheirCosts(t *testing.T) {
	const perFrame, trueSize, frames = 1000, 20, 200
	w := newWorld(t)
	var crowd []graph.Actor
	for i := range 300 {
		crowd = append(crowd, w.spawn("", float64(i%150)))
	}
	for range 10 {
		w.step()
	}
	w.must(w.SetBandwidth(w.conn, perFrame*30))
	var spent, unsent int
	for frame := range frames {
		for _, a := range crowd {
			w.must(w.Changed(a))
		}
		w.Step(func(p *graph.Plan) {
			p.Spent = 0
			for _, u := range p.Updates {
				if p.Spent < p.Budget {
					p.Spent += trueSize
				} else {
					p.Unsent = append(p.Unsent, u.Channel)
				}
			}
			spent += p.Spent
			if frame > 0 {
				unsent += len(p.Unsent)
			}
		})
	}
	if unsent > 0 || spent < perFrame*(frames-1) {
		t.Fatalf("%d updates came back unsent, and %d of %d bytes were used", unsent, spent, perFrame*frames)
	}
}
