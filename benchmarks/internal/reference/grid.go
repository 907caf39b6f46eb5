package reference

import (
	"github.com/repgraph/repgraph/benchmarks/workload"
)

// A grid numbers the square cells of a world, row by row.
type grid struct {
	cellSize float32
	across   int
}

func newGrid(w *workload.World, cellSize float32) grid {
	return grid{cellSize, int(w.Side/cellSize) + 1}
}

func (g grid) cellOf(b *workload.Body) int { return int(b.Y/g.cellSize)*g.across + int(b.X/g.cellSize) }

// A span is the rectangle of cells that a circle touches.
type span struct{ x0, y0, x1, y1 int32 }

func noSpan() span { return span{0, 0, -1, -1} }

func (g grid) around(b *workload.Body, radius float32) span {
	at := func(v float32) int32 { return int32(min(max(int(v/g.cellSize), 0), g.across-1)) }
	return span{at(b.X - radius), at(b.Y - radius), at(b.X + radius), at(b.Y + radius)}
}

func (s span) has(x, y int32) bool { return s.x0 <= x && x <= s.x1 && s.y0 <= y && y <= s.y1 }

// each calls f with each cell of s that except lacks.
func (g grid) each(s, except span, f func(cell int)) {
	for y := s.y0; y <= s.y1; y++ {
		for x := s.x0; x <= s.x1; x++ {
			if !except.has(x, y) {
				f(int(y)*g.across + int(x))
			}
		}
	}
}
