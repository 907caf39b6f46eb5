package graph

import (
	"container/heap"
	"slices"
)

// An enterQueue is a connection's enters that have not fitted, by priority.
//
// As in a backlog, waiting does not change their order. But viewers move, so all are
// ranked again whenever the frames since have done about as much work as that takes.
// A short queue is then always fresh, and a long one costs no more than what it sends.
type enterQueue struct {
	heap   enterHeap // it may also have entries that are stale, or repeat others
	len    int       // how many channels are in it
	credit int       // how many entries may be ranked again
}

type queuedEnter struct {
	standing float64
	actor    uint32
	channel  Channel
}

type enterHeap []queuedEnter

func (h *enterHeap) Len() int      { return len(*h) }
func (h *enterHeap) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *enterHeap) Push(any)      {} // the caller appends, as an argument would be allocated

func (h *enterHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

func (h *enterHeap) Less(i, j int) bool {
	a, b := &(*h)[i], &(*h)[j]
	return a.standing < b.standing || a.standing == b.standing && a.channel < b.channel
}

// awaitsEnter reports whether an entry's actor is still in the queue.
func (t *channelTable) awaitsEnter(e queuedEnter) bool {
	ch := &t.channels[e.channel]
	return t.isQueued(e.channel) && !ch.is(entered) && ch.actor.Index == e.actor
}

// unqueueEnter returns a channel to those that wait unranked.
func (t *channelTable) unqueueEnter(number Channel) {
	t.unqueue(number)
	t.enters.len--
	t.await(number, t.frameOf(t.channels[number].since))
}

// queuedSince reports whether some enter in the queue has waited since a frame.
func (t *channelTable) queuedSince(frame Frame) bool {
	return slices.ContainsFunc(t.enters.heap, func(e queuedEnter) bool {
		return t.awaitsEnter(e) && t.frameOf(t.channels[e.channel].since) <= frame
	})
}

// fitEnters cuts the plan's enters to their budget, and to the room for channels.
func (w *worker) fitEnters(c *conn, room int) {
	g, p := w.g, w.plan
	if len(p.Updates)+c.backlog.len > 0 && p.Budget != Unlimited {
		p.EnterBudget = max(0, (p.Budget+1)/2-int(c.budget.enterDebt))
	}
	total := 0
	for _, e := range p.Enters {
		total += int(g.details[e.Actor.Index].enterCost)
	}
	if total > p.EnterBudget || len(p.Enters) > room || c.budget.refused || c.enters.len > 0 {
		w.queueEnters(c)
		w.takeEnters(c, room)
	}
	if w.hasDependents {
		w.orderEnters(c, p.Enters)
	}
	n := 0
	for ; n < min(len(p.Enters), room) && p.SpentOnEnters < p.EnterBudget; n++ {
		p.SpentOnEnters += int(g.details[p.Enters[n].Actor.Index].enterCost)
	}
	w.stats.Waiting += len(p.Enters) - n + c.enters.len
	p.Enters = p.Enters[:n]
	p.Spent += p.SpentOnEnters
}

// queueEnters moves the plan's enters to the queue.
func (w *worker) queueEnters(c *conn) {
	const creditPerFrame = 64
	g, p, q := w.g, w.plan, &c.enters
	for _, e := range p.Enters {
		c.markQueued(e.Channel)
	}
	q.len += len(p.Enters)
	q.credit += creditPerFrame + len(p.Enters) + len(c.viewers)
	if q.credit >= len(q.heap) {
		g.rankAllEnters(c)
	} else {
		for _, e := range p.Enters {
			g.pushEnter(c, e.Channel)
		}
		g.promote(c, c.pawn)
		for i := range c.viewers {
			g.promote(c, c.viewers[i].Target)
		}
	}
	p.Enters = p.Enters[:0]
}

// rankAllEnters makes the heap anew. It goes by number, which reads memory in order.
func (g *Graph) rankAllEnters(c *conn) {
	q := &c.enters
	q.heap, q.credit = slices.Grow(q.heap[:0], q.len), 0
	for i, marks := range c.marks {
		for bit := range slotsOf(marks.queued & marks.slow) { // all that wait to enter are slow
			if number := Channel(64*i + int(bit)); !c.channels[number].is(entered) {
				q.heap = append(q.heap, g.rankEnter(c, number))
			}
		}
	}
	heap.Init(&q.heap)
}

// promote ranks a queued actor again, as it may have become the pawn or a target since.
func (g *Graph) promote(c *conn, a Actor) {
	if number := c.channelOf(a); c.awaitsEnter(queuedEnter{actor: a.Index, channel: number}) {
		g.pushEnter(c, number)
	}
}

func (g *Graph) pushEnter(c *conn, number Channel) {
	c.enters.heap = append(c.enters.heap, g.rankEnter(c, number))
	heap.Push(&c.enters.heap, nil)
}

func (g *Graph) rankEnter(c *conn, number Channel) queuedEnter {
	ch := &c.channels[number]
	priority := g.priority(c, ch.actor, g.frame-c.frameOf(ch.since), ch.is(urgent), true)
	return queuedEnter{g.standingOf(priority), ch.actor.Index, number}
}

// takeEnters fills the plan from the front of the queue. It adds the parents that
// those need, so some may yet be cut.
func (w *worker) takeEnters(c *conn, room int) {
	const creditPerEnter, mostKept = 2, 256
	g, p, q := w.g, w.plan, &c.enters
	for left := p.EnterBudget; q.len > 0; {
		e := q.heap[0]
		if (left <= 0 || len(p.Enters) >= room) && e.standing != topPriority {
			break
		}
		heap.Pop(&q.heap)
		if c.awaitsEnter(e) {
			w.planEnter(c, e.channel)
			left -= int(g.details[e.actor].enterCost)
		}
	}
	for i := 0; i < len(p.Enters) && w.hasDependents; i++ {
		if parent, ready := g.parentFor(c, p.Enters[i].Actor.Index); !ready && c.isQueued(parent) {
			w.planEnter(c, parent)
		}
	}
	q.credit += creditPerEnter * len(p.Enters)
	if q.len == 0 && cap(q.heap) > mostKept {
		*q = enterQueue{}
	}
}

// planEnter moves an enter from the queue to the plan.
func (w *worker) planEnter(c *conn, number Channel) {
	c.unqueueEnter(number)
	w.addEnter(c, number)
}

func (w *worker) addEnter(c *conn, number Channel) {
	a := c.channels[number].actor
	w.plan.Enters = append(w.plan.Enters, Enter{Actor: a, Channel: number})
	w.hasDependents = w.hasDependents || w.g.actors[a.Index].is(hasParents|riding)
}
