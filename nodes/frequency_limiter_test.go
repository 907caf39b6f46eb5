package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestLimiterUpdatesTwoChangedActorsAFrameInTurn(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewFrequencyLimiter(w.Graph, nodes.FrequencyLimiterConfig{})))
	c, scores := w.join(), w.spawnMany(6, at(1e4, 0))
	w.settle()
	c.wantHolds(scores...)
	for i := range 9 {
		w.churn(1, scores...)
		c.wantEvents(update(scores[2*i%6]), update(scores[(2*i+1)%6]))
	}
}

func TestLimiterTestsDistanceWhenAsked(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewFrequencyLimiter(w.Graph, nodes.FrequencyLimiterConfig{PerFrame: 1, Cull: true})))
	c, near := w.join(at(0, 0)), w.spawn(at(1, 0))
	w.spawn(at(500, 0))
	w.step()
	c.wantHolds(near)
}

func TestLimiterRefusesANegativeLimit(t *testing.T) {
	wantError(t, errorOf(nodes.NewFrequencyLimiter(newWorld(t).Graph, nodes.FrequencyLimiterConfig{PerFrame: -1})), graph.ErrInvalid, "-1")
}
