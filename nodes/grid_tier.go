package nodes

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

const (
	// Making a cell has the connections near it gather again, so an empty one is
	// kept for keepSeconds, unless the empty outnumber the occupied by spareCells.
	keepSeconds = 60
	spareCells  = 1024
)

// A tier holds the actors of a layer whose reaches lie between the same two
// powers of two, so that far-seen actors do not widen the gather for the rest.
type tier struct {
	layer *layer
	order int
	reach float64 // no less than any actor's, measured from its position
	grid  spatial.Grid

	cells      []*cell
	index      cellIndex
	emptyCells int

	tuning
	len         int
	newcomers   []graph.Actor
	insertOrder []uint64 // scratch: a cell's ID above a newcomer's place
}

// gather names each cell of one scope that some viewer could see into.
func (t *tier) gather(v *graph.View, scope graph.Scope) {
	viewers, radius := v.Viewpoints(), t.reach+v.Margin()
	firstToSee := func(at spatial.Cell) int {
		return slices.IndexFunc(viewers, func(viewer graph.Viewpoint) bool { return t.grid.Touches(at, viewer.Position, radius) })
	}
	if across := 2*radius/t.grid.CellSize + 1; across*across > float64(len(t.cells)) {
		for _, c := range t.cells { // fewer than there are places to look
			if c.key.scope == uint64(scope) && firstToSee(c.key.Cell) >= 0 {
				v.Add(c.list)
			}
		}
		return
	}
	for i, viewer := range viewers {
		for at := range t.grid.Near(viewer.Position, radius) {
			if len(viewers) == 1 || firstToSee(at) == i {
				v.Add(t.index.list(cellKey{at, uint64(scope)}))
			}
		}
	}
}

func (t *tier) keyOf(a graph.Actor, grid spatial.Grid) cellKey {
	g := t.layer.graph
	return cellKey{grid.CellAt(g.Position(a)), uint64(g.Scope(a))}
}

func (t *tier) cellFor(a graph.Actor) *cell {
	key := t.keyOf(a, t.grid)
	if c := t.index.cell(key); c != nil {
		return c
	}
	return t.newCell(key)
}

// insertNewcomers goes cell by cell, so that each cell's memory is fetched once.
func (t *tier) insertNewcomers() {
	t.insertOrder = slices.Grow(t.insertOrder, len(t.newcomers))
	for i, a := range t.newcomers {
		t.insertOrder = append(t.insertOrder, uint64(t.cellFor(a).id)<<32|uint64(i))
	}
	slices.Sort(t.insertOrder)
	for _, f := range t.insertOrder {
		t.insert(t.newcomers[uint32(f)], t.layer.cells.get(cellID(f>>32)))
	}
	t.newcomers, t.insertOrder = emptied(t.newcomers), emptied(t.insertOrder)
}

func (t *tier) insert(a graph.Actor, c *cell) {
	before := c.list.Len()
	c.list.Add(a)
	if c.list.Len() == before { // it refuses an actor that is torn off
		return
	}
	if before == 0 {
		t.emptyCells--
	}
	t.layer.homes.set(a, c.id)
	t.len++
}

func (t *tier) take(a graph.Actor, from *cell) {
	from.list.Remove(a)
	if from.list.Len() == 0 {
		from.emptiedAt = t.layer.graph.Frame()
		t.emptyCells++
	}
	t.layer.homes.set(a, nowhere)
	t.len--
}

func (t *tier) newCell(key cellKey) *cell {
	l := t.layer
	config := graph.ListConfig{Cull: true, Still: l.still, OnMove: l.moved}
	if l.onAnyMove == nil {
		config.Bounds = new(t.grid.Bounds(key.Cell))
	}
	c := &cell{list: l.graph.NewList(config), tier: t, key: key}
	l.cells.add(c)
	t.index.add(c)
	t.cells = append(t.cells, c)
	t.emptyCells++
	l.graph.RegatherIn(t.inSightOf(key.Cell), graph.Scope(key.scope))
	return c
}

// inSightOf returns a box that holds every viewer who could see into a cell.
func (t *tier) inSightOf(at spatial.Cell) spatial.Box {
	rounding := t.grid.CellSize / 512
	box, height := t.grid.Bounds(at).Grow(t.reach+rounding), t.grid.Up.Vec(0, 0, boundless)
	return spatial.Box{Min: box.Min.Sub(height), Max: box.Max.Add(height)}
}

func (t *tier) prepare() {
	t.tune()
	t.insertNewcomers()

	g := t.layer.graph
	switch keep := graph.Frame(keepSeconds * g.TickRate()); {
	case t.emptyCells > len(t.cells)-t.emptyCells+spareCells:
		t.dropCellsEmptiedBy(g.Frame())
	case t.emptyCells > 0 && g.Frame()%keep == 0:
		t.dropCellsEmptiedBy(g.Frame() - keep)
	}
}

// dropCellsEmptiedBy needs no regathering: a connection that still has such a
// list finds nothing in it, and gathers again if the cell is made anew.
func (t *tier) dropCellsEmptiedBy(frame graph.Frame) {
	t.cells = slices.DeleteFunc(t.cells, func(c *cell) bool {
		if c.list.Len() > 0 || c.emptiedAt > frame {
			return false
		}
		t.index.remove(c)
		t.layer.cells.remove(c)
		t.emptyCells--
		return true
	})
}
