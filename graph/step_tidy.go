package graph

import (
	"slices"

	"github.com/repgraph/repgraph/internal/scratch"
)

// tidyConns has a few connections, in turn, give back the room that they took at a peak.
func (g *Graph) tidyConns() {
	for i := int(g.frame % scratch.Interval); i < len(g.conns); i += scratch.Interval {
		if c := g.conns[i]; c != nil && c.budget.complete {
			c.tidy()
			c.watches, c.keys, c.gathered = scratch.Fitted(c.watches), scratch.Fitted(c.keys), scratch.Fitted(c.gathered)
		}
	}
}

func (t *channelTable) tidy() {
	t.closing = scratch.Fitted(t.closing)
	t.confirmed, t.owed = scratch.Fitted(t.confirmed), scratch.Fitted(t.owed)
	if t.backlog.len+t.enters.len > 0 {
		return // they may list any number
	}
	end := 1 + int(t.highestInUse())
	if fitted := scratch.Fitted(t.channels[:end]); cap(fitted) < cap(t.channels) {
		t.channels, t.backlog, t.enters = fitted, backlog{}, enterQueue{}
		t.waiting = scratch.Fitted(t.waiting)
		t.index.fit()
	}
}

// highestInUse returns the highest number that has an actor, or that a list still has.
func (t *channelTable) highestInUse() Channel {
	highest := Channel(len(t.channels) - 1)
	for highest > 0 && t.channels[highest].actor == (Actor{}) {
		highest--
	}
	for _, l := range t.closing {
		highest = max(highest, l.channel)
	}
	for _, list := range [][]Channel{t.waiting, t.owed, t.confirmed} {
		if len(list) > 0 {
			highest = max(highest, slices.Max(list))
		}
	}
	return highest
}

// fit makes the index no larger than its entries need.
func (x *channelIndex) fit() {
	var fitted channelIndex
	fitted.reserve(x.len + x.len/8)
	for _, e := range x.entries {
		if e.channel != 0 {
			fitted.put(e.actor, e.channel)
		}
	}
	*x = fitted
}
