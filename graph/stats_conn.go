package graph

import (
	"cmp"
	"iter"
)

// ConnStats describe one connection as of the last step.
type ConnStats struct {
	_ struct{}

	Channels int
	// Full says that it has all the channels that [Config.MaxChannels] allows.
	Full bool
	// Waiting is its enters and updates that were due but did not fit.
	Waiting int
	// Bandwidth is the bytes a second that it is allowed, or [Unlimited]. PathRate is
	// what its last plan said that the network will carry, or zero.
	Bandwidth, PathRate int
}

// ConnStats returns a connection's counts, or zeros if it has gone.
func (g *Graph) ConnStats(on Conn) ConnStats {
	c := g.conn(on)
	if c == nil {
		return ConnStats{}
	}
	return ConnStats{
		Channels: c.open, Full: g.isFull(c), Waiting: c.backlog.len + c.enters.len,
		Bandwidth: cmp.Or(int(c.budget.bandwidth), g.config.Bandwidth), PathRate: int(c.budget.pathRate),
	}
}

func (g *Graph) isFull(c *conn) bool { return c.open >= g.config.MaxChannels && !c.SeesAll }

// Overdue yields the actors whose enters or updates are due on a connection and have
// not fitted, each with the number of frames that it has been passed over.
func (g *Graph) Overdue(on Conn) iter.Seq2[Actor, int] {
	return func(yield func(Actor, int) bool) {
		c := g.conn(on)
		for i := 1; c != nil && i < len(c.channels); i++ {
			if frames := c.overdue(Channel(i), g.frame); frames > 0 && !yield(c.channels[i].actor, frames) {
				return
			}
		}
	}
}

// overdue is for between steps, when frame is the next.
func (c *conn) overdue(number Channel, frame Frame) int {
	switch ch := &c.channels[number]; {
	case ch.status() == StatusWaiting:
		return int(frame - c.frameOf(ch.since))
	case ch.status() == StatusOpen && c.isQueued(number):
		return int(c.backlog.entries[c.backlog.places[number]].late(frame))
	}
	return 0
}
