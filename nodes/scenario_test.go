package nodes_test

import (
	"math"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestActorSwayingAcrossTheCullDistanceEntersOnceWithHysteresis(t *testing.T) {
	forEach(t, culling(), func(t *testing.T, w *world, _ graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(150.5, 0))
		w.ok(w.Set(a, graph.Hysteresis(5)))
		for i := range 10 {
			w.move(a, at(150.5-float64(i%2), 0))
			w.run(60 + 150*(i/8)) // at last, long enough to count as still
		}
		w.move(a, at(150.5, 0))
		w.run(400)
		wantEqual(t, "enters", c.count(enter(a)), 1)
		c.wantHolds(a)
	})
}

func TestCrossingCellBordersIsInvisible(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(-3, -3))
		w.settle()
		for _, p := range []spatial.Vec3{at(-1, -1), at(0, 0), at(1, 1), at(0, 5), at(0, -5), at(-1, 1), at(1, -1), at(100, 0), at(100, 100), at(-100, -101)} {
			w.move(a, p)
			w.step()
			c.wantEvents(update(a))
		}
	})
}

func TestTeleportBringsNewSurroundingsAtOnceAndClosesTheOldLater(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		c, home, away := w.join(at(0, 0)), w.spawn(at(10, 0)), w.spawn(at(5010, 0))
		w.ok(w.Set(home, graph.CloseFrames(4)))
		w.settle()
		c.goTo(at(5000, 0))
		w.step()
		c.wantEvents(enter(away))
		w.run(2)
		c.wantEvents()
		w.step()
		c.wantEvents(leave(home, graph.Relevancy))
	})
}

func TestWallIsRelevantBesideItsEnd(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		beside, beyond, wall := w.join(at(1010, 5)), w.join(at(1151, 0)), w.spawn(at(0, 0))
		w.ok(w.SetExtents(wall, spatial.Vec3{X: 1000, Y: 1, Z: 5}))
		w.step()
		beside.wantHolds(wall)
		beyond.wantHolds()
	})
}

func TestResultsAreTheSameOnBordersAndFarFromTheOrigin(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		for _, o := range []spatial.Vec3{at(0, 0), at(-1000, -1000), at(4050, -8100), at(1e6, 1e6), at(-1e6, 1e6), at(9e9, -9e9)} {
			c := w.join(o)
			var in []graph.Actor
			for _, d := range []spatial.Vec3{at(1, 0), at(-1, 0), at(0, 1), at(0, -1)} {
				in = append(in, w.spawn(o.Add(d.Scale(150))))
				w.spawn(o.Add(d.Scale(150.01)))
			}
			w.step()
			c.wantHolds(in...)
		}
	})
}

func TestBadPositionIsRefusedAndHarmsNobody(t *testing.T) {
	forEach(t, culling(), func(t *testing.T, w *world, _ graph.Node) {
		c, a, other := w.join(at(0, 0)), w.spawn(at(1, 1)), w.spawn(at(2, 2))
		w.settle()
		for _, bad := range []float64{math.NaN(), math.Inf(-1), 2 * spatial.MaxCoordinate} {
			wantError(t, w.Move(a, at(bad, 0)), graph.ErrInvalid, "position")
			w.churn(1, other)
			c.wantEvents(update(other))
		}
		wantEqual(t, "position", w.Position(a), at(1, 1))
	})
}

func TestDestroyingAnUnseenActorSendsNothing(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(151, 0))
		w.step()
		w.ok(w.Destroy(a))
		w.run(5)
		c.wantEvents()
	})
}

func TestDestroyedDormantActorLeavesNoGhost(t *testing.T) {
	forEach(t, culling(), func(t *testing.T, w *world, _ graph.Node) {
		for _, keep := range []bool{false, true} {
			near, far, a := w.join(at(0, 0)), w.join(at(0, 0)), w.spawn(at(1, 1))
			w.ok(w.Set(a, graph.Keep(keep)))
			w.ok(w.SetDormancy(a, graph.Dormant))
			w.settle()
			far.goTo(at(5000, 0))
			w.step()
			far.wantEvents(leave(a, graph.Relevancy))
			w.ok(w.Destroy(a))
			w.step()
			near.wantEvents(leave(a, graph.Destroyed))
			wantEqual(t, "the far client hears of it", far.count(leave(a, graph.Destroyed)) == 1, keep)
		}
	})
}

func TestEditsAroundFallingAsleepAllArrive(t *testing.T) {
	forEach(t, culling(), func(_ *testing.T, w *world, _ graph.Node) {
		c, a := w.join(at(0, 0)), w.spawn(at(1, 1))
		w.move(a, at(2, 2))
		w.settle()
		for _, mode := range []graph.Dormancy{graph.Awake, graph.Dormant, graph.Dormant, graph.Awake, graph.Dormant} {
			w.ok(w.Changed(a))
			w.ok(w.SetDormancy(a, mode))
			w.step()
			c.wantEvents(update(a))
			w.Lost(c.conn, w.Channel(a, c.conn), graph.UpdatePart)
			w.step()
			c.wantEvents(update(a))
		}
	})
}

func TestLateJoinerGetsAnEditedInitiallyDormantActor(t *testing.T) {
	forEach(t, holding(), func(_ *testing.T, w *world, _ graph.Node) {
		w.ok(w.SetClass("Thing", graph.Class{Route: []string{"node"}, Dormancy: graph.InitiallyDormant}))
		a := w.spawn(at(1, 1))
		w.churn(3, a)
		w.run(5)
		c := w.join(at(0, 0))
		w.run(5)
		c.wantEvents(enter(a))
	})
}

func TestActorSpawnedAndDestroyedInOneFrameIsNeverSeen(t *testing.T) {
	forEach(t, holding(), func(t *testing.T, w *world, node graph.Node) {
		c := w.join(at(0, 0))
		w.ok(w.Destroy(w.spawn(at(1, 1))))
		w.run(2)
		c.wantEvents()
		wantEqual(t, "Len", lenOf(node), 0)
	})
}

func TestOldHandleTouchesNoLaterLifeOfItsSlot(t *testing.T) {
	forEach(t, holding(), func(t *testing.T, w *world, node graph.Node) {
		c, first := w.join(at(0, 0)), w.spawn(at(1, 1))
		w.settle()
		a := first
		for i := 0; i < 1000 || a.Index != first.Index; i++ {
			old := a
			w.ok(w.Destroy(old))
			a = w.spawn(at(1, 1))
			w.step()
			c.wantEvents(leave(old, graph.Destroyed), enter(a))
		}
		node.Remove(first)
		node.Add(first)
		wantError(t, w.Move(first, at(900, 0)), graph.ErrStale, first.String())
		w.step()
		c.wantEvents()
		wantEqual(t, "Len", lenOf(node), 1)
	})
}

func TestBusyActorsOnAThinLinkAreAllUpdatedWithinTheBudget(t *testing.T) {
	const bandwidth, frames = 5000, 300 // at 8 bytes an update, a round takes 96 frames
	w, _ := gridWorld(t, nodes.GridConfig{})
	c := w.join(at(0, 0))
	var actors []graph.Actor
	for i := range 2000 {
		actors = append(actors, w.spawn(at(float64(i%140), 0)))
	}
	w.settle()
	w.ok(w.SetBandwidth(c.conn, bandwidth))
	w.churn(10, actors...)
	for range 2 {
		c.events, c.spent = nil, 0
		w.churn(frames/2, actors...)
		updated := map[graph.Actor]bool{}
		for _, e := range c.events {
			updated[e.Actor] = true
		}
		wantEqual(t, "actors updated", len(updated), len(actors))
		if limit := bandwidth*frames/2/w.TickRate() + 8; c.spent > limit {
			t.Errorf("%d bytes were sent; the budget is %d", c.spent, limit)
		}
	}
}
