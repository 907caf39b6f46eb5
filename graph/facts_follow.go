package graph

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/spatial"
)

// This file has the keeper's methods for a graph that others follow.

// A RouteIgnorer is a node that can say that the actors routed to it get nothing by that.
// It gives out only what a connection owns, follows or shares a group with.
type RouteIgnorer interface{ IgnoresRoutes() bool }

func (g keeper) FollowFacts(f facts.Follower) (stop func()) {
	g.followers = append(g.followers, f)
	return func() { g.followers = without(g.followers, f) }
}

func (g *Graph) tellFollower(a Actor) {
	for _, f := range g.followers {
		f.ActorChanges(facts.Handle(a))
	}
}

func (g keeper) SetRemote(on facts.Handle, remote bool) {
	if c := g.conn(Conn(on)); c != nil && c.Reserved {
		c.remote, g.hasRemotes = remote, true
	}
}

func (g keeper) TakeRenewal(on facts.Handle) (called bool) {
	if c := g.conn(Conn(on)); c != nil && c.remote {
		called, c.budget.renewing = c.budget.renewing, false
	}
	return called
}

func (g keeper) ProlongView(on facts.Handle, first, renewal bool) {
	c := g.conn(Conn(on))
	if c == nil || c.budget.startedAt == 0 {
		return
	}
	if first {
		c.budget.complete, c.budget.startedAt = false, g.frame+1
	}
	if renewal {
		c.renewView()
	}
}

// hasJoined is false of a connection that is only reserved.
func (c *conn) hasJoined() bool { return !c.Reserved || c.remote }

// followRemoteViewers keeps their places, for when their targets are destroyed.
func (g *Graph) followRemoteViewers() {
	for i := 0; g.hasRemotes && i < len(g.conns); i++ {
		if c := g.conns[i]; c != nil && c.remote {
			g.followViewers(c)
		}
	}
}

func (g keeper) ViewFacts(conn facts.Handle, names facts.Names) (f facts.Conn, pawn uint64) {
	c := g.conn(Conn(conn))
	if c == nil {
		return f, 0
	}
	if c.remote {
		g.followViewers(c)
	}
	f = g.ConnFacts(conn, names)
	if g.Alive(c.pawn) {
		return f, names.ID(facts.Handle(c.pawn))
	}
	if !c.explicit && len(c.viewpoints) > 0 {
		f.Viewers = []facts.Viewer{{Position: g.viewerPosition(c, 0)}}
	}
	return f, 0
}

func (g keeper) RouteReach(actor facts.Handle) (reach float64, isRouted bool) {
	a := Actor(actor)
	if g.actors[a.Index].is(tornOff) {
		return 0, false
	}
	for _, e := range g.routeOf(a) {
		if n, ok := e.Node.(RouteIgnorer); ok && n.IgnoresRoutes() {
			continue
		}
		if !e.culls {
			return math.Inf(1), true
		}
		isRouted = true
	}
	return g.Reach(a) + g.Extents(a).Length(), isRouted
}

func (g keeper) StaysHeld(actor facts.Handle, frames int) bool {
	stays := func(s *Settings) bool { return s.Keep || s.CloseFrames > frames }
	a := &g.actors[actor.Index]
	if x := g.extrasOf(Actor(actor)); x != nil && len(x.subscribers) > 0 { // they may keep it by earlier settings
		return true
	}
	if a.is(overridden) {
		for _, o := range g.details[actor.Index].extras.overrides.byConn {
			if stays(&o.resolved) {
				return true
			}
		}
	}
	return stays(a.settings)
}

func (g keeper) Dependents(actor facts.Handle) []facts.Handle {
	if x := g.extrasOf(Actor(actor)); x != nil && x.dependents != nil {
		return asHandles(slices.Collect(x.dependents.All()))
	}
	return nil
}

func asHandles(actors []Actor) (handles []facts.Handle) {
	for _, a := range actors {
		handles = append(handles, facts.Handle(a))
	}
	return handles
}

func (g keeper) AppendViewerPositions(positions []spatial.Vec3, on facts.Handle) []spatial.Vec3 {
	c := g.conn(Conn(on))
	for i := 0; c != nil && i < len(c.viewers); i++ {
		positions = append(positions, g.viewerPosition(c, i))
	}
	return positions
}

func (g keeper) Relatives(actor facts.Handle) []facts.Handle {
	if x := g.extrasOf(Actor(actor)); x != nil {
		relatives := asHandles(slices.Concat([]Actor{x.carrier, x.ownerActor}, x.parents, x.owned.sorted()))
		return append(relatives, g.Dependents(actor)...)
	}
	return nil
}

func (g keeper) IsTearingOff(actor facts.Handle) bool {
	return g.Alive(Actor(actor)) && g.actors[actor.Index].is(tearingOff)
}
