package graph

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/cull"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/spatial"
)

// cull works out which of a block's actors are in range.
func (g *Graph) cull(c *conn, wt *watch) {
	b := wt.block
	if b.columns == nil {
		wt.inner, wt.outer = b.live, b.live
		return
	}
	if len(c.viewpoints) == 1 && g.cullsInOneCall(b) {
		var probe cull.Probe
		setProbe(&probe, c.viewpoints[0].Position.Sub(b.origin), 0)
		wt.inner = b.probe(&probe)
		wt.outer = wt.inner
		return
	}
	wt.inner = g.within(b, c, enterEdge, 0)
	wt.outer = wt.inner
	if b.loose&b.live != 0 {
		wt.outer = g.within(b, c, leaveEdge, 0)
	}
}

// An edge is one of the two distances that matter for an actor.
type edge uint8

const (
	enterEdge edge = iota // its cull distance
	leaveEdge             // that plus its hysteresis
)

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
	n, radii := bits.Len64(b.live), b.radii(e)
	for i := range c.viewpoints {
		mask |= g.probePoints(&b.columns.Points, radii, n, b.flat&b.live, c.viewpoints[i].Position.Sub(b.origin), pad)
	}
	return mask
}

// setProbe fills a probe in place. Copying one that has just been written would stall.
func setProbe(p *cull.Probe, viewer spatial.Vec3, pad float32) {
	p.X, p.Y, p.Z, p.WeightY, p.WeightZ, p.Pad = float32(viewer.X), float32(viewer.Y), float32(viewer.Z), 1, 1, pad
}

// cullsInOneCall reports whether one call of the vector kernel says which of a
// block's actors are in range of a viewer. The other blocks go through within.
func (g *Graph) cullsInOneCall(b *block) bool {
	return (b.flat|b.precise|b.boxes|b.loose)&b.live == 0 && !g.disabled.Has(fastpath.VectorCull)
}

// probe is within, for one viewer and a block that culls in one call.
func (b *block) probe(p *cull.Probe) uint64 {
	return cull.Within(&b.columns.Points, &b.columns.enter, bits.Len64(b.live), p) & b.live
}

// probePoints runs the kernel, ignoring height for the points in flat.
func (g *Graph) probePoints(points *cull.Points, radii *cull.Column, n int, flat uint64, viewer spatial.Vec3, pad float32) uint64 {
	var probe cull.Probe
	setProbe(&probe, viewer, pad)
	var mask uint64
	if g.disabled.Has(fastpath.VectorCull) {
		mask = cull.WithinPortable(points, radii, n, &probe)
	} else {
		mask = cull.Within(points, radii, n, &probe)
	}
	if flat == 0 {
		return mask
	}
	ground := g.config.Up.Vec(1, 1, 0)
	probe.WeightY, probe.WeightZ = float32(ground.Y), float32(ground.Z)
	if g.disabled.Has(fastpath.VectorCull) {
		return mask | cull.WithinPortable(points, radii, n, &probe)&flat
	}
	return mask | cull.Within(points, radii, n, &probe)&flat
}
