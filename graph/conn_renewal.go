package graph

import (
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

// When all that a connection sees changes at once, its view is renewed: its plans say so until
// all that was relevant at that moment has been in one, and the pawn's move too. Nothing else
// about them differs.

// RenewView has a connection's plans say [Plan.Renewing], from the next one until all that is then
// relevant has been sent. The graph does so by itself when a viewer goes more than half the
// default cull distance in one step, when the scope changes, and when a level is loaded.
func (g *Graph) RenewView(on Conn) error {
	c, err := g.writableConn(on)
	if err == nil {
		c.renewView()
		c.budget.renewing = c.budget.renewing || c.remote // for TakeRenewal
	}
	return err
}

func (c *conn) renewView() {
	if c.budget.startedAt != 0 { // or else its first view has yet to begin, and will do
		c.budget.renewing, c.renewedAt = true, 0
	}
}

// isJump reports whether a viewer that goes between two points sees mostly other actors.
func (g *Graph) isJump(from, to spatial.Vec3) bool {
	step, far := to.Sub(from), g.typicalDistance()/2
	return step.Dot(step) > far*far
}

// isNewPlace reports whether a point is a jump from each of a connection's viewers.
func (g *Graph) isNewPlace(c *conn, at spatial.Vec3) bool {
	return !slices.ContainsFunc(c.viewpoints, func(v Viewpoint) bool { return !g.isJump(v.Position, at) })
}

// reviewRenewal follows a plan of a connection whose view is being renewed.
func (w *worker) reviewRenewal(c *conn) {
	if c.renewedAt == 0 {
		c.renewedAt = w.g.frame
	}
	c.budget.renewing = !w.viewSent(c, c.renewedAt) || w.g.pawnLags(c, c.renewedAt)
}

// pawnLags reports whether a change that a connection's pawn had by a frame is still to be
// planned for it. One that waits for a flush may never be, and does not count.
func (g *Graph) pawnLags(c *conn, frame Frame) bool {
	if !g.Alive(c.pawn) || c.channelOf(c.pawn) == 0 {
		return false
	}
	ch := &c.channels[c.channelOf(c.pawn)]
	if ch.status() != StatusOpen {
		return false
	}
	if ch.is(owed) && ch.due != farOff && c.frameOf(ch.since) <= frame {
		return true
	}
	s := g.details[c.pawn.Index].schedule
	return s != nil && s.since != 0 && s.since <= frame && !g.awaitsFlush(c.pawn.Index)
}
