package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/wire"
)

// firstView tracks the actors that were relevant when a connection joined.
type firstView struct {
	unconfirmed int32
	complete    bool
}

// checkFirstView tells the client once it has all of its first view.
func (c *Conn) checkFirstView() {
	const recheckFrames = 32
	if c.sender.frame%recheckFrames == 0 {
		c.dropStrandedFromFirstView()
	}
	if c.unconfirmed == 0 && len(c.siteNews.owed) == 0 {
		c.complete = true
		c.Post(wire.Complete{}.Message(), "the end of the first view")
	}
}

func (c *Conn) dropStrandedFromFirstView() {
	for number := graph.Channel(1); c.unconfirmed > 0 && int(number) < len(c.channels); number++ {
		ch := &c.channels[number]
		if !ch.is(inFirstView) {
			continue
		}
		if coming := c.chaseOpen(number); !coming {
			c.leaveFirstView(ch)
		}
	}
}

func (c *Conn) leaveFirstView(ch *channel) {
	if ch.is(inFirstView) {
		ch.flags &^= inFirstView
		c.unconfirmed--
	}
}
