package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestBucketsUpdateAThirdOfTheActorsInEachFrameEvenAfterRemovals(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewFrequencyBuckets(w.Graph, nodes.FrequencyBucketsConfig{})))
	c, actors := w.join(), w.spawnMany(18, at(1e4, 0))
	wantThirds := func(actors []graph.Actor) {
		t.Helper()
		w.churn(6, actors...)
		c.events = nil
		for frame := range 3 {
			w.churn(1, actors...)
			wantEqual(t, "updates", len(c.events), (frame+1)*len(actors)/3)
		}
		for _, a := range actors {
			wantEqual(t, "updates of "+a.String(), c.count(update(a)), 1)
		}
	}
	wantThirds(actors)

	var rest []graph.Actor
	for i, a := range actors {
		if i%3 == 0 { // all of one bucket
			w.ok(w.Destroy(a))
		} else {
			rest = append(rest, a)
		}
	}
	wantThirds(rest)
}

func TestBucketsTestDistanceWhenAsked(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewFrequencyBuckets(w.Graph, nodes.FrequencyBucketsConfig{Buckets: 2, Cull: true})))
	c, near := w.join(at(0, 0)), w.spawn(at(1, 0))
	w.spawn(at(500, 0))
	w.step()
	c.wantHolds(near)
}

func TestBucketsRefuseABadCount(t *testing.T) {
	for _, n := range []int{-1, nodes.MaxBuckets + 1} {
		wantError(t, errorOf(nodes.NewFrequencyBuckets(newWorld(t).Graph, nodes.FrequencyBucketsConfig{Buckets: n})), graph.ErrInvalid, "use 1 to")
	}
}
