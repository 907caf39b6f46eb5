package graph_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

func TestMoveAllIsMoveForEachInTurn(t *testing.T) {
	rng, worlds := rand.New(rand.NewPCG(1, 2)), [2]*world{newWorld(t), newWorld(t)}
	var (
		actors  []graph.Actor
		escapes [2][]graph.Actor
	)
	for i, w := range worlds {
		bounds := spatial.Around(spatial.Vec3{}, spatial.Vec3{X: 160})
		w.route(graph.ListConfig{Cull: true, Bounds: &bounds, OnMove: func(a graph.Actor) { escapes[i] = append(escapes[i], a) }})
		actors = nil
		for n := range 100 {
			actors = append(actors, w.spawn(strconv.Itoa(n), float64(100+n)))
		}
		w.must(w.Set(actors[7], graph.PeriodFrames(3)))
		w.gather("second", graph.ListConfig{Cull: true}).Add(actors[8])
		actors = append(actors, w.spawnAs("loose", "loose", 0))
	}
	for range 100 {
		var moves []graph.Move
		for range 60 {
			move := graph.Move{Actor: actors[rng.IntN(len(actors))], To: at(float64(130 + rng.IntN(40)))}
			worlds[0].must(worlds[0].Move(move.Actor, move.To))
			moves = append(moves, move)
		}
		if done, err := worlds[1].MoveAll(moves); done != len(moves) || err != nil {
			t.Fatalf("MoveAll made %d of %d moves: %v", done, len(moves), err)
		}
		worlds[1].want(worlds[0].step())
		if !slices.Equal(escapes[0], escapes[1]) {
			t.Fatalf("the lists heard of different moves: %v and %v", escapes[0], escapes[1])
		}
	}
}

func TestMoveAllStopsAtTheFirstBadMove(t *testing.T) {
	w := newWorld(t)
	a, gone := w.spawn("a", 0), w.spawn("gone", 0)
	w.must(w.Destroy(gone))
	for bad, cause := range map[graph.Move]error{
		{Actor: gone, To: at(2)}:                   graph.ErrStale,
		{Actor: graph.Actor{Index: 99}, To: at(2)}: graph.ErrStale,
		{Actor: a, To: at(math.Inf(1))}:            graph.ErrInvalid,
	} {
		done, err := w.MoveAll([]graph.Move{{Actor: a, To: at(1)}, bad, {Actor: a, To: at(3)}})
		if done != 1 || !errors.Is(err, cause) || w.Position(a) != at(1) {
			t.Errorf("with %v it made %d moves, to %v: %v", bad, done, w.Position(a), err)
		}
	}
}

func TestAListHearsOnceAStepOfAnActorThatHasLeftItsBounds(t *testing.T) {
	w, bounds, heard := newWorld(t), spatial.Around(spatial.Vec3{}, at(10)), 0
	w.route(graph.ListConfig{Bounds: &bounds, OnMove: func(a graph.Actor) {
		heard++
		w.must(w.Move(a, w.Position(a).Add(at(1))))
	}})
	restless, back := w.spawn("restless", 0), w.spawn("back", 0)
	for x := range 100 {
		w.must(w.Move(restless, at(float64(x))))
		w.must(w.Move(back, at(float64(99-x))))
	}

	for step := 1; step <= 3; step++ {
		w.step()
		if heard != step {
			t.Fatalf("in %d steps the list heard of %d moves", step, heard)
		}
	}
}

func TestWorkersCannotChangeWithinAStep(t *testing.T) {
	w := newWorld(t)
	w.route(graph.ListConfig{OnMove: func(graph.Actor) { w.SetWorkers(4) }})
	w.must(w.Move(w.spawn("a", 0), at(1)))

	w.step()
	if w.Workers() != 1 {
		t.Errorf("there are %d workers", w.Workers())
	}
}

func TestWorkersThatShareTheMovesFileThemAll(t *testing.T) {
	w, bounds, heard := newWorld(t), spatial.Around(spatial.Vec3{}, at(10)), map[graph.Actor]int{}
	w.SetWorkers(4)
	const lists = 1200
	for i := range lists {
		a := w.spawnAs("loose", strconv.Itoa(i), 0)
		w.NewList(graph.ListConfig{Cull: true, Bounds: &bounds, OnMove: func(a graph.Actor) { heard[a]++ }}).Add(a)
		w.must(w.Move(a, at(float64(5+i%2*10))))
	}

	w.step()
	w.step()

	for a, times := range heard {
		if w.Position(a) != at(15) || times != 1 {
			t.Fatalf("the list heard %d times of a move to %v", times, w.Position(a))
		}
	}
	if len(heard) != lists/2 {
		t.Errorf("the lists heard of %d actors, want %d", len(heard), lists/2)
	}
}
