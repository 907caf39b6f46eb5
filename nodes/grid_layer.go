package nodes

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A layer is the node that holds a grid's still actors, or its moving ones.
type layer struct {
	graph     *graph.Graph
	still     bool
	fixedSize float64
	// onAnyMove, if set, hears of every move, and may take the actor away.
	onAnyMove func(graph.Actor)

	tiers    []*tier
	cells    cellTable
	homes    column[cellID]
	arrivals []graph.Actor // to be inserted in Prepare; some may have left again
}

// Add leaves the inserting to Prepare, which can then size cells for all newcomers at once.
func (l *layer) Add(a graph.Actor) {
	l.homes.set(a, arriving)
	l.arrivals = append(l.arrivals, a)
}

func (l *layer) Remove(a graph.Actor) {
	if c := l.cells.get(l.homes.get(a)); c != nil {
		c.tier.take(a, c)
	}
	l.homes.set(a, nowhere)
}

func (l *layer) Gather(v *graph.View) {
	for _, t := range l.tiers {
		t.gather(v, 0)
		if scope := v.Scope(); scope != 0 {
			t.gather(v, scope)
		}
	}
	v.Steady()
}

func (*layer) Culls() bool { return true }

func (l *layer) Notify(e graph.Event) {
	if e.Kind != graph.Reshaped {
		return
	}
	if c := l.cells.get(l.homes.get(e.Actor)); c != nil {
		if l.tierFor(e.Actor) != c.tier || graph.Scope(c.key.scope) != l.graph.Scope(e.Actor) {
			l.Remove(e.Actor)
			l.Add(e.Actor)
		}
	}
}

func (l *layer) Prepare() {
	for i, a := range l.arrivals {
		if l.graph.Alive(a) && l.homes.get(a) == arriving {
			l.homes.set(a, nowhere) // so that it counts once, however often it arrived
			t := l.tierFor(a)
			t.newcomers = append(slices.Grow(t.newcomers, len(l.arrivals)-i), a) // most go to one tier
		}
	}
	l.arrivals = emptied(l.arrivals)
	for _, t := range l.tiers {
		t.prepare()
	}
	l.tiers = slices.DeleteFunc(l.tiers, func(t *tier) bool { return len(t.cells) == 0 && !t.filling })
}

// Close forgets the cells, which the grid has emptied.
func (l *layer) Close() { l.tiers, l.cells, l.homes, l.arrivals = nil, cellTable{}, nil, nil }

// tierFor returns the tier for an actor, and sees to it that it reaches far enough.
func (l *layer) tierFor(a graph.Actor) *tier {
	up := l.graph.Up()
	reach := reachOf(l.graph, a) + up.Flatten(l.graph.Extents(a)).Length()
	_, order := math.Frexp(reach)
	for _, t := range l.tiers {
		if t.order == order && t.grid.Up == up && t.successor == nil {
			if reach > t.reach {
				t.reach = reach
				l.graph.Regather()
			}
			return t
		}
	}
	return l.newTier(order, reach, up)
}

func (l *layer) newTier(order int, reach float64, up spatial.Up) *tier {
	t := &tier{layer: l, order: order, reach: reach, grid: spatial.Grid{Up: up}, index: cellIndex{}}
	l.tiers = append(l.tiers, t)
	return t
}

// moved follows an actor that may have left its cell.
func (l *layer) moved(a graph.Actor) {
	if l.onAnyMove != nil {
		l.onAnyMove(a)
	}
	if c := l.cells.get(l.homes.get(a)); c != nil && c.key.Cell != c.tier.grid.CellAt(l.graph.Position(a)) {
		c.tier.take(a, c)
		c.tier.insert(a, c.tier.cellFor(a))
	}
}

// emptied returns a queue for reuse, unless a burst has made it too large to keep.
func emptied[T any](queue []T) []T {
	if cap(queue) > 1<<14 {
		return nil
	}
	return queue[:0]
}
