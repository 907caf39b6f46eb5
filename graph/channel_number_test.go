package graph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func TestMoversAmongStillActorsAreNumberedCloseTogether(t *testing.T) {
	w := newWorld(t)
	var movers []graph.Actor
	for i := range 1000 {
		if a := w.spawn("", 1); i%10 == 0 {
			w.must(w.Move(a, at(2)))
			movers = append(movers, a)
		}
	}
	w.step()
	gaps := 0
	for i, a := range movers[1:] {
		if w.Channel(a, w.conn) != w.Channel(movers[i], w.conn)+1 {
			gaps++
		}
	}
	if gaps > 10 {
		t.Fatalf("the numbers of 100 movers have %d gaps", gaps)
	}
}

func TestHighestNumberStaysNearTheCountAsMoversReplaceStillActors(t *testing.T) {
	const count = 400
	w, dice := newWorld(t), rand.New(rand.NewPCG(1, 2))
	var actors []graph.Actor
	for range count {
		actors = append(actors, w.spawn("", 1))
	}
	w.step()
	for _, i := range dice.Perm(count) {
		w.must(w.Destroy(actors[i]))
		actors[i] = w.spawn("", 1)
		w.must(w.Move(actors[i], at(2)))
		w.step()
	}
	var numbers []graph.Channel
	for _, a := range actors {
		numbers = append(numbers, w.Channel(a, w.conn))
	}
	slices.Sort(numbers)
	if highest := numbers[count-1]; highest > count+count/4 || len(slices.Compact(numbers)) != count {
		t.Fatalf("%d actors have the numbers %v", count, numbers)
	}
}
