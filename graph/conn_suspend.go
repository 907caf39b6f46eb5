package graph

import "slices"

// A viewer that jumps far changes all that its connection holds, which costs as much as
// a join. When hundreds jump in one frame, their connections are suspended, and resume
// a few in each frame. A suspended connection is idle: it is told nothing, so nothing
// leaks. Whatever it must hear of in the very frame resumes it ahead of its turn.

const (
	// exitsPerTurn is by how much a turn is larger than the count of actors that must leave
	// their cells in one frame before the graph looks for viewers that have jumped.
	exitsPerTurn = 8
	// channelsPerTurn is how many channels resume in a frame, for each actor of a turn.
	channelsPerTurn = 3
)

// Suspended reports whether a connection waits for its turn after a mass teleport. Its
// plans are empty meanwhile, and it holds what it did before.
func (g *Graph) Suspended(on Conn) bool {
	c := g.conn(on)
	return c != nil && c.suspendedAt != 0
}

// isMassMove reports whether enough has moved in this frame to be a mass teleport.
func (g *Graph) isMassMove() bool { return g.changes.moves.countExits() > g.turnSize()/exitsPerTurn }

// suspendJumpers suspends the connections whose viewers have followed an actor a long way.
func (g *Graph) suspendJumpers() {
	for _, c := range g.conns {
		if c == nil || c.stage != admitted || !c.budget.complete {
			continue
		}
		for i, v := range c.viewers {
			if g.Alive(v.Target) && g.isJump(c.viewpoints[i].Position, g.Position(v.Target).Add(v.Position)) {
				c.stage, c.suspendedAt = idle, g.frame
				g.suspended = append(g.suspended, c.handle)
				break
			}
		}
	}
}

// resumeSome resumes the connections that cannot wait, and then others in turn.
func (g *Graph) resumeSome() {
	room := channelsPerTurn * g.turnSize()
	for _, mayWait := range [...]func(*conn) bool{g.canWait, func(*conn) bool { return room <= 0 }} {
		g.suspended = slices.DeleteFunc(g.suspended, func(on Conn) bool {
			c := g.conn(on)
			if c == nil {
				return true
			}
			if mayWait(c) {
				return false
			}
			g.admitAgain(c)
			room -= 1 + c.open
			return true
		})
	}
}

func (g *Graph) admitAgain(c *conn) {
	c.stage, c.recheck, c.jumped = admitted, true, true
	c.anchor.invalidate()
	if c.suspendedAt == g.frame { // it has missed nothing
		c.suspendedAt = 0
	}
}

// canWait reports whether this frame has no call, tear-off or destruction that a suspended
// connection may have to hear of. Where that would take long to tell, it says no.
func (g *Graph) canWait(c *conn) bool {
	const mostLookedAt = 256
	called, tornOff, destroyed := g.changes.called, g.changes.tornOff, g.changes.destroyed
	if c.stage != idle || len(called)+len(tornOff)+len(destroyed) > mostLookedAt {
		return false
	}
	g.followViewers(c)
	holds := func(a Actor) bool { return c.channelOf(a) != 0 }
	mayGet := func(a Actor) bool { return holds(a) || g.mayReach(a, c) }
	return !slices.ContainsFunc(destroyed, holds) && !slices.ContainsFunc(called, mayGet) && !slices.ContainsFunc(tornOff, mayGet)
}

// mayReach is false only for an actor that is out of a connection's range in all its lists.
func (g *Graph) mayReach(a Actor, c *conn) bool {
	if !g.Alive(a) {
		return false
	}
	for p := range g.places(a.Index) {
		if !p.block.list.Culls() {
			return true
		}
	}
	reach := g.Reach(a) * 1.01 // a little over, for rounding
	return g.distanceSq(a.Index, true, c.viewpoints) <= reach*reach
}

// resume makes up for the frames that a connection has missed. It lets go of all its
// watches, to take them up anew in this frame, and is owed whatever has changed.
func (w *worker) resume(c *conn) {
	g := w.g
	w.rewatch(c, nil)
	c.gathered = c.gathered[:0]
	for i := range c.dependents {
		w.drop(c, &c.dependents[i])
	}
	c.dependents, c.dependentAt = nil, nil
	for number := range c.channels {
		ch := &c.channels[number]
		ch.set(followed, false)
		if ch.status() == StatusOpen && g.actors[ch.actor.Index].publishedAt >= c.suspendedAt {
			c.owe(Channel(number), min(c.frameOf(ch.sentAt)+1, c.suspendedAt), g.frame) // a period may have held the change back
		}
	}
	c.suspendedAt = 0
}
