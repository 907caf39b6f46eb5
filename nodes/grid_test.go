package nodes_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func gridWorld(t testing.TB, config nodes.GridConfig) (*world, *nodes.Grid) {
	w := newWorld(t)
	grid := must(nodes.NewGrid(w.Graph, config))
	w.use(grid)
	return w, grid
}

func stillActors(grid *nodes.Grid) (n int) {
	for c := range grid.Cells() {
		if c.Still {
			n += c.Len
		}
	}
	return n
}

func cellSizes(grid *nodes.Grid) []float64 {
	sizes := map[float64]bool{}
	for c := range grid.Cells() {
		sizes[math.Round(c.Bounds.Max.X-c.Bounds.Min.X)] = true
	}
	return slices.Sorted(maps.Keys(sizes))
}

func TestGridModeDecidesWhichActorsAreStill(t *testing.T) {
	for mode, want := range map[nodes.GridMode]string{ // when new, moved, rested, moved, asleep, awake
		nodes.GridAuto: "101010", nodes.GridStatic: "111111", nodes.GridDynamic: "000000", nodes.GridDormancy: "000010",
	} {
		w, grid := gridWorld(t, nodes.GridConfig{Mode: mode})
		c, a, got := w.join(at(0, 0)), w.spawn(at(1, 1)), ""
		for _, act := range []func(){
			func() {},
			func() { w.move(a, at(2, 2)); w.run(80) },
			func() { w.run(100) },
			func() { w.move(a, at(3, 3)) },
			func() { w.ok(w.SetDormancy(a, graph.Dormant)) },
			func() { w.ok(w.SetDormancy(a, graph.Awake)) },
		} {
			act()
			w.step()
			got += fmt.Sprint(stillActors(grid))
		}
		wantEqual(t, fmt.Sprint("still in mode ", mode), got, want)
		c.wantEvents(enter(a), update(a), update(a))
	}
}

func TestCellSizeFollowsDensityOnlyWhenThePopulationDoublesOrHalves(t *testing.T) {
	w, grid := gridWorld(t, nodes.GridConfig{})
	c, landmark, r := w.join(at(0, 0)), w.spawn(at(1, 1)), rand.New(rand.NewPCG(1, 2))
	var actors []graph.Actor
	for _, stage := range []struct {
		population  int
		least, most float64
	}{{100, 405, 405}, {8000, 140, 160}, {15000, 140, 160}, {40000, 75, 75}, {100, 405, 405}} {
		for len(actors) < stage.population {
			actors = append(actors, w.spawn(at(r.Float64()*2000, r.Float64()*2000)))
		}
		for ; len(actors) > stage.population; actors = actors[1:] {
			w.ok(w.Destroy(actors[0]))
		}
		w.step()
		if sizes := cellSizes(grid); len(sizes) != 1 || sizes[0] < stage.least || sizes[0] > stage.most {
			t.Errorf("%d actors have cells of %v, want %g to %g", stage.population, sizes, stage.least, stage.most)
		}
	}
	wantEqual(t, "enters", c.count(enter(landmark)), 1)
	wantEqual(t, "leaves", c.count(leave(landmark, graph.Relevancy)), 0)
}

func TestFarSeenActorDoesNotWidenTheGatherForTheRest(t *testing.T) {
	w, _ := gridWorld(t, nodes.GridConfig{CellSize: 100})
	c, tower, crate := w.join(at(0, 0)), w.spawn(at(3000, 0)), w.spawn(at(3000, 0))
	w.step()
	w.ok(w.Set(tower, graph.CullDistance(5000)))
	w.step()
	c.wantHolds(tower)
	for _, source := range must(w.Explain(crate, c.conn)).Sources {
		t.Errorf("the crate is gathered: %+v", source)
	}
}

func TestScopesThatShareCoordinatesShareNoCells(t *testing.T) {
	w, grid := gridWorld(t, nodes.GridConfig{})
	c, actors := w.join(at(0, 0)), w.spawnMany(3, at(1, 1))
	for scope, a := range actors {
		w.ok(w.SetScope(a, graph.Scope(scope)))
	}
	w.ok(w.SetConnScope(c.conn, 2))
	w.step()
	c.wantHolds(actors[0], actors[2])
	wantEqual(t, "cells", len(slices.Collect(grid.Cells())), 3)
}

func TestEmptyCellsAreKeptAWhileButNeverPileUp(t *testing.T) {
	w, grid := gridWorld(t, nodes.GridConfig{Mode: nodes.GridDynamic, CellSize: 100})
	cells := func() int { return len(slices.Collect(grid.Cells())) }
	c, a := w.join(at(0, 0)), w.spawn(at(0, 0))
	w.step()
	for i := range 1500 {
		w.move(a, at(float64(i+1)*100+50, 0))
		w.step()
		if i == 100 && cells() != 102 || i%100 == 0 && cells() > 1100 {
			t.Fatalf("%d cells after %d moves", cells(), i+1)
		}
	}
	w.run(2 * 60 * w.TickRate())
	wantEqual(t, "cells", cells(), 1)
	w.move(a, at(0, 0))
	w.step()
	c.wantHolds(a)
}

func TestCrossingKnownCellsNeitherAllocatesNorGathers(t *testing.T) {
	w, _ := gridWorld(t, nodes.GridConfig{CellSize: 50})
	w.join(at(0, 0))
	actors, x := w.spawnMany(100, at(0, 0)), 10.0
	frame := func() {
		x = -x
		for _, a := range actors {
			_ = w.Move(a, at(x, 0))
		}
		w.Step(func(*graph.Plan) {})
	}
	for range 10 {
		frame()
	}
	gathers := w.gathersIn(func() { wantEqual(t, "allocations", testing.AllocsPerRun(200, frame), 0) })
	wantEqual(t, "gathers", gathers, 0)
}

func TestGridRefusesABadConfig(t *testing.T) {
	g := newWorld(t).Graph
	wantError(t, errorOf(nodes.NewGrid(g, nodes.GridConfig{Mode: 9})), graph.ErrInvalid, "mode 9")
	for _, size := range []float64{-1, math.NaN(), math.Inf(1)} {
		wantError(t, errorOf(nodes.NewGrid(g, nodes.GridConfig{CellSize: size})), graph.ErrInvalid, "cell size")
	}
}

func TestSparseActorsOfShortReachShareLargeCells(t *testing.T) {
	w, grid := gridWorld(t, nodes.GridConfig{})
	for i := range 400 {
		w.ok(w.Set(w.spawn(at(float64(i%20)*100, float64(i/20)*100)), graph.CullDistance(5)))
	}
	w.step()
	wantEqual(t, "the cells' sizes", fmt.Sprint(cellSizes(grid)), "[405]")
}
