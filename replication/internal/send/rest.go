package send

import (
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
)

// A connection rests when all that it was sent has arrived. It then needs no frame until
// its next keep-alive, unless the driver has news for it or something wakes it.

// resting says which connections need no frame. It is kept apart from them, so that
// asking reads none of their memory.
type resting struct {
	until      []time.Duration // by the driver's index; zero for one that is awake
	suspended  bool            // in this step, all must look at the world's sites
	sitesEpoch uint32
}

// Rests reports whether a connection can do without an empty plan in this step.
func (s *Sender) Rests(on graph.Conn) bool {
	r := &s.resting
	return int(on.Index) < len(r.until) && s.now < r.until[on.Index] && !r.suspended
}

// restsThrough reports whether a connection can do without a plan that it was given
// anyway. So its packets do not depend on which empty plans the driver leaves out.
func (w *worker) restsThrough(c *Conn, p *graph.Plan) bool {
	s := w.sender
	if len(p.Updates)+len(p.Enters)+len(p.Leaves)+len(p.Calls) > 0 || p.Renewing || !s.Rests(p.Conn) {
		return false
	}
	if s.world.Sites().ConcernClients() {
		w.tellSites(c, p) // its viewers may have moved, and any news wakes it
	}
	p.PathRate = c.flow.Rate()
	return s.Rests(p.Conn)
}

func (s *Sender) reviewResting() {
	r, sites := &s.resting, s.world.Sites()
	epoch := sites.Tombstones().Epoch()
	r.suspended = len(sites.News()) > 0 || epoch != r.sitesEpoch || s.disabled.Has(fastpath.Resting)
	r.sitesEpoch = epoch
}

// Wake gives the connection its next frame, even if the driver has nothing for it.
func (c *Conn) Wake() {
	if c.joined && !c.left {
		c.restUntil(0)
	}
}

// restIfDone ends a connection's frame.
func (c *Conn) restIfDone() {
	if c.history.hasRecords() || c.hasWorkLeft() {
		c.restUntil(0)
	} else {
		c.restUntil(c.flow.QuietUntil())
	}
}

// restUntil writes only a change, since other workers' connections share the cache line.
func (c *Conn) restUntil(t time.Duration) {
	if until := &c.sender.resting.until[c.handle.Index]; *until != t {
		*until = t
	}
}

// hasRecords reports whether a packet in flight has any that its loss would send again.
func (h *history) hasRecords() bool { return !h.records.empty() }

func (c *Conn) hasWorkLeft() bool {
	return c.failure != nil || !c.complete || c.renewal != nil || c.owesSites || c.snapshots.count > 0 ||
		len(c.closes)+len(c.held)+len(c.unreliable)+len(c.lanes.all)+len(c.snapshots.waiting) > 0
}
