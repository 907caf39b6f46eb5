package nodes

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A cell is the list of one tier's actors on one square, in one scope.
type cell struct {
	list      *graph.List
	tier      *tier
	key       cellKey
	id        cellID
	emptiedAt graph.Frame
}

type cellKey struct {
	spatial.Cell
	scope uint64 // wide, so that the key has no padding and is hashed in one go
}

// A cellID stands for a cell in half a pointer's bytes, and the collector need
// not scan a million of them. Cells count from 1.
type cellID int32

const (
	nowhere  cellID = 0
	arriving cellID = -1
)

// A cellTable numbers a layer's cells.
type cellTable struct {
	byID []*cell // nil where free
	free []cellID
}

func (t *cellTable) get(id cellID) *cell {
	if id <= nowhere {
		return nil
	}
	return t.byID[id-1]
}

func (t *cellTable) add(c *cell) {
	if n := len(t.free); n > 0 {
		c.id, t.free = t.free[n-1], t.free[:n-1]
		t.byID[c.id-1] = c
		return
	}
	t.byID = append(t.byID, c)
	c.id = cellID(len(t.byID))
}

func (t *cellTable) remove(c *cell) { t.byID[c.id-1], t.free = nil, append(t.free, c.id) }

// A cellIndex finds a tier's cells by place. It maps tiles of 8 by 8 cells, as a
// map of single cells would be too large to stay in the processor's cache.
type cellIndex map[cellKey]*tile

type tile struct {
	lists [64]*graph.List // all that a gather reads
	cells [64]*cell
	len   int
}

func (k cellKey) tile() (key cellKey, slot int64) {
	return cellKey{spatial.Cell{X: k.X >> 3, Y: k.Y >> 3}, k.scope}, k.Y&7<<3 | k.X&7
}

func (x cellIndex) list(at cellKey) *graph.List {
	key, slot := at.tile()
	if t := x[key]; t != nil {
		return t.lists[slot]
	}
	return nil
}

func (x cellIndex) cell(at cellKey) *cell {
	key, slot := at.tile()
	if t := x[key]; t != nil {
		return t.cells[slot]
	}
	return nil
}

func (x cellIndex) add(c *cell) {
	key, slot := c.key.tile()
	if x[key] == nil {
		x[key] = new(tile)
	}
	t := x[key]
	t.lists[slot], t.cells[slot] = c.list, c
	t.len++
}

func (x cellIndex) remove(c *cell) {
	key, slot := c.key.tile()
	t := x[key]
	t.lists[slot], t.cells[slot] = nil, nil
	t.len--
	if t.len == 0 {
		delete(x, key)
	}
}
