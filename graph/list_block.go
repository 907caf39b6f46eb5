package graph

import (
	"math"

	"github.com/repgraph/repgraph/internal/cull"
	"github.com/repgraph/repgraph/spatial"
)

const infinity float64 = math.MaxFloat64

// maxOffset is how far from a block's origin float32 still resolves a millimetre.
const maxOffset = 1 << 14

// A block is 64 slots of one list. Each mask has a bit for each slot.
type block struct {
	live uint64
	// These seven describe the frame being built, and are cleared after it.
	dirty    uint64 // a change was published
	special  uint64 // that change needs a look at each channel: see offer
	periodic uint64 // that change has waited for the actor's own period
	replaced uint64 // connections must judge the slot as if its actor were new
	maxCost  uint32 // of any dirty slot
	maxWait  uint32 // of any periodic slot
	shifted  bool   // some position or radius changed

	touched      bool
	still        bool
	reportsMoves bool
	hasMoves     bool     // it is among the moved blocks
	moved        uint64   // since the nodes were last prepared
	columns      *columns // nil if the list has no distance test
	next         *block
	vetoable     uint64 // some veto may apply

	origin  spatial.Vec3
	flat    uint64       // height is ignored
	precise uint64       // the columns cannot decide: see within
	boxes   uint64       // nor can they within slack of an edge
	loose   uint64       // there is hysteresis
	exited  uint64       // the moved slots that are out of bounds, once they are filed
	leave   *cull.Column // the cull distance plus the hysteresis; nil until some actor has any
	list    *List
	turns   blockTurns
	id      uint32
	slack   float32 // more than any box reaches from its position

	bounds spatial.Box
	actors [cull.Lanes]Actor
}

type columns struct {
	cull.Points
	enter cull.Column // the cull distance
}

// radii returns how far from each actor an edge lies.
func (b *block) radii(e edge) *cull.Column {
	if e == leaveEdge && b.leave != nil {
		return b.leave
	}
	return &b.columns.enter
}

func (b *block) setRadii(slot uint8, s *Settings) {
	if b.leave == nil && s.Hysteresis > 0 {
		b.leave = new(b.columns.enter)
	}
	b.columns.enter[slot] = float32(s.CullDistance)
	b.radii(leaveEdge)[slot] = float32(s.CullDistance + s.Hysteresis)
}

func newBlock(l *List) *block {
	b := &block{list: l, id: l.graph.changes.touched.nextID(), still: l.config.Still, reportsMoves: l.config.OnMove != nil}
	if l.config.Cull {
		b.columns = new(columns)
	}
	b.bounds.Min.X = infinity // contains nothing
	if l.config.Bounds != nil {
		b.bounds = *l.config.Bounds
	}
	return b
}

// writeSlot writes into a slot all that connections read of its actor.
func (g *Graph) writeSlot(p place, a Actor) {
	b, actor := p.block, &g.actors[a.Index]
	g.changes.touched.add(b)
	if b.live&^(1<<p.slot) == 0 {
		at := actor.position
		b.origin = spatial.Vec3{X: math.Round(at.X), Y: math.Round(at.Y), Z: math.Round(at.Z)}
	}
	b.actors[p.slot] = a
	b.turns.place(p.slot, a)
	b.live |= 1 << p.slot
	b.replaced |= 1 << p.slot
	setBit(&b.vetoable, p.slot, actor.is(vetoable))
	if b.columns == nil {
		return
	}
	s := actor.settings
	b.setRadii(p.slot, s)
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

// rewriteSlots has every connection judge an actor afresh, in all its lists.
func (g *Graph) rewriteSlots(index uint32) {
	for p := range g.places(index) {
		g.writeSlot(p, g.handle(index))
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
