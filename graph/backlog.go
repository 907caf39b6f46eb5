package graph

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/prefetch"
)

// A debt is an update that is due, in a connection's backlog.
//
// Waiting favours all debts alike, so their order never changes. Each is ranked
// once, when it first does not fit, and merged into the rest: a frame costs in
// proportion to what is sent, and little more for what waits.
type debt struct {
	rank    int64 // see rankOf
	channel Channel
}

// fitUpdates adds the plan's updates to the backlog, and refills the plan from
// its front.
func (w *worker) fitUpdates(c *conn) {
	g, p := w.g, w.plan
	for _, u := range p.Updates {
		prefetch.Value(&c.channels[u.Channel])
	}
	for _, d := range c.backlog[:min(len(c.backlog), len(p.Updates))] { // about as many go as come
		prefetch.Value(&c.channels[d.channel])
	}
	debts := w.mergeDebts(c, w.rankUpdates(c))

	// An enter that overran leaves the updates their half all the same.
	spent, n := min(p.Spent, p.Budget/2), 0
	p.Updates = p.Updates[:0]
	for ; n < len(debts) && spent < p.Budget; n++ {
		d, ch := debts[n], &c.channels[debts[n].channel]
		c.unqueue(d.channel)
		p.Updates = append(p.Updates, Update{ch.actor, d.channel, uint32(min(g.frame-ch.since, math.MaxUint32))})
		cost := int(g.actors[ch.actor.Index].updateCost)
		spent, p.Spent = spent+cost, p.Spent+cost
	}
	if n > 0 {
		c.budget.crowdedOut = n < len(debts) && debts[n-1].rank == math.MinInt64
	}
	c.backlog = append(c.backlog[:0], debts[n:]...)
	w.stats.Waiting += len(c.backlog)
}

// rankUpdates returns the plan's updates as debts, in order.
func (w *worker) rankUpdates(c *conn) []debt {
	g, p := w.g, w.plan
	w.ranker.reset()
	w.spareDebts = w.spareDebts[:0]
	for _, u := range p.Updates {
		ch := &c.channels[u.Channel]
		if !ch.is(owed) {
			ch.since, ch.due, ch.flags = g.frame, g.frame, ch.flags|owed
		}
		priority := g.priority(c, u.Actor, Frame(u.Waited), ch.is(urgent), !c.budget.crowdedOut)
		w.ranker.add(priority)
		w.spareDebts = append(w.spareDebts, debt{g.rankOf(priority), u.Channel})
	}
	w.debts = arrange(w.debts, w.spareDebts, w.ranker.rank(len(p.Updates)))
	return w.debts
}

// rankOf turns a priority into the time at which it would have been zero, in
// small fractions of a frame. Unlike the priority, that does not change with waiting.
func (g *Graph) rankOf(priority float32) int64 {
	const perFrame, most = 1 << 8, 1 << 60
	if priority == foremost {
		return math.MinInt64
	}
	return int64(g.frame)*perFrame + int64(min(max(float64(priority)*g.perWait*perFrame, -most), most))
}

// mergeDebts returns the backlog, less what has been withdrawn from it, together
// with the new debts.
func (w *worker) mergeDebts(c *conn, fresh []debt) []debt {
	old, marks := c.backlog, c.marks
	if c.withdrawn {
		old, c.withdrawn = old[:0], false
		for _, d := range c.backlog {
			if c.isQueued(d.channel) {
				old = append(old, d)
			}
		}
	}
	for _, d := range fresh {
		m, bit := &marks[d.channel/64], uint64(1)<<(d.channel%64)
		m.slow, m.queued = m.slow|bit, m.queued|bit
	}
	w.spareDebts = slices.Grow(w.spareDebts[:0], len(old)+len(fresh))[:len(old)+len(fresh)]
	mergeRanked(w.spareDebts, old, fresh)
	return w.spareDebts
}

// mergeRanked takes no branch on which list is next, as that is a toss-up.
func mergeRanked(merged, old, fresh []debt) {
	i, j := 0, 0
	for i < len(old) && j < len(fresh) {
		next, other, fromOld := old[i], fresh[j], 1
		if other.rank < next.rank {
			next, fromOld = other, 0
		}
		merged[i+j] = next
		i, j = i+fromOld, j+1-fromOld
	}
	copy(merged[i+j:], old[i:])
	copy(merged[i+j:], fresh[j:])
}

func (t *channelTable) isQueued(number Channel) bool {
	return t.marks[number/64].queued>>(number%64)&1 != 0
}

func (t *channelTable) unqueue(number Channel) { t.marks[number/64].queued &^= 1 << (number % 64) }

// withdraw takes a channel's debt, if any, out of the backlog. It stays owed.
func (t *channelTable) withdraw(number Channel) {
	if t.isQueued(number) {
		t.unqueue(number)
		t.withdrawn = true
	}
}
