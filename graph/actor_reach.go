package graph

import (
	"math"
	"slices"
)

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
		for _, o := range g.details[a.Index].extras.overrides {
			reach = max(reach, o.resolved.reach())
		}
	}
	return reach
}

// ActorReach returns the furthest from an actor's position that its route gives
// it to a viewer: its [Graph.Reach] and the radius of its extents. It is infinite
// unless the route has nodes, and each is a [Culler] that culls.
func (g *Graph) ActorReach(a Actor) float64 {
	if !g.Alive(a) {
		return 0
	}
	if !allCull(g.routeOf(a)) {
		return math.Inf(1)
	}
	return g.Reach(a) + g.Extents(a).Length()
}

// ClassReach is [Graph.ActorReach] for an actor with no extents and no settings
// of its own. It is infinite for a class that is not defined.
func (g *Graph) ClassReach(className string) float64 {
	c := g.classes[className]
	if c == nil || !allCull(c.route.nodes) {
		return math.Inf(1)
	}
	return c.resolved.reach()
}

func (s *Settings) reach() float64 { return s.CullDistance + s.Hysteresis }

func allCull(route []*entry) bool {
	return len(route) > 0 && !slices.ContainsFunc(route, func(e *entry) bool { return !e.culls })
}
