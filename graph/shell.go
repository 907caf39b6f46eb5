package graph

import (
	"math"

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
	shell  []shellPoint
	others []spatial.Vec3
	setAt  Frame
}

// A shellPoint is one edge of one still actor, relative to the anchor.
type shellPoint struct {
	x, y, z  float32
	radiusSq float32
	watch    uint32
	slot     uint8
	edges    edgeSet
	flat     bool
	inside   bool
}

type edgeSet uint8

const (
	innerSet edgeSet = 1 << enterEdge
	outerSet edgeSet = 1 << leaveEdge
)

func (a *anchor) lift() { a.set = false }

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

// drop sets the anchor where the viewers are. A wider margin means a larger
// shell but fewer full culls, so it follows the viewers' speed. It also differs
// between connections, so that their full culls fall in different frames.
func (a *anchor) drop(g *Graph, c *conn) {
	const hasty, lasting = 12, 48 // frames
	scale := g.typicalDistance()
	switch lasted := g.frame - a.setAt; {
	case a.margin == 0:
		a.margin = scale / 50 * (1 + float64(c.handle.Index%16)/16)
	case a.drift(c) <= a.margin:
	case lasted < hasty:
		a.margin *= 1.5
	case lasted > lasting:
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
	g.cull(c, wt)
	if !b.still || wt.filtered || len(c.viewpoints) != 1 {
		return key | keyRestless
	}
	var settled bool
	if b.loose&b.live == 0 {
		settled = w.addToShell(c, i, enterEdge, innerSet|outerSet, wt.inner)
	} else {
		settled = w.addToShell(c, i, enterEdge, innerSet, wt.inner) && w.addToShell(c, i, leaveEdge, outerSet, wt.outer)
	}
	if !settled {
		key |= keyRestless
	}
	return key
}

// addToShell reports false if the shell cannot speak for some slot near the edge.
func (w *worker) addToShell(c *conn, watch int, e edge, edges edgeSet, inside uint64) bool {
	b := c.watches[watch].block
	pad := float32(c.anchor.margin * 1.01) // a little over, for rounding
	near := w.g.within(b, c, e, pad)
	if inside != 0 {
		near &^= w.g.within(b, c, e, -pad)
	}
	if near&b.precise != 0 {
		return false
	}
	shift, radii := b.origin.Sub(c.anchor.shellOrigin()), b.columns.radii(e)
	for slot := range slotsOf(near) {
		c.anchor.shell = append(c.anchor.shell, shellPoint{
			x:        b.columns.X[slot] + float32(shift.X),
			y:        b.columns.Y[slot] + float32(shift.Y),
			z:        b.columns.Z[slot] + float32(shift.Z),
			radiusSq: radii[slot] * radii[slot],
			watch:    uint32(watch), slot: slot, edges: edges,
			flat: b.flat>>slot&1 != 0, inside: inside>>slot&1 != 0,
		})
	}
	return true
}

// cullShell finds the still actors whose edges the viewer has crossed.
func (g *Graph) cullShell(c *conn) {
	if len(c.anchor.shell) == 0 {
		return
	}
	eye := c.viewpoints[0].Position.Sub(c.anchor.shellOrigin())
	x, y, z := float32(eye.X), float32(eye.Y), float32(eye.Z)
	shell := c.anchor.shell
	for i := range shell {
		p := &shell[i]
		dx, dy, dz := p.x-x, p.y-y, p.z-z
		if p.flat {
			if g.config.Up == spatial.UpY {
				dy = 0
			} else {
				dz = 0
			}
		}
		if inside := float32(dx*dx)+float32(dy*dy)+float32(dz*dz) <= p.radiusSq; inside != p.inside {
			p.inside = inside
			c.cross(p)
		}
	}
}

func (c *conn) cross(p *shellPoint) {
	if c.keys[p.watch]&keyRestless != 0 {
		return
	}
	c.keys[p.watch] |= keyCrossed
	wt := &c.watches[p.watch]
	if p.edges&innerSet != 0 {
		setBit(&wt.inner, p.slot, p.inside)
	}
	if p.edges&outerSet != 0 {
		setBit(&wt.outer, p.slot, p.inside)
	}
}
