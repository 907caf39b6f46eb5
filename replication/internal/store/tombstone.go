package store

import (
	"iter"
	"math"
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

// Tombstones files the sites of destroyed and torn-off placed actors by level and place.
//
// A client is told of one within noticeFactor times its actor's reach, and looks
// around whenever a viewer has moved by a quarter of the shortest reach. So the news
// has three quarters of the reach in which to arrive before the copy is in view.
type Tombstones struct {
	levels     map[string]*tombstoneLevel
	classes    map[string]float64 // the reach of each that has had one
	classReach func(class string) float64
	up         spatial.Up
	// shortest is no more than any tombstone's reach. Epoch counts the times that
	// reaches have changed, after which every client must look around.
	shortest float64
	epoch    uint32
}

const noticeFactor = 2

type tombstoneLevel struct {
	cells map[tombstoneCell][]*Site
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

func (t *Tombstones) cellAt(tier int, at spatial.Vec3) tombstoneCell {
	if tier == boundless {
		return tombstoneCell{tier: tier}
	}
	x, y := t.up.Ground(at)
	return tombstoneCell{tier, int64(math.Floor(math.Ldexp(x, -tier))), int64(math.Floor(math.Ldexp(y, -tier)))}
}

// reachOf follows a class's cull distance up, should a new policy raise it.
func (t *Tombstones) reachOf(site *Site) float64 { return max(site.reach, t.classes[site.class]) }

func (t *Tombstones) cellOf(site *Site) tombstoneCell {
	reach := t.reachOf(site)
	if math.IsInf(reach, 1) {
		return t.cellAt(boundless, site.home)
	}
	_, tier := math.Frexp(max(noticeFactor*reach, 1))
	return t.cellAt(tier, site.home)
}

func (t *Tombstones) add(site *Site) {
	if t.levels == nil {
		t.levels, t.classes, t.shortest = map[string]*tombstoneLevel{}, map[string]float64{}, math.Inf(1)
	}
	if _, known := t.classes[site.class]; !known && t.classReach != nil {
		t.classes[site.class] = t.classReach(site.class)
	} else if !known {
		t.classes[site.class] = 0 // before the first frame, which will follow it
	}
	level := t.levels[site.Level]
	if level == nil {
		level = &tombstoneLevel{cells: map[tombstoneCell][]*Site{}}
		t.levels[site.Level] = level
	}
	cell := t.cellOf(site)
	if !slices.Contains(level.tiers, cell.tier) {
		level.tiers = append(level.tiers, cell.tier)
	}
	site.tombstone = len(level.cells[cell])
	level.cells[cell] = append(level.cells[cell], site)
	if reach := t.reachOf(site); reach < t.shortest {
		t.shortest = reach
		t.epoch++
	}
}

func (t *Tombstones) remove(site *Site) {
	if site.tombstone < 0 {
		return
	}
	level, cell := t.levels[site.Level], t.cellOf(site)
	list := level.cells[cell]
	last := len(list) - 1
	list[site.tombstone], list[last].tombstone = list[last], site.tombstone
	list[last], site.tombstone = nil, -1
	level.cells[cell] = list[:last]
	if last == 0 {
		delete(level.cells, cell)
	}
	if len(level.cells) == 0 {
		delete(t.levels, site.Level)
	}
}

// in yields a level's tombstones, in no order.
func (t *Tombstones) in(name string) iter.Seq[*Site] {
	return func(yield func(*Site) bool) {
		level := t.levels[name]
		if level == nil {
			return
		}
		for _, list := range level.cells {
			for _, site := range list {
				if !yield(site) {
					return
				}
			}
		}
	}
}

// In returns a level's tombstones, in no order.
func (t *Tombstones) In(level string) []*Site { return slices.Collect(t.in(level)) }

// follow files the tombstones again if the policy has changed what decides their cells.
func (t *Tombstones) follow(up spatial.Up, classReach func(class string) float64) {
	changed := up != t.up
	t.up, t.classReach = up, classReach
	for class, reach := range t.classes {
		if now := classReach(class); now != reach {
			t.classes[class], changed = now, true
		}
	}
	if !changed || len(t.levels) == 0 {
		return
	}
	var all []*Site
	for name := range t.levels {
		all = slices.AppendSeq(all, t.in(name))
	}
	clear(t.levels)
	t.shortest = math.Inf(1)
	t.epoch++
	for _, site := range all {
		t.add(site)
	}
}

// Distance returns how far a site is over the ground from the nearest viewer.
func (t *Tombstones) Distance(site *Site, viewers []spatial.Vec3) float64 {
	nearest := math.Inf(1)
	for _, v := range viewers {
		dx, dy := t.up.Ground(v.Sub(site.home))
		nearest = min(nearest, math.Sqrt(dx*dx+dy*dy))
	}
	return nearest
}

// Epoch changes when every client must look around again.
func (t *Tombstones) Epoch() uint32 { return t.epoch }

// Stride returns how far a viewer can move before its client must look around again.
func (t *Tombstones) Stride() float64 { return t.shortest / 4 }

// IsNear reports whether a client with those viewers must be told of a site's tombstone.
func (t *Tombstones) IsNear(site *Site, viewers []spatial.Vec3) bool {
	return !(t.Distance(site, viewers) > noticeFactor*t.reachOf(site))
}

// Around gives visit a level's tombstones in the cells around some viewers,
// perhaps more than once each.
func (t *Tombstones) Around(name string, viewers []spatial.Vec3, visit func([]*Site)) {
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
			centre := t.cellAt(tier, v)
			for i := range int64(9) {
				visit(level.cells[tombstoneCell{tier, centre.x + i%3 - 1, centre.y + i/3 - 1}])
			}
		}
	}
}
