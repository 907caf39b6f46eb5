package replication

import (
	"iter"
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// tombstones files the sites of destroyed placed actors by level and place.
//
// A client is told of one within noticeFactor times its actor's reach, and looks
// around whenever a viewer has moved by a quarter of the shortest reach. So the news
// has three quarters of the reach in which to arrive before the copy is in view.
type tombstones struct {
	graph   *graph.Graph // nil with a custom driver
	levels  map[string]*tombstoneLevel
	classes map[string]float64 // the reach of each that has had one
	up      spatial.Up
	// shortest is no more than any tombstone's reach. Epoch counts the times that
	// reaches have changed, after which every client must look around.
	shortest float64
	epoch    uint32
}

const noticeFactor = 2

type tombstoneLevel struct {
	cells map[tombstoneCell][]*site
	tiers []int // of those cells, and perhaps more
}

// A tombstoneCell is a square of ground whose side is 2 to the power of its tier,
// and at least the distance at which its tombstones are noticed.
type tombstoneCell struct {
	tier int
	x, y int64
}

// boundless is the tier of the tombstones that are noticed at any distance.
const boundless = math.MaxInt32

func (t *tombstones) cellAt(tier int, at spatial.Vec3) tombstoneCell {
	if tier == boundless {
		return tombstoneCell{tier: tier}
	}
	x, y := t.up.Ground(at)
	return tombstoneCell{tier, int64(math.Floor(math.Ldexp(x, -tier))), int64(math.Floor(math.Ldexp(y, -tier)))}
}

// reachOf follows a class's cull distance up, should a new policy raise it.
func (t *tombstones) reachOf(st *site) float64 { return max(st.reach, t.classes[st.class]) }

func (t *tombstones) cellOf(st *site) tombstoneCell {
	reach := t.reachOf(st)
	if math.IsInf(reach, 1) {
		return t.cellAt(boundless, st.home)
	}
	_, tier := math.Frexp(max(noticeFactor*reach, 1))
	return t.cellAt(tier, st.home)
}

func (t *tombstones) add(st *site) {
	if t.levels == nil {
		t.levels, t.classes, t.shortest = map[string]*tombstoneLevel{}, map[string]float64{}, math.Inf(1)
	}
	if _, known := t.classes[st.class]; !known && t.graph != nil {
		t.classes[st.class] = t.graph.ClassReach(st.class)
	}
	level := t.levels[st.Level]
	if level == nil {
		level = &tombstoneLevel{cells: map[tombstoneCell][]*site{}}
		t.levels[st.Level] = level
	}
	cell := t.cellOf(st)
	if !slices.Contains(level.tiers, cell.tier) {
		level.tiers = append(level.tiers, cell.tier)
	}
	st.tombstone = len(level.cells[cell])
	level.cells[cell] = append(level.cells[cell], st)
	if reach := t.reachOf(st); reach < t.shortest {
		t.shortest = reach
		t.epoch++
	}
}

func (t *tombstones) remove(st *site) {
	if st.tombstone < 0 {
		return
	}
	level, cell := t.levels[st.Level], t.cellOf(st)
	list := level.cells[cell]
	last := len(list) - 1
	list[st.tombstone], list[last].tombstone = list[last], st.tombstone
	list[last], st.tombstone = nil, -1
	level.cells[cell] = list[:last]
	if last == 0 {
		delete(level.cells, cell)
	}
	if len(level.cells) == 0 {
		delete(t.levels, st.Level)
	}
}

// in yields a level's tombstones, in no order.
func (t *tombstones) in(name string) iter.Seq[*site] {
	return func(yield func(*site) bool) {
		level := t.levels[name]
		if level == nil {
			return
		}
		for _, list := range level.cells {
			for _, st := range list {
				if !yield(st) {
					return
				}
			}
		}
	}
}

// follow files the tombstones again if the policy has changed what decides their cells.
func (t *tombstones) follow(up spatial.Up) {
	changed := up != t.up
	t.up = up
	for class, reach := range t.classes {
		if now := t.graph.ClassReach(class); now != reach {
			t.classes[class], changed = now, true
		}
	}
	if !changed || len(t.levels) == 0 {
		return
	}
	var all []*site
	for name := range t.levels {
		all = slices.AppendSeq(all, t.in(name))
	}
	clear(t.levels)
	t.shortest = math.Inf(1)
	t.epoch++
	for _, st := range all {
		t.add(st)
	}
}

// distance returns how far a site is over the ground from the nearest viewer.
func (t *tombstones) distance(st *site, viewers []graph.Viewpoint) float64 {
	nearest := math.Inf(1)
	for _, v := range viewers {
		dx, dy := t.up.Ground(v.Position.Sub(st.home))
		nearest = min(nearest, math.Sqrt(dx*dx+dy*dy))
	}
	return nearest
}

func (t *tombstones) isNear(st *site, viewers []graph.Viewpoint) bool {
	return !(t.distance(st, viewers) > noticeFactor*t.reachOf(st))
}

// around gives visit a level's tombstones in the cells around some viewers,
// perhaps more than once each.
func (t *tombstones) around(name string, viewers []graph.Viewpoint, visit func([]*site)) {
	level := t.levels[name]
	if level == nil {
		return
	}
	for _, tier := range level.tiers {
		if tier == boundless {
			visit(level.cells[tombstoneCell{tier: tier}])
			continue
		}
		for _, v := range viewers {
			centre := t.cellAt(tier, v.Position)
			for i := range int64(9) {
				visit(level.cells[tombstoneCell{tier, centre.x + i%3 - 1, centre.y + i/3 - 1}])
			}
		}
	}
}
