package cellmap

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
)

// A plan moves a map's cells among the servers that can take them.
type plan struct {
	*Map
	times   map[int]time.Duration // of those servers' frames, by number
	weights []float64             // by cell: its actors, and one for the cell itself
}

func newPlan(m *Map, leases map[feed.ID]Lease) *plan {
	p := &plan{Map: m, times: map[int]time.Duration{}, weights: slices.Repeat([]float64{1}, m.Grid.Len())}
	for _, member := range m.Members {
		lease := leases[member.ID]
		if lease.unfitness() == 0 {
			p.times[member.Number] = lease.FrameTime
		}
		for cell, actors := range lease.Actors {
			if cell >= 0 && cell < len(p.weights) {
				p.weights[cell] += float64(max(actors, 0))
			}
		}
	}
	return p
}

func (p *plan) servers() []int { return slices.Sorted(maps.Keys(p.times)) }

func (p *plan) takes(number int) bool {
	_, ok := p.times[number]
	return ok
}

func (p *plan) cellsOf(number int) (cells []int, weight float64) {
	for cell, owner := range p.Owners {
		if owner == number {
			cells, weight = append(cells, cell), weight+p.weights[cell]
		}
	}
	return cells, weight
}

// place gives cells to each server that has none, and takes them from those that drain. It
// reports whether it has moved any.
func (p *plan) place() (moved bool) {
	if len(p.times) == 0 {
		return false
	}
	before := slices.Clone(p.Owners)
	for _, number := range p.servers() {
		if !slices.Contains(p.Owners, number) {
			p.welcome(number)
		}
	}
	p.spreadOverSpare()
	return !slices.Equal(before, p.Owners)
}

// welcome gives a new server the cells of one that cannot keep them, or else half of the heaviest's.
func (p *plan) welcome(newcomer int) {
	if i := slices.IndexFunc(p.Owners, func(owner int) bool { return !p.takes(owner) }); i >= 0 {
		cells, _ := p.cellsOf(p.Owners[i])
		for _, cell := range cells {
			p.give(cell, newcomer)
		}
		return
	}
	var cells []int
	var weight float64
	for _, number := range p.servers() {
		if theirs, w := p.cellsOf(number); len(theirs) > 1 && w > weight {
			cells, weight = theirs, w
		}
	}
	p.sortAlongLongerSide(cells)
	for given := 0.0; len(cells) > 1 && given+p.weights[cells[len(cells)-1]]/2 < weight/2 || given == 0 && len(cells) > 1; cells = cells[:len(cells)-1] {
		cell := cells[len(cells)-1]
		p.give(cell, newcomer)
		given += p.weights[cell]
	}
}

// sortAlongLongerSide takes cells that are in order of row.
func (p *plan) sortAlongLongerSide(cells []int) {
	if len(cells) == 0 {
		return
	}
	columns := p.Grid.Columns
	byColumn := func(a, b int) int { return cmp.Compare(a%columns, b%columns) }
	width := slices.MaxFunc(cells, byColumn)%columns - slices.MinFunc(cells, byColumn)%columns
	if height := cells[len(cells)-1]/columns - cells[0]/columns; width >= height {
		slices.SortStableFunc(cells, byColumn)
	}
}

// spreadOverSpare has each server's ground grow into the cells whose owners cannot keep them.
func (p *plan) spreadOverSpare() {
	var edge []int
	for cell, owner := range p.Owners {
		if p.takes(owner) {
			edge = append(edge, cell)
		}
	}
	for ; len(edge) > 0; edge = edge[1:] {
		for _, next := range p.Grid.neighbours(edge[0]) {
			if !p.takes(p.Owners[next]) {
				p.give(next, p.Owners[edge[0]])
				edge = append(edge, next)
			}
		}
	}
}

// balance moves cells from the slowest server that has a much quicker neighbour, until the two
// should take about as long. It reports whether it has moved any.
func (p *plan) balance() bool {
	const worthwhile = 1.3
	// Below this, a frame's time is mostly noise, and nothing is gained.
	busy := time.Second / time.Duration(p.Clock.TickRate) / 10
	servers := p.servers()
	slices.SortStableFunc(servers, func(a, b int) int { return cmp.Compare(p.times[b], p.times[a]) })
	for i, slow := range servers {
		for _, quick := range slices.Backward(servers[i+1:]) {
			if p.times[slow] >= busy && float64(p.times[slow]) > worthwhile*float64(p.times[quick]) && p.shift(slow, quick) {
				return true
			}
		}
	}
	return false
}

// shift takes a server's frame time to be spread over its cells as their weights are.
func (p *plan) shift(slow, quick int) (moved bool) {
	cells, weight := p.cellsOf(slow)
	spare := weight * float64(p.times[slow]-p.times[quick]) / 2 / float64(p.times[slow])
	for len(cells) > 1 {
		best, most := -1, 0
		for i, cell := range cells {
			if n := p.sidesWith(cell, quick); n > most && p.weights[cell] <= spare {
				best, most = i, n
			}
		}
		if best < 0 {
			break
		}
		p.give(cells[best], quick)
		spare -= p.weights[cells[best]]
		cells, moved = slices.Delete(cells, best, best+1), true
	}
	return moved
}

func (p *plan) sidesWith(cell, owner int) (n int) {
	for _, next := range p.Grid.neighbours(cell) {
		if p.Owners[next] == owner {
			n++
		}
	}
	return n
}
