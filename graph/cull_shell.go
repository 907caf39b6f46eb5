package graph

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/cull"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/spatial"
)

// An anchor is where a connection's viewers stood when it last gathered and
// culled everything. While they stay within a margin of it, a still actor can
// cross an edge only if it was within that margin of the edge: so only those,
// the shell, are tested, and the result is exact.
type anchor struct {
	set    bool
	margin float64
	first  spatial.Vec3
	shell  shell
	others []spatial.Vec3
	setAt  Frame
}

// A shell is the edges of still actors that are near a viewer, relative to its anchor.
type shell struct {
	blocks []shellBlock
	len    int
}

type shellBlock struct {
	inside, flat uint64
	cull.Points
	radii  cull.Column
	points [cull.Lanes]shellPoint
}

// A shellPoint names a watch, a slot of it, and the edges that it stands for.
type shellPoint uint32

func newShellPoint(watch int, slot uint8, edges edgeSet) shellPoint {
	return shellPoint(watch)<<8 | shellPoint(edges)<<6 | shellPoint(slot)
}

func (p shellPoint) watch() int     { return int(p >> 8) }
func (p shellPoint) edges() edgeSet { return edgeSet(p >> 6 & 3) }
func (p shellPoint) slot() uint8    { return uint8(p & 63) }

// A crossing is a point whose edge the viewer has just crossed.
type crossing struct {
	shellPoint
	inside bool
}

func (s *shell) reset() { s.blocks, s.len = s.blocks[:0], 0 }

// grow returns the block and the lane for one more point.
func (s *shell) grow() (*shellBlock, uint8) {
	if s.len%cull.Lanes == 0 {
		s.blocks = slices.Grow(s.blocks, 1)[:len(s.blocks)+1]
		b := &s.blocks[len(s.blocks)-1]
		b.inside, b.flat = 0, 0
	}
	s.len++
	return &s.blocks[len(s.blocks)-1], uint8((s.len - 1) % cull.Lanes)
}

type edgeSet uint8

const (
	innerSet edgeSet = 1 << enterEdge
	outerSet edgeSet = 1 << leaveEdge
)

func (a *anchor) invalidate() { a.set = false }

// drift returns how far the viewer that has moved most is from the anchor.
func (a *anchor) drift(c *conn) float64 {
	if !a.set || len(c.viewpoints) == 0 {
		return 0
	}
	d := c.viewpoints[0].Position.Sub(a.first)
	farthest := d.Dot(d)
	for i := 1; i < len(c.viewpoints); i++ {
		d = c.viewpoints[i].Position.Sub(a.others[i-1])
		farthest = max(farthest, d.Dot(d))
	}
	return math.Sqrt(farthest)
}

// place sets the anchor where the viewers are. A wider margin means a larger
// shell but fewer full culls, so it follows the viewers' speed. It also differs
// between connections, so that their full culls fall in different frames.
func (a *anchor) place(g *Graph, c *conn) {
	const tooSoon, tooLate = 12, 48 // frames
	scale := g.typicalDistance()
	switch lasted := g.frame - a.setAt; {
	case a.margin == 0:
		a.margin = scale / 50 * (1 + float64(c.handle.Index%16)/16)
	case a.drift(c) <= a.margin:
	case lasted < tooSoon:
		a.margin *= 1.5
	case lasted > tooLate:
		a.margin /= 1.5
	}
	a.margin = min(max(a.margin, scale/200), scale/8)
	a.set, a.setAt, a.others = true, g.frame, a.others[:0]
	for i, v := range c.viewpoints {
		if i == 0 {
			a.first = v.Position
		} else {
			a.others = append(a.others, v.Position)
		}
	}
}

// shellOrigin has whole coordinates, as blocks' origins do, so that positions
// that float32 holds exactly are compared exactly.
func (a *anchor) shellOrigin() spatial.Vec3 {
	return spatial.Vec3{X: math.Floor(a.first.X), Y: math.Floor(a.first.Y), Z: math.Floor(a.first.Z)}
}

// cullAtAnchor culls a watch afresh and, if it is still, adds it to the shell.
// It returns the watch's key.
func (w *worker) cullAtAnchor(c *conn, i int) watchKey {
	g, wt := w.g, &c.watches[i]
	b, key := wt.block, watchKey(wt.block.id)
	if !b.still || wt.filtered || len(c.viewpoints) != 1 || g.disabled.Has(fastpath.Shell) {
		g.cull(c, wt)
		return key | keyCullOnMove
	}
	pad := float32(c.anchor.margin * 1.01) // a little over, for rounding
	if g.cullsInOneCall(b) {
		c.anchorSimple(i, pad)
		return key
	}
	g.cull(c, wt)
	near := func(e edge) uint64 { return g.within(b, c, e, pad) &^ g.within(b, c, e, -pad) }
	var covered bool
	if b.loose&b.live == 0 {
		covered = c.addToShell(i, near(enterEdge), enterEdge, innerSet|outerSet, wt.inner)
	} else {
		covered = c.addToShell(i, near(enterEdge), enterEdge, innerSet, wt.inner) &&
			c.addToShell(i, near(leaveEdge), leaveEdge, outerSet, wt.outer)
	}
	if !covered {
		key |= keyCullOnMove
	}
	return key
}

// anchorSimple is cullAtAnchor for a block that culls in one call. Most lie wholly
// on one side of the shell, and take fewer than three calls of the kernel.
func (c *conn) anchorSimple(watch int, pad float32) {
	var probe cull.Probe
	wt := &c.watches[watch]
	b := wt.block
	setProbe(&probe, c.viewpoints[0].Position.Sub(b.origin), pad)
	near, inside := b.probe(&probe), uint64(0)
	if near != 0 {
		probe.Pad = -pad
		inside = b.probe(&probe)
		near &^= inside
	}
	if near != 0 {
		probe.Pad = 0
		inside = b.probe(&probe)
		c.addToShell(watch, near, enterEdge, innerSet|outerSet, inside)
	}
	wt.inner, wt.outer = inside, inside
}

// addToShell adds a watch's slots that are near an edge. It reports false if the
// shell cannot speak for one of them.
func (c *conn) addToShell(watch int, near uint64, e edge, edges edgeSet, inside uint64) bool {
	b := c.watches[watch].block
	if near&(b.precise|b.boxes) != 0 {
		return false
	}
	shift, radii := b.origin.Sub(c.anchor.shellOrigin()), b.radii(e)
	for slot := range slotsOf(near) {
		s, lane := c.anchor.shell.grow()
		s.X[lane] = b.columns.X[slot] + float32(shift.X)
		s.Y[lane] = b.columns.Y[slot] + float32(shift.Y)
		s.Z[lane] = b.columns.Z[slot] + float32(shift.Z)
		s.radii[lane], s.points[lane] = radii[slot], newShellPoint(watch, slot, edges)
		s.flat |= b.flat >> slot & 1 << lane
		s.inside |= inside >> slot & 1 << lane
	}
	return true
}

// cullShell finds the still actors whose edges the viewer has crossed.
func (g *Graph) cullShell(j *job) {
	c := j.conn
	shell := &c.anchor.shell
	if shell.len == 0 {
		return
	}
	viewer := c.viewpoints[0].Position.Sub(c.anchor.shellOrigin())
	for i := range shell.blocks {
		s := &shell.blocks[i]
		inside := g.probePoints(&s.Points, &s.radii, shell.len-i*cull.Lanes, s.flat, viewer, 0)
		for lane := range slotsOf(inside ^ s.inside) {
			if p := s.points[lane]; c.keys[p.watch()]&keyCullOnMove == 0 {
				c.keys[p.watch()] |= keyCrossed
				j.crossings = append(j.crossings, crossing{p, inside>>lane&1 != 0})
			}
		}
		s.inside = inside
	}
}

// applyCrossings writes the crossings into their watches.
func (j *job) applyCrossings() {
	for _, x := range j.crossings {
		wt := &j.conn.watches[x.watch()]
		if x.edges()&innerSet != 0 {
			setBit(&wt.inner, x.slot(), x.inside)
		}
		if x.edges()&outerSet != 0 {
			setBit(&wt.outer, x.slot(), x.inside)
		}
	}
}
