package nodes_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestPeriodFollowsDistanceAndViewDirection(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewSpatialFrequency(w.Graph, nodes.SpatialFrequencyConfig{})))
	facing, allAround, both := w.join(), w.join(at(0, 0)), w.join()
	w.ok(w.SetViewers(facing.conn, graph.Viewer{Direction: at(3, 0)}))
	w.ok(w.SetViewers(both.conn, graph.Viewer{Direction: at(1, 0)}, graph.Viewer{Direction: at(-1, 0)}))
	cases := []struct {
		at                      spatial.Vec3
		facing, allAround, both int
	}{
		{at(0, 0), 1, 1, 1}, {at(50, 0), 1, 1, 1}, {at(51, 0), 2, 2, 2}, {at(140, 0), 4, 4, 4},
		{at(-10, 0), 2, 1, 1}, {at(-140, 0), 8, 4, 4}, {at(10, 17), 1, 1, 1}, {at(10, 18), 2, 1, 2},
	}
	var actors []graph.Actor
	for _, c := range cases {
		actors = append(actors, w.spawn(c.at))
	}
	w.churn(16, actors...)
	facing.events, allAround.events, both.events = nil, nil, nil
	w.churn(80, actors...)
	for i, c := range cases {
		u := update(actors[i])
		wantEqual(t, fmt.Sprint("updates at ", c.at),
			[3]int{facing.count(u), allAround.count(u), both.count(u)}, [3]int{80 / c.facing, 80 / c.allAround, 80 / c.both})
	}
}

func TestLastBandCoversAllBeyondIt(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewSpatialFrequency(w.Graph, nodes.SpatialFrequencyConfig{
		Inner: nodes.NewAlwaysRelevant(w.Graph), FieldOfView: 360, Bands: []nodes.Band{{Distance: 10}, {Distance: 20, Period: 5}},
	})))
	c, a := w.join(), w.spawn(at(-1e4, 0))
	w.ok(w.SetViewers(c.conn, graph.Viewer{Direction: at(1, 0)}))
	w.settle()
	w.churn(50, a)
	wantEqual(t, "updates", c.count(update(a)), 10)
}

func TestSpatialFrequencyRefusesABadConfig(t *testing.T) {
	for mention, config := range map[string]nodes.SpatialFrequencyConfig{
		"field of view": {FieldOfView: math.NaN()},
		"band 2":        {Bands: []nodes.Band{{Distance: 20}, {Distance: 10}}},
		"-1 frames":     {Bands: []nodes.Band{{Distance: 20, Period: -1}}},
		"out of view":   {Bands: []nodes.Band{{Distance: 20, Period: 4, OutOfViewPeriod: 2}}},
	} {
		wantError(t, errorOf(nodes.NewSpatialFrequency(newWorld(t).Graph, config)), graph.ErrInvalid, mention)
	}
}
