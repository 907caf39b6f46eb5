package graph

import "github.com/repgraph/repgraph/internal/fastpath"

// A job is one connection's frame, between stages.
type job struct {
	conn *conn
	viewUpdate
	crossings []crossing
	active    []int32 // the watches in which something may have happened
	plan      Plan
	direct    int  // how many of the plan's first updates came straight from their blocks
	contended bool // updates were due, whether or not they fitted
}

// A viewUpdate is what following the viewers and gathering has found.
type viewUpdate struct {
	moved    bool
	anchored bool      // every watch must be culled afresh
	dropped  []Channel // the holds of watches that are gone
}

// A worker plans connections. Its slices are scratch.
type worker struct {
	g    *Graph
	jobs [batchSize]job
	plan *Plan // that of the job in hand
	view View

	released, toReview, parents []Channel
	offers                      []offer
	tearOffMatches              []tearOffMatch
	costBound                   int  // no less than the cost of the plan's updates
	foreseen                    int  // the cost of the plan that is being delivered
	costUnknown                 bool // the bound leaves some out
	hasDependents, anySlow      bool
	prefetched                  [256]*block // lately prefetched, by ID

	paces        paceScratch
	ranks        []int64
	sparePending []*pacedChanges
	deferred     []Enter
	oldWatches   watchTable
	spareColumns []*channelColumn
	columnSlab   slab[channelColumn]

	subscriptions []subscription
	sightings     []Sighting
	withheld      []uint32 // the indexes of actors
	stats         Stats
	sendPanic     any

	_ [64]byte // keeps two workers off one cache line
}

// batchSize is how many connections a worker has in hand at once.
//
// A connection's frame is a chain of reads, each of which finds out where the next is,
// and in a large world nearly all of them miss the cache. So a worker takes a batch
// through the frame one stage at a time. Each stage ends by prefetching what the next
// will read (see step_prefetch.go), which arrives while the rest have their turn.
const batchSize = 8

// serve runs the frames of the first n connections. The rest are likely to be next.
func (w *worker) serve(conns []*conn, n int, send func(*Plan)) {
	size, jobs := batchSize, w.jobs[:0]
	if w.g.disabled.Has(fastpath.BatchedPlans) {
		size = 1
	}
	for i, c := range conns[:n] {
		w.g.prefetchAhead(conns[i:])
		j := &w.jobs[len(jobs)]
		j.conn = c
		w.findWork(j)
		if w.g.canRest(j) {
			w.rest(c)
			continue
		}
		j.prefetchWatches()
		jobs = w.jobs[:len(jobs)+1]
		if len(jobs) == size {
			w.serveBatch(jobs, send)
			jobs = jobs[:0]
		}
	}
	w.serveBatch(jobs, send)
	w.jobs[len(jobs)].conn = nil // it may have been one that rested
}

// serveBatch takes jobs from findWork to the end of their frames.
func (w *worker) serveBatch(jobs []job, send func(*Plan)) {
	for i := range jobs {
		jobs[i].applyCrossings()
		w.prefetchBlocks(&jobs[i])
	}
	for i := range jobs {
		w.cullActive(&jobs[i])
		w.g.prefetchChannels(&jobs[i])
	}
	for i := range jobs {
		w.makePlan(&jobs[i])
		jobs[i].plan.next = nil
		if i > 0 {
			jobs[i-1].plan.next = &jobs[i].plan
		}
	}
	for len(jobs) > 0 {
		jobs = w.deliver(jobs, send)
	}
}

// findWork follows the viewers, gathers, and finds the watches that need attention.
func (w *worker) findWork(j *job) {
	g, c := w.g, j.conn
	j.crossings, j.active = j.crossings[:0], j.active[:0]
	switch {
	case c.stage == idle:
		g.followViewers(c) // a target may not live to see it admitted
		return
	case g.filters == 0:
		w.updateView(c, &j.viewUpdate)
	default:
		j.moved, j.anchored, j.dropped = c.viewUpdate.moved, c.viewUpdate.anchored, append(j.dropped[:0], c.viewUpdate.dropped...)
	}
	if j.moved {
		g.cullShell(j)
	}
	all := c.recheck || j.anchored || g.disabled.Has(fastpath.SkipIdleBlocks)
	j.findActive(&g.changes.touched, all)
}

// updateView follows the viewers, and gathers if the connection's lists may differ.
func (w *worker) updateView(c *conn, s *viewUpdate) {
	g := w.g
	s.moved, s.dropped = g.followViewers(c), s.dropped[:0]
	s.anchored = !c.anchor.set || s.moved && c.anchor.drift(c) > c.anchor.margin
	if s.anchored {
		if c.suspendedAt != 0 {
			w.resume(c)
		}
		c.anchor.place(g, c)
	}
	if all := s.anchored || c.epoch != g.epoch; all || c.unsteady {
		if w.gather(c, all) && !s.anchored {
			// The shell must be made anew, around a new anchor, which steady nodes
			// have not allowed for.
			c.anchor.place(g, c)
			w.gather(c, true)
			s.anchored = true
		}
		s.dropped, w.released = append(s.dropped, w.released...), w.released[:0]
	}
	if s.anchored {
		c.anchor.shell.reset()
	}
}

// makePlan turns a connection's masks into its plan.
func (w *worker) makePlan(j *job) {
	g, c, p := w.g, j.conn, &j.plan
	w.plan = p
	p.Conn, p.Viewpoints, p.Frame, p.Complete = c.handle, c.viewpoints, g.frame, c.budget.complete
	p.Renewing = c.budget.renewing
	p.Leaves, p.Enters, p.Updates, p.Calls, p.Unsent = p.Leaves[:0], p.Enters[:0], p.Updates[:0], p.Calls[:0], p.Unsent[:0]
	p.Budget, p.Spent, p.SpentOnEnters, p.PathRate = c.budget.refill(&g.config), 0, 0, 0
	if c.stage == idle {
		p.EnterBudget, j.direct, j.contended = p.Budget, 0, false
		if c.suspendedAt == 0 {
			c.notices = c.notices[:0]
		}
		return
	}
	w.updateRelevancy(j)
	j.direct = w.collect(j)
	j.contended = len(p.Updates) > 0 || c.backlog.len > 0
	if !w.fit(c) {
		j.direct = 0
	}
	if g.revisions.narrows {
		w.withhold(j)
	}
}

// updateRelevancy works out which actors a connection holds in this frame.
func (w *worker) updateRelevancy(j *job) {
	c := j.conn
	if len(c.confirmed) > 0 {
		for _, number := range c.confirmed {
			c.confirmLeave(number)
		}
		c.confirmed = c.confirmed[:0]
	}
	if len(j.dropped) > 0 {
		w.released = append(w.released, j.dropped...)
	}
	if len(c.channels) == 1 {
		w.beginFirstView(c, j.inRange())
	}
	for _, i := range j.active {
		w.visit(c, &c.watches[i])
	}
	if len(c.dependents) > 0 {
		w.visitDependents(c)
	}
	if len(c.notices) > 0 || c.recheck {
		w.readAlerts(c)
	}
	if len(c.closing) > 0 {
		w.reviewClosing(c)
	}
	if len(w.released)+len(w.toReview) > 0 {
		w.applyHolds(c)
	}
	c.recheck = false
}

// collect fills the plan with all that is due, and returns how many of its
// updates came straight from their blocks.
func (w *worker) collect(j *job) (direct int) {
	c := j.conn
	w.costBound, w.costUnknown, w.hasDependents = 0, false, false
	if len(c.notices) > 0 {
		w.readNotices(c)
	}
	if len(w.g.changes.tornOff) > 0 && c.OrdersTearOffs {
		w.orderTearOffs(c)
	}
	for _, o := range w.offers {
		w.consider(c, o)
	}
	w.offers, w.anySlow = w.offers[:0], len(j.active)+len(c.dependents) > 0 && c.anySlow()
	for _, i := range j.active {
		switch wt := &c.watches[i]; {
		case wt.paced:
			if w.takePaced(c, wt) {
				c.keys[i] |= keyCrossed
			}
		case wt.due != 0:
			w.takeChanges(c, wt)
		}
	}
	for i := range c.dependents {
		if wt := &c.dependents[i]; wt.due != 0 {
			w.takeChanges(c, wt)
		}
	}
	for _, call := range w.plan.Calls {
		c.channels[call.Channel].set(called, false)
	}
	direct = len(w.plan.Updates)
	if len(c.owed)+len(c.waiting) > 0 {
		w.takeOwed(c)
	}
	return direct
}
