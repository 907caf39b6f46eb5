package graph

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/spatial"
)

// The exported methods of this file are for a game server behind gateways, whose graph
// holds the facts while theirs make the plans. They are no part of the API.

// A RouteIgnorer is a node that can say that the actors routed to it get nothing by that.
// It gives out only what a connection owns, follows or shares a group with.
type RouteIgnorer interface{ IgnoresRoutes() bool }

// FollowFacts is for repgraph's own cluster. It has f told of each actor and connection whose
// facts, route or settings may be about to change.
func (g *Graph) FollowFacts(f facts.Follower) (stop func()) {
	g.followers = append(g.followers, f)
	return func() { g.followers = without(g.followers, f) }
}

func (g *Graph) tellFollower(a Actor) {
	for _, f := range g.followers {
		f.ActorChanges(facts.Handle(a))
	}
}

// SetRemote is for repgraph's own cluster. It has a reserved connection count as one that has
// joined, though its plans are made elsewhere, or ends that.
func (g *Graph) SetRemote(on facts.Handle, remote bool) {
	if c := g.conn(Conn(on)); c != nil && c.Reserved {
		c.remote, g.hasRemotes = remote, true
	}
}

// TakeRenewal is for repgraph's own cluster. It reports whether [Graph.RenewView] has been called
// for a remote connection since it last did. A gateway's graph sees the other causes for itself.
func (g *Graph) TakeRenewal(on facts.Handle) (called bool) {
	if c := g.conn(Conn(on)); c != nil && c.remote {
		called, c.budget.renewing = c.budget.renewing, false
	}
	return called
}

// ProlongView is for repgraph's own cluster. It has a connection's first view, or the renewal
// of its view, take in all that is relevant in the next step too.
func (g *Graph) ProlongView(on facts.Handle, first, renewal bool) {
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

// ViewFacts is for repgraph's own cluster. It is [Graph.ConnFacts] with the connection's pawn.
// One whose pawn was destroyed has a viewer where that was.
func (g *Graph) ViewFacts(on Conn, names facts.Names) (f facts.Conn, pawn uint64) {
	c := g.conn(on)
	if c == nil {
		return f, 0
	}
	if c.remote {
		g.followViewers(c)
	}
	f = g.ConnFacts(on, names)
	if g.Alive(c.pawn) {
		return f, names.ID(facts.Handle(c.pawn))
	}
	if !c.explicit && len(c.viewpoints) > 0 {
		f.Viewers = []facts.Viewer{{Position: c.viewpoints[0].Position}}
	}
	return f, 0
}

// RouteReach is for repgraph's own cluster. It returns how far a living actor's route gives it
// to viewers, which is infinite unless each node culls, and whether that gives it to any.
func (g *Graph) RouteReach(actor facts.Handle) (reach float64, isRouted bool) {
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

// StaysHeld is for repgraph's own cluster. It reports whether a connection could hold a living
// actor for more than so many frames after it was last relevant.
func (g *Graph) StaysHeld(actor facts.Handle, frames int) bool {
	stays := func(s *Settings) bool { return s.Keep || s.CloseFrames > frames }
	a := &g.actors[actor.Index]
	if a.is(overridden) {
		for _, o := range g.details[actor.Index].extras.overrides.byConn {
			if stays(&o.resolved) {
				return true
			}
		}
	}
	return stays(a.settings)
}

// Dependents is for repgraph's own cluster. It returns an actor's dependents and riders.
func (g *Graph) Dependents(actor facts.Handle) []Actor {
	if x := g.extrasOf(Actor(actor)); x != nil && x.dependents != nil {
		return slices.Collect(x.dependents.All())
	}
	return nil
}

// AppendViewerPositions is for repgraph's own cluster. It appends where a connection's viewers
// were in the last step, or are if they have a living target.
func (g *Graph) AppendViewerPositions(positions []spatial.Vec3, on facts.Handle) []spatial.Vec3 {
	c := g.conn(Conn(on))
	for i := 0; c != nil && i < len(c.viewers); i++ {
		at := c.viewpoints[i].Position
		if v := &c.viewers[i]; g.Alive(v.Target) {
			at = g.actors[v.Target.Index].position.Add(v.Position)
		}
		positions = append(positions, at)
	}
	return positions
}

// AppendRelatives is for repgraph's own cluster. It appends the actors that one rides on, depends on or is
// owned by, and those that do so to it.
func (g *Graph) AppendRelatives(relatives []Actor, actor facts.Handle) []Actor {
	if x := g.extrasOf(Actor(actor)); x != nil {
		return append(relatives, slices.Concat([]Actor{x.carrier, x.ownerActor}, x.parents, x.owned.sorted(), g.Dependents(actor))...)
	}
	return relatives
}

// IsTearingOff is for repgraph's own cluster. It reports whether the next step is an actor's last.
func (g *Graph) IsTearingOff(actor facts.Handle) bool {
	return g.Alive(Actor(actor)) && g.actors[actor.Index].is(tearingOff)
}
