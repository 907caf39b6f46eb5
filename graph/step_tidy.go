package graph

import (
	"slices"

	"github.com/repgraph/repgraph/internal/scratch"
)

// tidyConns has a few connections, in turn, give back the room that they took at a peak.
// It also keeps their stamps in range.
func (g *Graph) tidyConns() {
	for i := int(g.frame % scratch.Interval); i < len(g.conns); i += scratch.Interval {
		c := g.conns[i]
		if c == nil {
			continue
		}
		c.advanceOrigin(g.frame)
		if c.budget.complete {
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
		t.reindex(indexSize(len(t.channels)))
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
