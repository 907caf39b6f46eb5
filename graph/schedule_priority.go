package graph

import "math"

// topPriority is the priority of what goes before everything else.
const topPriority = -math.MaxFloat64

// priority returns where an actor stands in a short budget. The lowest goes first.
func (g *Graph) priority(c *conn, a Actor, waited Frame, forced, pawnFirst bool) float64 {
	if pawnFirst && c.isPawnOrTarget(a) {
		return topPriority
	}
	weights, actor := g.config.Weights, &g.actors[a.Index]
	s := actor.settings
	if actor.is(overridden) {
		s = g.settingsOn(a.Index, c.handle)
	}
	p := s.Priority - float64(float64(int64(waited))*weights.Wait)
	if len(c.viewpoints) > 0 {
		d := actor.position.Sub(c.viewpoints[0].Position)
		distanceSq := d.Dot(d)
		if len(c.viewpoints) > 1 || s.Cull2D || actor.is(boxed) {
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
	if actor.is(sleeping) && c.budget.complete {
		p -= weights.Dormant
	}
	return p
}

// standingOf adds to a priority all that waiting has been worth so far. Unlike the
// priority, that stays the same from frame to frame.
func (g *Graph) standingOf(priority float64) float64 { return priority + g.waitWorth }

// topRank is that of the pawn and the view targets.
const topRank = math.MinInt64

// rankOf rounds a priority's standing to steps of 0.05.
func (g *Graph) rankOf(priority float64) int64 {
	const (
		perUnit = 20
		offset  = 1 << 26 // more than any priority but a long wait's, so that it rounds down
	)
	if priority == topPriority {
		return topRank
	}
	return int64(g.standingOf(priority)*perUnit + offset)
}
