package spatial

import (
	"iter"
	"math"
)

// A Grid cuts the ground into squares, without end in any direction.
type Grid struct {
	CellSize float64
	Up       Up
}

// A Cell is one square of a [Grid].
type Cell struct{ X, Y int64 }

// CellAt returns the cell under p. A border belongs to the cell above it.
func (g Grid) CellAt(p Vec3) Cell {
	x, y := g.Up.Ground(p)
	return Cell{g.line(x), g.line(y)}
}

func (g Grid) line(v float64) int64 { return int64(math.Floor(v / g.CellSize)) }

// Bounds returns the space above and below a cell.
func (g Grid) Bounds(c Cell) Box {
	x, y := float64(c.X), float64(c.Y)
	return Box{
		g.Up.Vec(x*g.CellSize, y*g.CellSize, -MaxCoordinate),
		g.Up.Vec((x+1)*g.CellSize, (y+1)*g.CellSize, MaxCoordinate),
	}
}

// Near yields, row by row, the cells that come within radius of p on the ground.
func (g Grid) Near(p Vec3, radius float64) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		x, y := g.Up.Ground(p)
		radius := radius + g.CellSize/1024 // so that rounding never loses a cell that just touches
		for row, lastRow := g.line(y-radius), g.line(y+radius); row <= lastRow; row++ {
			gap := g.gap(row, y)
			half := math.Sqrt(max(0, radius*radius-gap*gap))
			for column, last := g.line(x-half), g.line(x+half); column <= last; column++ {
				if !yield(Cell{column, row}) {
					return
				}
			}
		}
	}
}

// Touches reports whether a cell comes within radius of p on the ground.
// [Grid.Near] yields every cell of which it is true.
func (g Grid) Touches(c Cell, p Vec3, radius float64) bool {
	x, y := g.Up.Ground(p)
	dx, dy := g.gap(c.X, x), g.gap(c.Y, y)
	radius += g.CellSize / 2048
	return float64(dx*dx)+float64(dy*dy) <= radius*radius
}

// gap returns how far v is from a row or column of cells.
func (g Grid) gap(line int64, v float64) float64 {
	return max(0, float64(float64(line)*g.CellSize)-v, v-float64(float64(line+1)*g.CellSize))
}
