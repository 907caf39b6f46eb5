package send

import (
	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/wire"
)

// A renewal follows a view that has changed as a whole, until the client has all of the new
// one: the enters and leaves that it began with, and its pawn's move.
type renewal struct {
	awaited bitmap.Bitmap // channels
	pawn    graph.Channel
	pawnAt  uint64 // the frame of its update
	from    uint64 // its plan is a part of the renewal, whatever the driver says
	told    bool   // the client has been sent word of it
}

// AnswerLoad is for a client that says it has loaded a level, in the last of so many messages
// about levels. It is told when its view is complete, even if the level adds nothing to that.
func (c *Conn) AnswerLoad(heard uint64) {
	c.levels.heard = heard
	c.beginRenewal().from = c.sender.world.Frame()
	c.Wake()
}

func (c *Conn) beginRenewal() *renewal {
	if c.renewal == nil {
		c.renewal = new(renewal)
	}
	return c.renewal
}

// followRenewal takes a plan before its packets are written.
func (c *Conn) followRenewal(p *graph.Plan) {
	r := c.beginRenewal()
	if p.Renewing && !r.told {
		r.told = true
		c.Post(wire.View{Heard: c.levels.heard}.Message(), "the renewal of the view")
	}
	switch {
	case p.Renewing || r.from >= c.sender.frame:
		c.await(p)
	case c.complete && len(c.siteNews.owed) == 0 && c.hasRenewedView():
		c.renewal = nil
		c.Post(wire.View{Complete: true, Heard: c.levels.heard}.Message(), "the end of the view's renewal")
	}
}

func (c *Conn) await(p *graph.Plan) {
	r := c.renewal
	for _, l := range p.Leaves {
		r.awaited.Set(uint32(l.Channel))
	}
	for _, e := range p.Enters {
		r.awaited.Set(uint32(e.Channel))
	}
	for _, call := range p.Calls {
		if call.Enters {
			r.awaited.Set(uint32(call.Channel))
		}
	}
	for _, u := range p.Updates {
		if o := c.sender.actor(u.Actor); o != nil && o.ID() == c.pawn {
			r.pawn, r.pawnAt = u.Channel, c.sender.frame
		}
	}
}

// hasRenewedView lets go of the channels that are done with, up to the first that is not.
func (c *Conn) hasRenewedView() bool {
	r := c.renewal
	for number, ok := r.awaited.Min(); ok; number, ok = r.awaited.Min() {
		if c.isUnderWay(graph.Channel(number)) {
			return false
		}
		r.awaited.Remove(number)
	}
	if r.pawn == 0 || int(r.pawn) >= len(c.channels) {
		return true
	}
	ch := c.upToDate(r.pawn)
	return !ch.is(active) || !ch.is(opening) && ch.baseline >= r.pawnAt
}

// isUnderWay reports whether a channel's enter or leave has yet to arrive, and will.
func (c *Conn) isUnderWay(number graph.Channel) bool {
	if int(number) >= len(c.channels) {
		return false
	}
	ch := &c.channels[number]
	return ch.is(closing) || ch.is(active) && !ch.is(confirmed) && c.chaseOpen(number)
}

// AwaitedViews reports whether the client has yet to be told that its first view is complete, and a renewed one.
func (c *Conn) AwaitedViews() (first, renewal bool) { return !c.complete, c.renewal != nil }
