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
