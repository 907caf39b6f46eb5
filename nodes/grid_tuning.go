package nodes

import (
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

const (
	// actorsPerCell leaves most cells within one block of 64.
	actorsPerCell = 44
	// Cells are sized between these multiples of a tier's reach. A fixed size
	// is held only to the last, which bounds the cells in a gather.
	smallestCell, largestCell, smallestFixedCell = 0.5, 2.7, 0.125
	// worthResizing is the ratio of sizes that repays inserting every actor again.
	worthResizing = 1.4

	// actorsPerTurn is how many actors a tier measures or moves to other cells in a frame,
	// unless more than that have just come.
	actorsPerTurn = 1024
	// settleFrames is how long a large tier waits to be tuned, as more may be coming or going.
	settleFrames = 128
)

// tuning is how a tier's cell size follows its population.
type tuning struct {
	tunedFor int
	dueSince graph.Frame
	// successor is the tier, of another cell size, to which this one hands its actors.
	successor *tier
	// filling says that this tier is a successor, and has yet to get them all.
	filling bool
}

// tune looks at the cell size when the population has doubled or halved. A small tier
// changes size at once, and a large one hands its actors over in turns.
func (t *tier) tune() {
	if t.successor != nil {
		t.handOver()
		return
	}
	n, frame := t.len+len(t.newcomers), t.layer.graph.Frame()
	if n == 0 || t.filling || n < 2*t.tunedFor && n > t.tunedFor/2 {
		t.dueSince = frame
		return
	}
	atOnce := t.len <= max(actorsPerTurn, len(t.newcomers))
	if !atOnce && frame < t.dueSince+settleFrames {
		return
	}
	t.tunedFor = n
	switch size := t.bestCellSize(atOnce); {
	case similar(size, t.grid.CellSize):
	case atOnce:
		t.evict(t.len, t)
		t.dropCellsEmptiedBy(frame)
		t.grid.CellSize = size
	default:
		t.successor = t.layer.newTier(t.order, t.reach, t.grid.Up)
		t.successor.grid.CellSize, t.successor.tunedFor, t.successor.filling = size, n, true
	}
}

func (t *tier) handOver() {
	t.evict(actorsPerTurn, t.successor)
	if t.len == 0 {
		t.dropCellsEmptiedBy(t.layer.graph.Frame())
		t.successor.filling = false
	}
}

// evict makes some of the actors newcomers of a tier, which may be this one.
func (t *tier) evict(actors int, to *tier) {
	for _, c := range t.cells {
		if c.list.Len() == 0 {
			continue
		}
		for a := range c.list.All() {
			if actors == 0 {
				return
			}
			t.take(a, c)
			to.newcomers = append(to.newcomers, a)
			actors--
		}
	}
}

func similar(a, b float64) bool { return max(a, b) <= worthResizing*min(a, b) }

// bestCellSize measures the occupied ground with the largest cells, and then
// with ever smaller ones, which fit clusters more closely.
func (t *tier) bestCellSize(exactly bool) float64 {
	if fixed := t.layer.fixedSize; fixed > 0 {
		return max(fixed, smallestFixedCell*t.reach)
	}
	occupied := t.estimateOccupied
	if exactly {
		occupied = t.occupied
	}
	// A connection pays for a block whether it is full or not. So actors of short reach
	// get cells as large as the usual ones, if they are too few to fill smaller.
	largest := largestCell * max(t.reach, usualDistance(t.layer.graph))
	for size := largest; ; {
		ideal := size * math.Sqrt(actorsPerCell*float64(occupied(size))/float64(t.tunedFor))
		ideal = min(max(ideal, smallestCell*t.reach), size)
		if similar(ideal, size) {
			return ideal
		}
		size = ideal
	}
}

// occupied counts the cells that the tier's actors would fill at a cell size.
func (t *tier) occupied(size float64) int {
	grid, seen := spatial.Grid{CellSize: size, Up: t.grid.Up}, map[cellKey]struct{}{}
	for _, a := range t.newcomers {
		seen[t.keyOf(a, grid)] = struct{}{}
	}
	for _, c := range t.cells {
		for a := range c.list.All() {
			seen[t.keyOf(a, grid)] = struct{}{}
		}
	}
	return len(seen)
}

// estimateOccupied is occupied for a tier that is too large to look through. It counts
// larger cells by one actor of each present cell, and smaller ones in a sample of those.
func (t *tier) estimateOccupied(size float64) int {
	grid, seen := spatial.Grid{CellSize: size, Up: t.grid.Up}, map[cellKey]struct{}{}
	larger, stride := size >= t.grid.CellSize, 1
	if !larger {
		const sample = 8 * actorsPerTurn
		stride += min(t.len/sample, len(t.cells)-1)
	}
	for i := 0; i < len(t.cells); i += stride {
		for a := range t.cells[i].list.All() {
			seen[t.keyOf(a, grid)] = struct{}{}
			if larger {
				break
			}
		}
	}
	return len(seen) * stride
}
