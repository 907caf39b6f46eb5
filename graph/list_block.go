package graph

import (
	"iter"
	"math"
	"math/bits"
	"runtime"

	"github.com/repgraph/repgraph/spatial"
)

const infinity float64 = math.MaxFloat64

// maxOffset is how far from a block's origin float32 still resolves a millimetre.
const maxOffset = 1 << 14

// A block is 64 slots of one list. Each mask has a bit for each slot.
type block struct {
	live uint64
	// These five describe the frame being built, and are cleared after it.
	dirty    uint64 // a change was published
	special  uint64 // that change needs a look at each channel: see offer
	replaced uint64 // connections must judge the slot as if its actor were new
	maxCost  uint32 // of any dirty slot
	shifted  bool   // some position or radius changed

	touched      bool
	still        bool
	reportsMoves bool
	columns      *columns // nil if the list has no distance test
	next         *block
	guarded      uint64 // some veto may apply

	origin  spatial.Vec3
	flat    uint64 // height is ignored
	precise uint64 // the columns cannot decide: see within
	boxes   uint64 // nor can they within slack of an edge
	loose   uint64 // there is hysteresis
	list    *List
	id      uint32
	slack   float32 // more than any box reaches from its position

	bounds spatial.Box
	actors [spatial.Lanes]Actor
}

type columns struct {
	spatial.Points
	enter, leave spatial.Column // the cull distance, without and with hysteresis
}

func newBlock(l *List) *block {
	b := &block{list: l, id: l.graph.news.touched.nextID(), still: l.config.Still, reportsMoves: l.config.OnMove != nil}
	if l.config.Cull {
		b.columns = new(columns)
	}
	b.bounds.Min.X = infinity // contains nothing
	if l.config.Bounds != nil {
		b.bounds = *l.config.Bounds
	}
	return b
}

// lowestSlot returns the lowest set bit of a mask that has one.
func lowestSlot(mask uint64) int {
	if runtime.GOARCH == "amd64" {
		// The instruction for trailing zeros waits for the old value of its
		// destination, which can chain a loop's loads end to end.
		return int(slotByHash[mask&-mask*deBruijn>>58] & 63)
	}
	return bits.TrailingZeros64(mask) & 63
}

// Multiplying by deBruijn gives each single bit another top six bits.
const deBruijn = 0x03f79d71b4ca8b09

var slotByHash = func() (slots [64]uint8) {
	for slot := range uint8(64) {
		slots[uint64(deBruijn)<<slot>>58] = slot
	}
	return slots
}()

// slotsOf yields the set bits of a mask.
func slotsOf(mask uint64) iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for ; mask != 0; mask &= mask - 1 {
			if !yield(uint8(lowestSlot(mask))) {
				return
			}
		}
	}
}

func setBit(mask *uint64, slot uint8, on bool) {
	*mask &^= 1 << slot
	if on {
		*mask |= 1 << slot
	}
}

// file writes into a slot all that connections read of its actor.
func (g *Graph) file(p place, a Actor) {
	b, actor := p.block, &g.actors[a.Index]
	g.news.touched.add(b)
	if b.live&^(1<<p.slot) == 0 {
		at := actor.position
		b.origin = spatial.Vec3{X: math.Round(at.X), Y: math.Round(at.Y), Z: math.Round(at.Z)}
	}
	b.actors[p.slot] = a
	b.live |= 1 << p.slot
	b.replaced |= 1 << p.slot
	setBit(&b.guarded, p.slot, actor.is(guarded))
	if b.columns == nil {
		return
	}
	s := actor.settings
	b.columns.enter[p.slot], b.columns.leave[p.slot] = float32(s.CullDistance), float32(s.CullDistance+s.Hysteresis)
	setBit(&b.flat, p.slot, s.Cull2D)
	setBit(&b.loose, p.slot, s.Hysteresis > 0 || actor.is(overridden))
	reach := s.CullDistance + s.Hysteresis
	setBit(&b.boxes, p.slot, actor.is(boxed))
	if actor.is(boxed) {
		const rounding = 1.0 / 16 // well over float32's at maxOffset
		corner := g.Extents(a).Length()
		reach, b.slack = reach+corner, max(b.slack, float32(min(corner, maxOffset)+rounding))
	}
	setBit(&b.precise, p.slot, actor.is(overridden) || reach > maxOffset)
	b.locate(p.slot, actor.position)
}

// refile has every connection judge an actor afresh, in all its lists.
func (g *Graph) refile(index uint32) {
	for p := range g.places(index) {
		g.file(p, g.handle(index))
	}
}

func (b *block) locate(slot uint8, at spatial.Vec3) {
	x, y, z, c := at.X-b.origin.X, at.Y-b.origin.Y, at.Z-b.origin.Z, b.columns
	slot &= 63
	c.X[slot], c.Y[slot], c.Z[slot], b.shifted = float32(x), float32(y), float32(z), true
	if x*x+y*y+z*z > maxOffset*maxOffset {
		b.precise |= 1 << slot
	}
}

// isEscapedBy reports whether the block's list must hear of a move to a position.
func (b *block) isEscapedBy(p spatial.Vec3) bool {
	low, high := &b.bounds.Min, &b.bounds.Max // Contains would copy them
	return b.reportsMoves && (p.X < low.X || high.X < p.X || p.Y < low.Y || high.Y < p.Y || p.Z < low.Z || high.Z < p.Z)
}

// An edge is one of the two distances that matter for an actor.
type edge uint8

const (
	enterEdge edge = iota // its cull distance
	leaveEdge             // that plus its hysteresis
)

func (c *columns) radii(e edge) *spatial.Column {
	if e == leaveEdge {
		return &c.leave
	}
	return &c.enter
}

// within returns the slots that are inside an edge, moved outward by pad, for
// any of a connection's viewers. The kernel answers for most. Very long distances,
// per-connection settings and boxes just outside the edge are measured one by one.
func (g *Graph) within(b *block, c *conn, e edge, pad float32) uint64 {
	mask, unsure := g.pointsWithin(b, c, e, pad), b.precise
	if boxes := b.boxes & b.live &^ mask; boxes != 0 {
		unsure |= boxes & g.pointsWithin(b, c, e, pad+b.slack)
	}
	for slot := range slotsOf(unsure & b.live) {
		index := b.actors[slot].Index
		s := g.settingsOn(index, c.handle)
		radius := s.CullDistance + float64(pad)
		if e == leaveEdge {
			radius += s.Hysteresis
		}
		setBit(&mask, slot, len(c.viewpoints) > 0 && radius >= 0 && g.distanceSq(index, s.Cull2D, c.viewpoints) <= radius*radius)
	}
	return mask & b.live
}

// pointsWithin is within, by the columns alone.
func (g *Graph) pointsWithin(b *block, c *conn, e edge, pad float32) (mask uint64) {
	n, radii := bits.Len64(b.live), b.columns.radii(e)
	for i := range c.viewpoints {
		mask |= g.probePoints(&b.columns.Points, radii, n, b.flat&b.live, c.viewpoints[i].Position.Sub(b.origin), pad)
	}
	return mask
}

// aim fills a probe in place. Copying one that has just been written would stall.
func aim(p *spatial.Probe, eye spatial.Vec3, pad float32) {
	p.X, p.Y, p.Z, p.WeightY, p.WeightZ, p.Pad = float32(eye.X), float32(eye.Y), float32(eye.Z), 1, 1, pad
}

// isSimple reports whether the kernel alone, run once, says which of a block's
// actors are in range of a viewer.
func (b *block) isSimple() bool { return (b.flat|b.precise|b.boxes|b.loose)&b.live == 0 }

// probe is within, for a simple block and one viewer.
func (b *block) probe(p *spatial.Probe) uint64 {
	return spatial.Cull(&b.columns.Points, &b.columns.enter, bits.Len64(b.live), p) & b.live
}

// probePoints runs the kernel, ignoring height for the points in flat.
func (g *Graph) probePoints(points *spatial.Points, radii *spatial.Column, n int, flat uint64, eye spatial.Vec3, pad float32) uint64 {
	var probe spatial.Probe
	aim(&probe, eye, pad)
	mask := spatial.Cull(points, radii, n, &probe)
	if flat == 0 {
		return mask
	}
	ground := g.config.Up.Vec(1, 1, 0)
	probe.WeightY, probe.WeightZ = float32(ground.Y), float32(ground.Z)
	return mask | spatial.Cull(points, radii, n, &probe)&flat
}

// touchedBlocks says which blocks have changed this frame, in little enough
// memory to stay in the first-level cache. Blocks can share an ID: that only
// makes a connection look at one that has not changed.
type touchedBlocks struct {
	filter [blockIDs / 64]uint64
	blocks []*block
	lastID uint32
}

const blockIDs = 1 << 17

func (t *touchedBlocks) nextID() uint32 {
	t.lastID = (t.lastID + 1) % blockIDs
	return t.lastID
}

func (t *touchedBlocks) has(id uint32) bool { return t.filter[id%blockIDs/64]>>(id%64)&1 != 0 }

func (t *touchedBlocks) add(b *block) {
	if !b.touched {
		b.touched = true
		t.filter[b.id%blockIDs/64] |= 1 << (b.id % 64)
		t.blocks = append(t.blocks, b)
	}
}

func (t *touchedBlocks) reset() {
	for _, b := range t.blocks {
		b.dirty, b.special, b.replaced, b.maxCost, b.shifted, b.touched = 0, 0, 0, 0, false, false
		t.filter[b.id/64] = 0
	}
	clear(t.blocks)
	t.blocks = t.blocks[:0]
}
