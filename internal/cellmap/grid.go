package cellmap

import (
	"fmt"
	"iter"
	"math"
)

// MaxCells is how many a world can have.
const MaxCells = 1 << 14

// A Grid divides the ground into square cells, which count along each row from the south-west.
// Those at its edge reach outward without end.
type Grid struct {
	West, South, Side float64
	Columns, Rows     int
}

// NewGrid returns the one that covers a rectangle.
func NewGrid(west, south, east, north, side float64) (Grid, error) {
	columns, rows := math.Ceil((east-west)/side), math.Ceil((north-south)/side)
	if !(side > 0 && columns >= 1 && rows >= 1 && columns*rows <= MaxCells) {
		return Grid{}, fmt.Errorf("a world from (%g, %g) to (%g, %g) with cells of side %g does not have from 1 to %d cells; "+
			"give its bounds, or larger cells", west, south, east, north, side, MaxCells)
	}
	return Grid{west, south, side, int(columns), int(rows)}, nil
}

func (g Grid) isValid() bool {
	return g.Side > 0 && g.Columns >= 1 && g.Rows >= 1 && g.Columns <= MaxCells && g.Rows <= MaxCells && g.Len() <= MaxCells
}

// Len returns the number of cells.
func (g Grid) Len() int { return g.Columns * g.Rows }

func (g Grid) column(x float64) int { return int(min(max((x-g.West)/g.Side, 0), float64(g.Columns-1))) }

func (g Grid) row(y float64) int { return int(min(max((y-g.South)/g.Side, 0), float64(g.Rows-1))) }

// At returns the cell that a point is in.
func (g Grid) At(x, y float64) int { return g.row(y)*g.Columns + g.column(x) }

// Around yields the cells that come within a distance of a point, along both axes.
func (g Grid) Around(x, y, distance float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		west, east := g.column(x-distance), g.column(x+distance)
		for row, last := g.row(y-distance), g.row(y+distance); row <= last; row++ {
			for column := west; column <= east; column++ {
				if !yield(row*g.Columns + column) {
					return
				}
			}
		}
	}
}

// neighbours returns the cells that share a side with one.
func (g Grid) neighbours(cell int) (cells []int) {
	if cell%g.Columns > 0 {
		cells = append(cells, cell-1)
	}
	if cell%g.Columns < g.Columns-1 {
		cells = append(cells, cell+1)
	}
	if cell >= g.Columns {
		cells = append(cells, cell-g.Columns)
	}
	if cell+g.Columns < g.Len() {
		cells = append(cells, cell+g.Columns)
	}
	return cells
}
