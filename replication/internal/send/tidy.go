package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/scratch"
)

// tidyConns has a few connections, in turn, give back the room that they took at a peak.
func (s *Sender) tidyConns() {
	for i := int(s.frame % scratch.Interval); i < len(s.conns); i += scratch.Interval {
		if c := s.conns[i]; c != nil && !c.hasWorkLeft() { // that work may name any channel
			c.tidy()
		}
	}
}

func (c *Conn) tidy() {
	c.closes = scratch.Fitted(c.closes)
	end := min(1+int(c.highestInUse()), len(c.channels))
	if fitted := scratch.Fitted(c.channels[:end]); cap(fitted) < cap(c.channels) {
		c.channels = fitted
		c.cutSteps()
		c.extras = append([]*channelExtras(nil), c.extras[:min(end, len(c.extras))]...)
	}
}

// highestInUse returns the highest number that is not free, or that something still refers to.
func (c *Conn) highestInUse() graph.Channel {
	highest := graph.Channel(max(len(c.channels), 1) - 1)
	for highest > 0 && !c.channels[highest].is(active|closing|announced|keeping) {
		highest--
	}
	for number, x := range c.extras {
		if x != nil && c.channels[number].is(active|closing) {
			highest = max(highest, x.after)
		}
	}
	for at := c.history.records.head; at != c.history.records.tail; at++ {
		for number := range c.history.records.at(at).all {
			highest = max(highest, number)
		}
	}
	return highest
}
