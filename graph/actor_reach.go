package graph

import "math"

// Reach returns the furthest from its box that an actor passes a distance test,
// on any connection and with hysteresis. It is infinite if the actor is never
// culled. It is for nodes that arrange actors by place, and ignores the actor's
// route; [Graph.ActorReach] does not.
func (g *Graph) Reach(a Actor) float64 {
	if !g.Alive(a) {
		return 0
	}
	reach := g.actors[a.Index].settings.reach()
	if g.actors[a.Index].is(overridden) {
		reach = max(reach, g.details[a.Index].extras.overrides.reach.value)
	}
	return reach
}

// ActorReach returns the furthest from an actor's position that its route gives
// it to a viewer: its [Graph.Reach] and the radius of its extents, or the reach
// of a [Bounded] node if that is more. It is infinite unless the route has nodes,
// and each is either that or a [Culler] that culls.
func (g *Graph) ActorReach(a Actor) float64 {
	if !g.Alive(a) {
		return 0
	}
	return max(g.Reach(a)+g.Extents(a).Length(), g.routeReach(g.routeOf(a), a))
}

// ClassReach is [Graph.ActorReach] for an actor with no extents and no settings
// of its own. It is infinite for a class that is not defined.
func (g *Graph) ClassReach(className string) float64 {
	c := g.classes[className]
	if c == nil {
		return math.Inf(1)
	}
	return max(c.resolved.reach(), g.routeReach(c.route.nodes))
}

func (s *Settings) reach() float64 { return s.CullDistance + s.Hysteresis }

// routeReach returns how far those nodes of a route reach that do not cull.
func (g *Graph) routeReach(route []*entry, actors ...Actor) (reach float64) {
	if len(route) == 0 {
		return math.Inf(1)
	}
	for _, e := range route {
		if !e.culls {
			reach = max(reach, g.callReach(e, actors...))
		}
	}
	return reach
}
