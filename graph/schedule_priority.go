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
		p += weights.ofDistance(distanceSq, s)
	}
	if forced {
		p -= weights.Forced
	}
	if actor.is(sleeping) && c.budget.complete {
		p -= weights.Dormant
	}
	return p
}

// ofDistance returns the term of a priority that an actor's distance gives.
func (w *Weights) ofDistance(distanceSq float64, s *Settings) float64 {
	share := math.Sqrt(distanceSq) / s.CullDistance
	if share > 1 {
		share = 1
	}
	return float64(share * w.Distance)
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

// rankUpdates gives each update its rank.
func (g *Graph) rankUpdates(c *conn, updates []Update, ranks []int64) {
	oneViewer := len(c.viewers) == 1 && len(c.viewpoints) == 1
	for i := 0; i < len(updates); i++ {
		if oneViewer {
			i += g.rankByDistance(c, updates[i:], ranks[i:])
			if i == len(updates) {
				break
			}
		}
		u := &updates[i]
		var waited Frame
		var forced bool
		if c.isSlow(u.Channel) {
			ch := &c.channels[u.Channel]
			waited, forced = g.frame-c.frameOf(ch.since), ch.is(urgent)
		}
		ranks[i] = g.rankOf(g.priority(c, u.Actor, waited, forced, !c.budget.crowdedOut))
	}
}

// rankByDistance ranks updates for a connection with one viewer, for as long as their priorities
// have no terms but the setting and the distance. It returns how many.
//
//go:noinline
func (g *Graph) rankByDistance(c *conn, updates []Update, ranks []int64) int {
	viewer, pawn, target := c.viewpoints[0].Position, c.pawn.Index, c.viewers[0].Target.Index
	ranks = ranks[:len(updates)]
	for i := range updates {
		index := updates[i].Actor.Index
		actor := &g.actors[index]
		s := actor.settings
		if index == pawn || index == target || actor.is(overridden|boxed|sleeping) || s.Cull2D || c.isSlow(updates[i].Channel) {
			return i
		}
		d := actor.position.Sub(viewer)
		ranks[i] = g.rankOf(s.Priority + g.config.Weights.ofDistance(d.Dot(d), s))
	}
	return len(updates)
}
