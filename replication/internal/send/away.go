package send

import (
	"errors"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A connection whose link has dropped is away. It still takes its plans, so it follows every leave
// and queues every reliable call. But it writes no packet, and its path's rate is next to nothing, so
// its enters and updates wait in the driver, once for each actor however often that changes.

// LetResume has a time-out leave the connection away, where it would have failed.
func (c *Conn) LetResume() { c.resumable = true }

// Link returns the connection's link, which is closed if it is away.
func (c *Conn) Link() netcore.Link { return c.link }

// Drop closes the link, and leaves the connection away.
func (c *Conn) Drop(why netcore.Reason) {
	c.link.Close(why)
	c.flow.Pause()
	c.Wake()
}

// Resume goes on over a new link.
func (c *Conn) Resume(link netcore.Link, now time.Duration) {
	c.link, c.timedOut = link, nil
	c.flow.Resume(now)
	c.Wake()
}

// TimedOut returns why a step has left the connection away, or nil if none has. The caller
// is then to call [Conn.Drop], which a worker may not.
func (c *Conn) TimedOut() *netcore.Reason { return c.timedOut }

// takeFlowError fails a connection, unless it has timed out and can resume.
func (w *worker) takeFlowError(c *Conn, err error) {
	var why netcore.Reason
	if !c.resumable || c.left || !errors.As(err, &why) || why.Code != netcore.TimedOut {
		c.Fail(err)
		return
	}
	c.flow.Pause()
	c.timedOut = &why
	w.failed = append(w.failed, c.handle)
}

// misses reports whether a call is lost on a connection, however large it is.
func (c *Conn) misses(call *store.Call) bool { return c.flow.Paused() && !call.Def.Reliable }

// missesCallsOn reports whether an actor has calls for a connection, all of which are lost.
func (c *Conn) missesCallsOn(o *store.Object) (missed bool) {
	for call := range o.CallsTo(store.Handle(c.handle)) {
		if !c.misses(call) {
			return false
		}
		missed = true
	}
	return missed
}

// holdBack stands in for writePackets while a connection is away.
func (w *worker) holdBack(c *Conn, p *graph.Plan) {
	for _, e := range p.Enters {
		p.Unsent = append(p.Unsent, e.Channel)
	}
	for _, u := range p.Updates {
		p.Unsent = append(p.Unsent, u.Channel)
	}
	clear(c.unreliable)
	c.unreliable = c.unreliable[:0]
	w.spent, p.SpentOnEnters = 0, 0
}
