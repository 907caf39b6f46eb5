package graph

import "math"

// topPriority is the priority of what goes before everything else.
const topPriority = -math.MaxFloat32

// priority returns where an actor stands in a short budget. The lowest goes first.
func (g *Graph) priority(c *conn, a Actor, waited Frame, forced, pawnFirst bool) float32 {
	if pawnFirst && c.isPawnOrTarget(a) {
		return topPriority
	}
	weights, s := g.config.Weights, g.settingsOn(a.Index, c.handle)
	p := s.Priority - float64(float64(waited)*weights.Wait)
	if len(c.viewpoints) > 0 {
		d := g.actors[a.Index].position.Sub(c.viewpoints[0].Position)
		distanceSq := d.Dot(d)
		if len(c.viewpoints) > 1 || s.Cull2D || g.actors[a.Index].is(boxed) {
			distanceSq = g.distanceSq(a.Index, s.Cull2D, c.viewpoints)
		}
		share := math.Sqrt(distanceSq) / s.CullDistance
		if share > 1 {
			share = 1
		}
		p += float64(share * weights.Distance)
	}
	if forced {
		p -= weights.Forced
	}
	if g.actors[a.Index].is(sleeping) && c.budget.complete {
		p -= weights.Dormant
	}
	return float32(p)
}
