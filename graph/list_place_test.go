package graph_test

import (
	"math/rand/v2"
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestAnActorInVeryManyListsIsInJustThoseItWasAddedTo(t *testing.T) {
	w := newWorld(t)
	a, rng := w.spawn("", 1), rand.New(rand.NewPCG(1, 2))
	lists, in := make([]*graph.List, 60), make([]bool, 60)
	for i := range lists {
		lists[i] = w.NewList(graph.ListConfig{Period: 1 + i%2})
	}
	for step := range 2000 {
		i := rng.IntN(len(lists))
		in[i] = rng.IntN(10) < []int{9, 0}[step/500%2] // it fills and drains in turn
		if in[i] {
			lists[i].Add(a)
		} else {
			lists[i].Remove(a)
		}
		for i, l := range lists {
			if l.Has(a) != in[i] || l.Len() > 1 {
				t.Fatalf("after step %d, list %d has %d actors, and Has is %v", step, i, l.Len(), l.Has(a))
			}
		}
	}
}
