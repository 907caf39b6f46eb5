package graph

import (
	"sync"
	"sync/atomic"
)

// A crew shares a frame's connections among workers. Its goroutines live only
// for the step, so a graph needs no closing.
type crew struct {
	workers []*worker
	conns   []*conn
	send    func(*Plan)
	batch   int64
	next    atomic.Int64
	done    sync.WaitGroup
}

// A worker plans one connection at a time. Its slices are scratch.
type worker struct {
	g    *Graph
	run  func() // kept, so that starting it allocates nothing
	plan Plan
	view View

	released, unsettled, parents []Channel
	offers                       []offer
	glimpses                     []glimpse
	dueWatches                   []int32
	costBound                    int // no less than the cost of the plan's updates
	hasDependents                bool

	ranker                ranker
	spareUpdates          []Update
	spareEnters, deferred []Enter
	oldWatches            []watch
	spareColumns          []*channelColumn
	columnSlab            slab[channelColumn]

	keepings []keeping
	stats    Stats

	_ [64]byte // keeps two workers off one cache line
}

func (cr *crew) hire(g *Graph, n int) {
	cr.workers = make([]*worker, n)
	for i := range cr.workers {
		w := &worker{g: g}
		w.plan.Worker = i
		w.run = func() {
			defer cr.done.Done()
			cr.work(w)
		}
		cr.workers[i] = w
	}
}

func (cr *crew) serve(conns []*conn, send func(*Plan)) {
	const maxBatch = 64 // enough for neighbours to share a cache, and for the last batch to be short
	cr.conns, cr.send = conns, send
	cr.batch = int64(min(len(conns)/(4*len(cr.workers))+1, maxBatch))
	cr.next.Store(0)
	for _, w := range cr.workers {
		w.stats = Stats{}
	}
	for _, w := range cr.workers[1:max(1, min(len(cr.workers), len(conns)))] {
		cr.done.Add(1)
		go w.run()
	}
	cr.work(cr.workers[0])
	cr.done.Wait()
	cr.conns, cr.send = nil, nil
}

func (cr *crew) work(w *worker) {
	for total := int64(len(cr.conns)); ; {
		end := cr.next.Add(cr.batch)
		if end-cr.batch >= total {
			return
		}
		for _, c := range cr.conns[end-cr.batch : min(end, total)] {
			if w.serve(c, cr.send); w.g.probe != nil {
				w.g.probe.Planned(&w.plan)
			}
		}
	}
}

// serve runs one connection's frame.
func (w *worker) serve(c *conn, send func(*Plan)) {
	g, p := w.g, &w.plan
	p.Conn, p.Frame, p.Complete = c.handle, g.frame, c.budget.complete
	p.Leaves, p.Enters, p.Updates, p.Calls, p.Unsent = p.Leaves[:0], p.Enters[:0], p.Updates[:0], p.Calls[:0], p.Unsent[:0]
	p.Budget, p.Spent, p.SpentOnEnters, p.PathRate = c.budget.refill(&g.config), 0, 0, 0
	if !c.admitted {
		g.look(c) // a target may not live to see it admitted
		c.notices, p.EnterBudget = c.notices[:0], p.Budget
		send(p)
		c.budget.spend(p, false)
		return
	}

	w.updateRelevancy(c)
	fresh := w.collect(c)
	contended := len(p.Updates) > 0
	if !w.fit(c) {
		fresh = 0
	}
	send(p)
	w.record(c, fresh)
	c.budget.spend(p, contended)

	if !c.budget.complete {
		if c.budget.startedAt == 0 {
			c.budget.startedAt = g.frame
		}
		c.budget.complete = w.firstViewSent(c)
	}
	w.stats.Channels += c.open
}

// survey follows the viewers and gathers. It reports whether they moved, and
// whether every watch must be culled afresh.
func (w *worker) survey(c *conn) (moved, anchored bool) {
	g := w.g
	moved = g.look(c)
	if anchored = !c.anchor.set || moved && c.anchor.drift(c) > c.anchor.margin; anchored {
		c.anchor.drop(g, c)
	}
	if all := anchored || c.epoch != g.epoch; (all || c.volatile) && w.gather(c, all) && !anchored {
		// The shell must be made anew, around a new anchor, which steady nodes
		// have not allowed for.
		c.anchor.drop(g, c)
		w.gather(c, true)
		anchored = true
	}
	if anchored {
		c.anchor.shell = c.anchor.shell[:0]
	}
	return moved, anchored
}

// updateRelevancy works out which actors a connection holds in this frame.
func (w *worker) updateRelevancy(c *conn) {
	var moved, anchored bool
	if w.g.filters == 0 {
		moved, anchored = w.survey(c)
	} else {
		moved, anchored = c.surveyed.moved, c.surveyed.anchored
		w.released = append(w.released, c.surveyed.released...)
	}
	if moved {
		w.g.cullShell(c)
	}
	w.scan(c, moved, anchored)
	if len(c.dependents) > 0 {
		w.visitDependents(c)
	}
	if len(c.notices) > 0 || c.recheck {
		w.readAlerts(c)
	}
	if len(c.lingering) > 0 {
		w.closeLingering(c)
	}
	w.settle(c)
	c.recheck = false
}

// collect fills the plan with all that is due, and returns how many of its
// updates came straight from their blocks.
func (w *worker) collect(c *conn) (fresh int) {
	w.costBound = 0
	if len(c.notices) > 0 {
		w.readNotices(c)
	}
	for _, o := range w.offers {
		w.consider(c, o)
	}
	for _, i := range w.dueWatches {
		w.takeChanges(c, &c.watches[i])
	}
	for i := range c.dependents {
		if wt := &c.dependents[i]; wt.due != 0 {
			w.takeChanges(c, wt)
		}
	}
	w.offers, w.dueWatches = w.offers[:0], w.dueWatches[:0]
	for _, call := range w.plan.Calls {
		c.channels[call.Channel].set(called, false)
	}
	fresh = len(w.plan.Updates)
	w.takeOwed(c)
	return fresh
}
