package nodes

import (
	"fmt"
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A GridMode says which of a [Grid]'s actors it takes to be still. It affects
// speed alone: a still actor that moves is followed all the same.
type GridMode uint8

// The modes of a grid.
const (
	GridAuto     GridMode = iota // those asleep, or that have not moved for a few seconds
	GridStatic                   // all
	GridDynamic                  // none
	GridDormancy                 // those asleep
)

// restSeconds is how long an actor stays among the moving after its last move.
// The sweep that finds it takes up to as long again.
const restSeconds = 3

// GridConfig describes a [Grid].
type GridConfig struct {
	_ [0]func()

	// Mode says which actors are still. Zero means [GridAuto].
	Mode GridMode
	// CellSize is the side of a cell. Zero means that it follows the density of
	// actors. Actors that are seen from over 8 cells away get larger cells.
	CellSize float64
}

// A Grid makes actors relevant within their cull distances, and has each
// connection look only at those nearby. It has no bounds, and empty ground
// costs nothing.
//
// It is two layers (grid_layer.go), for still and for moving actors. A layer has
// a tier (grid_tier.go) for each order of reach, and a tier has cells, which are lists.
type Grid struct {
	split
	mode          GridMode
	still, moving layer
}

// NewGrid returns an empty grid.
func NewGrid(g *graph.Graph, config GridConfig) (*Grid, error) {
	if config.Mode > GridDormancy {
		return nil, fmt.Errorf("%w: there is no grid mode %d; use GridAuto, GridStatic, GridDynamic or GridDormancy", graph.ErrInvalid, config.Mode)
	}
	if !(config.CellSize >= 0 && config.CellSize <= spatial.MaxCoordinate) {
		return nil, fmt.Errorf("%w: a cell size of %g; use one above 0 and up to %g, or leave it out", graph.ErrInvalid, config.CellSize, spatial.MaxCoordinate)
	}
	return newGrid(g, config), nil
}

func newGrid(g *graph.Graph, config GridConfig) *Grid {
	n := &Grid{mode: config.Mode}
	n.split = split{graph: g, resting: wrapper{&n.still}, active: wrapper{&n.moving}, rests: n.isStill}
	n.still = layer{graph: g, fixedSize: config.CellSize, still: true}
	n.moving = layer{graph: g, fixedSize: config.CellSize}
	if config.Mode == GridAuto {
		n.still.onAnyMove = n.reconsider
	}
	return n
}

func (n *Grid) isStill(a graph.Actor) bool {
	switch n.mode {
	case GridStatic:
		return true
	case GridDynamic:
		return false
	case GridDormancy:
		return n.graph.Asleep(a)
	}
	return !n.graph.MovedWithin(a, n.restFrames()) || n.graph.Asleep(a)
}

func (n *Grid) restFrames() int { return restSeconds * n.graph.TickRate() }

// Prepare inserts the actors that are new or have changed layer.
func (n *Grid) Prepare() {
	if n.mode == GridAuto {
		n.findStopped()
	}
	n.split.Prepare()
}

// findStopped looks through a few of the moving layer's cells, taking them in turn.
func (n *Grid) findStopped() {
	cells, stride := n.moving.cells.byID, n.restFrames()
	for id := int(n.graph.Frame() % graph.Frame(stride)); id < len(cells); id += stride {
		if c := cells[id]; c != nil {
			for a := range c.list.All() {
				n.reconsider(a)
			}
		}
	}
}

// A Cell describes one cell of a [Grid].
type Cell struct {
	_ struct{}

	Bounds spatial.Box
	Scope  graph.Scope
	// Still says which layer it is in.
	Still bool
	// Len is how many actors it holds.
	Len int
}

// Cells yields the grid's cells as of the last step, with those that have
// lately been emptied. Cells of different layers and sizes overlap.
func (n *Grid) Cells() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for _, l := range [...]*layer{&n.still, &n.moving} {
			for _, c := range l.cells.byID {
				if c != nil && !yield(Cell{Bounds: c.tier.grid.Bounds(c.key.Cell), Scope: graph.Scope(c.key.scope), Still: l.still, Len: c.list.Len()}) {
					return
				}
			}
		}
	}
}
