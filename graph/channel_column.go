package graph

import (
	"slices"

	"github.com/repgraph/repgraph/internal/cull"
)

type channelColumn [cull.Lanes]Channel

func (w *worker) newColumn() *channelColumn {
	if n := len(w.spareColumns); n > 0 {
		column := w.spareColumns[n-1]
		w.spareColumns = w.spareColumns[:n-1]
		return column
	}
	return &w.columnSlab.take(1)[0]
}

// reclaimColumns takes back those of a connection that has gone. The garbage
// collector cannot, while others from the same slabs are in use.
func (p *workerPool) reclaimColumns(c *conn) {
	w := slices.MinFunc(p.workers, func(a, b *worker) int { return len(a.spareColumns) - len(b.spareColumns) })
	for _, wt := range slices.Concat(c.watches, c.dependents) {
		if wt.channels != nil {
			w.spareColumns = append(w.spareColumns, wt.channels)
		}
	}
}

// A slab hands out pieces of large allocations.
type slab[T any] struct{ rest []T }

func (s *slab[T]) take(n int) []T {
	if len(s.rest) < n {
		s.rest = make([]T, max(n, 64))
	}
	piece := s.rest[:n:n]
	s.rest = s.rest[n:]
	return piece
}
