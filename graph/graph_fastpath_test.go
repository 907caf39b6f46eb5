package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
)

// A countingNode is steady, and counts how often it is asked.
type countingNode struct {
	groupNode
	asked int
}

func (n *countingNode) Gather(v *graph.View) {
	n.asked++
	v.Steady()
}

func TestASteadyNodeIsAskedEveryFrameOnlyOnTheSimplePath(t *testing.T) {
	for disabled, want := range map[fastpath.Set]int{0: 1, fastpath.SteadyGather: 5} {
		w, n := newWorld(t), new(countingNode)
		w.DisableFastPaths(disabled)
		w.must(w.SetNode("counting", n))

		w.want("", "", "", "", "")
		if n.asked != want {
			t.Errorf("without %b it was asked %d times, want %d", disabled, n.asked, want)
		}
	}
}

func TestAPlanLeadsToTheNextOnlyWithinABatch(t *testing.T) {
	for disabled, want := range map[fastpath.Set]int{0: 2, fastpath.BatchedPlans: 0} {
		w, linked := newWorld(t), 0
		w.DisableFastPaths(disabled)
		w.join()
		w.join()

		w.Step(func(p *graph.Plan) {
			if p.Next(fastpath.Key{}) != nil {
				linked++
			}
		})
		if linked != want {
			t.Errorf("without %b, %d of 3 plans lead to another, want %d", disabled, linked, want)
		}
	}
}
