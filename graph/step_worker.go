package graph

// batchSize is how many connections a worker has in hand at once.
//
// A connection's frame is a chain of reads, each of which finds out where the
// next is, and in a large world nearly all of them miss the cache. So a worker
// takes a batch through the frame one stage at a time. Each stage ends by
// prefetching what the next will read (see warm.go), which then arrives while
// the rest of the batch has its turn.
const batchSize = 8

// A job is one connection's frame, between stages.
type job struct {
	conn *conn
	surveyed
	crossings []crossing
	woken     []int32 // the watches in which something may have happened
	plan      Plan
	fresh     int  // how many of the plan's first updates came straight from their blocks
	contended bool // updates were due, whether or not they fitted
}

// surveyed is what following the viewers and gathering has found.
type surveyed struct {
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

	released, unsettled, parents []Channel
	offers                       []offer
	glimpses                     []glimpse
	costBound                    int // no less than the cost of the plan's updates
	hasDependents, anySlow       bool
	warmed                       [256]*block // lately prefetched, by ID

	ranker                ranker
	paces                 paces
	spareEnters, deferred []Enter
	oldWatches            []watch
	spareColumns          []*channelColumn
	columnSlab            slab[channelColumn]

	keepings  []keeping
	stats     Stats
	sendPanic any

	_ [64]byte // keeps two workers off one cache line
}

// serve runs the frames of the first n connections. The rest are likely to be next.
func (w *worker) serve(conns []*conn, n int, send func(*Plan)) {
	for n > 0 {
		jobs := w.jobs[:min(n, batchSize)]
		for i := range jobs {
			jobs[i].conn = conns[i]
			w.g.warmViews(conns[i])
		}
		conns, n = conns[len(jobs):], n-len(jobs)
		for i := range jobs {
			w.look(&jobs[i])
		}
		for i := range jobs {
			jobs[i].cross()
			w.warmBlocks(&jobs[i])
		}
		for i := range jobs {
			w.cullWoken(&jobs[i])
		}
		for i := range jobs {
			w.makePlan(&jobs[i])
			jobs[i].plan.next = nil
			if i > 0 {
				jobs[i-1].plan.next = &jobs[i].plan
			}
		}
		warmConns(conns)
		for len(jobs) > 0 {
			jobs = w.deliver(jobs, send)
		}
	}
}

// look follows the viewers, gathers, and finds the watches that need attention.
func (w *worker) look(j *job) {
	g, c := w.g, j.conn
	j.crossings, j.woken = j.crossings[:0], j.woken[:0]
	switch {
	case c.stage == idle:
		g.look(c) // a target may not live to see it admitted
		return
	case g.filters == 0:
		w.survey(c, &j.surveyed)
	default:
		j.moved, j.anchored, j.dropped = c.surveyed.moved, c.surveyed.anchored, append(j.dropped[:0], c.surveyed.dropped...)
	}
	if j.moved {
		g.cullShell(j)
	}
	j.wake(&g.news.touched)
	j.warmWatches()
}

func (w *worker) survey(c *conn, s *surveyed) {
	g := w.g
	s.moved, s.dropped = g.look(c), s.dropped[:0]
	s.anchored = !c.anchor.set || s.moved && c.anchor.drift(c) > c.anchor.margin
	if s.anchored {
		c.anchor.drop(g, c)
	}
	if all := s.anchored || c.epoch != g.epoch; all || c.volatile {
		if w.gather(c, all) && !s.anchored {
			// The shell must be made anew, around a new anchor, which steady nodes
			// have not allowed for.
			c.anchor.drop(g, c)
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
	p.Conn, p.Frame, p.Complete = c.handle, g.frame, c.budget.complete
	p.Leaves, p.Enters, p.Updates, p.Calls, p.Unsent = p.Leaves[:0], p.Enters[:0], p.Updates[:0], p.Calls[:0], p.Unsent[:0]
	p.Budget, p.Spent, p.SpentOnEnters, p.PathRate = c.budget.refill(&g.config), 0, 0, 0
	if c.stage == idle {
		c.notices, p.EnterBudget, j.fresh, j.contended = c.notices[:0], p.Budget, 0, false
		return
	}
	w.updateRelevancy(j)
	j.fresh = w.collect(j)
	j.contended = len(p.Updates) > 0 || c.backlog.len > 0
	if !w.fit(c) {
		j.fresh = 0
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
		c.reserve(j.inRange())
	}
	for _, i := range j.woken {
		w.visit(c, &c.watches[i])
	}
	if len(c.dependents) > 0 {
		w.visitDependents(c)
	}
	if len(c.notices) > 0 || c.recheck {
		w.readAlerts(c)
	}
	if len(c.lingering) > 0 {
		w.closeLingering(c)
	}
	if len(w.released)+len(w.unsettled) > 0 {
		w.settle(c)
	}
	c.recheck = false
}

// collect fills the plan with all that is due, and returns how many of its
// updates came straight from their blocks.
func (w *worker) collect(j *job) (fresh int) {
	c := j.conn
	w.costBound, w.hasDependents = 0, false
	if len(c.notices) > 0 {
		w.readNotices(c)
	}
	for _, o := range w.offers {
		w.consider(c, o)
	}
	w.offers, w.anySlow = w.offers[:0], len(j.woken)+len(c.dependents) > 0 && c.anySlow()
	for _, i := range j.woken {
		if wt := &c.watches[i]; wt.due != 0 {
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
	fresh = len(w.plan.Updates)
	if len(c.owed)+len(c.waiting) > 0 {
		w.takeOwed(c)
	}
	return fresh
}
