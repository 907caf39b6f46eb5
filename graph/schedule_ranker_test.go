package graph

import (
	"math/rand/v2"
	"testing"
)

func TestRankerOrdersToWithinAFramesWait(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var r ranker
	for range 200 {
		r.reset()
		for range dice.IntN(500) {
			bias := []float32{0, 0, 0, -4, 30, 1000}[dice.IntN(6)]
			r.add(bias + dice.Float32())
		}
		seen, highest := map[int32]bool{}, float32(topPriority)
		for _, i := range r.rank(len(r.priorities)) {
			if p := r.priorities[i]; seen[i] || p < highest-0.051 {
				t.Fatalf("item %d, of priority %g, comes twice or after %g", i, p, highest)
			}
			seen[i], highest = true, max(highest, r.priorities[i])
		}
		if len(seen) != len(r.priorities) {
			t.Fatalf("%d of %d items are ranked", len(seen), len(r.priorities))
		}
	}
}
