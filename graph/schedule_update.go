package graph

import (
	"math"
	"math/bits"
	"slices"

	"github.com/repgraph/repgraph/internal/cull"
	"github.com/repgraph/repgraph/internal/fastpath"
)

// An offer is one watch's proposal to send an actor's changes on a channel. Where
// several watches hold an actor, the earliest wins.
type offer struct {
	channel Channel
	rate    rate
}

// takeChanges puts a watch's changes in the plan if nothing stands in their
// way, and otherwise offers them to their channels.
func (w *worker) takeChanges(c *conn, wt *watch) {
	b, numbers := wt.block, wt.channels
	offered, ready := wt.due&b.special, wt.due&^b.special
	if wt.paced || w.g.disabled.Has(fastpath.DirectUpdates) {
		offered, ready = wt.due, 0
	}
	if c.backlog.len > 0 {
		ready &^= queuedSlots(c.marks, numbers, ready)
	}
	if w.anySlow {
		slow := slowSlots(c.marks, numbers, ready)
		offered, ready = offered|slow, ready&^slow
	}
	n, taken := len(w.plan.Updates), bits.OnesCount64(ready)
	w.plan.Updates = slices.Grow(w.plan.Updates, taken)[:n+taken]
	fillUpdates(w.plan.Updates[n:], &b.actors, numbers, ready)
	w.costBound += taken * int(b.maxCost)
	if offered != 0 {
		w.offerChanges(c, wt, offered)
	}
}

func (w *worker) offerChanges(c *conn, wt *watch, slots uint64) {
	b := wt.block
	for slot := range slotsOf(slots &^ b.special) {
		if ch := &c.channels[wt.channels[slot]]; ch.is(owed) && ch.due <= w.g.frame {
			slots &^= 1 << slot // it is going as soon as it fits, with this change too
		}
	}
	if wt.paced {
		w.g.paceSlots(c, wt, slots, &w.paces)
	}
	for slot := range slotsOf(slots) {
		var pace int32
		if wt.paced {
			pace = w.paces[slot]
		}
		w.consider(c, offer{wt.channels[slot], w.g.rateOf(c, wt, b.actors[slot].Index, pace)})
	}
}

// These three loops run for every update. They are kept apart, and small, so
// that each runs in registers and none has a branch that depends on its data.

//go:noinline
func queuedSlots(marks []channelMarks, numbers *channelColumn, slots uint64) (queued uint64) {
	for ; slots != 0; slots &= slots - 1 {
		number := numbers[lowestSlot(slots)]
		queued |= slots & -slots & -(marks[number/64].queued >> (number % 64) & 1)
	}
	return queued
}

//go:noinline
func slowSlots(marks []channelMarks, numbers *channelColumn, slots uint64) (slow uint64) {
	for ; slots != 0; slots &= slots - 1 {
		number := numbers[lowestSlot(slots)]
		slow |= slots & -slots & -(marks[number/64].slow >> (number % 64) & 1)
	}
	return slow
}

//go:noinline
func fillUpdates(updates []Update, actors *[cull.Lanes]Actor, numbers *channelColumn, slots uint64) {
	for i := range updates {
		slot := lowestSlot(slots)
		updates[i] = Update{Actor: actors[slot], Channel: numbers[slot]}
		slots &= slots - 1
	}
}

// consider makes a channel owed what its actor published this frame, if that is
// new to it, and brings its due frame forward to suit the offer.
func (w *worker) consider(c *conn, o offer) {
	g, ch := w.g, &c.channels[o.channel]
	index := ch.actor.Index
	if !ch.is(relevant) {
		return
	}
	var p publication
	if g.actors[index].publishedAt == g.frame {
		p = g.publicationOf(index)
	}
	if p.cause&(byCall|byOpeningCall) != 0 {
		w.noteCall(c, o.channel, p.cause&byOpeningCall != 0)
	}
	if p.cause&byForce != 0 {
		w.force(c, o.channel)
		return
	}
	since := max(p.since, ch.sentAt+1)
	switch {
	case !ch.is(entered):
		return
	case ch.is(owed):
		since = ch.since
		if p.changedAt > ch.sentAt {
			since = min(since, max(p.since, ch.sentAt+1))
		}
	case p.changedAt <= ch.sentAt:
		return
	}
	due := g.frame
	switch {
	case g.actors[index].is(perConnPeriod) && g.asleepOn(index, c.handle) && p.cause&byFlush == 0:
		due = never
	case o.rate.limited && p.cause&(byTurn|byFlush) == 0:
		due = never
	case o.rate.period > 1:
		due = max(due, ch.nextTurn(since, int(o.rate.period)))
	}
	c.owe(o.channel, since, due)
}

// nextTurn returns the first frame in which a period lets a change be sent.
func (ch *channel) nextTurn(changedAt Frame, period int) Frame {
	if ch.is(updated) {
		return ch.sentAt + Frame(period)
	}
	// A channel's first update sets its rhythm, so those are spread out.
	return nextFrame(changedAt, period, int(ch.actor.Index%MaxPeriod))
}

// force has a channel send its actor's state now, ahead of others.
func (w *worker) force(c *conn, number Channel) {
	ch := &c.channels[number]
	c.withdraw(number, w.g.frame) // to be ranked again
	ch.set(urgent, true)
	if ch.is(entered) && ch.sentAt < w.g.frame {
		c.owe(number, max(w.g.unpublishedSince(ch.actor.Index), ch.sentAt+1), w.g.frame)
	}
}

// owe notes that a channel lacks the changes made from frame since on.
func (t *channelTable) owe(number Channel, since, due Frame) {
	ch := &t.channels[number]
	if ch.is(owed) {
		since, due = min(since, ch.since), min(due, ch.due)
	}
	ch.since, ch.due = since, due
	if !ch.is(inOwed) {
		t.owed = append(t.owed, number)
	}
	ch.flags |= owed | inOwed
	t.slowDown(number)
}

// takeOwed adds to the plan the owed updates that are due and the enters.
func (w *worker) takeOwed(c *conn) {
	g, p := w.g, w.plan
	owing := c.owed[:0]
	for _, number := range c.owed {
		ch := &c.channels[number]
		if ch.flags&(owed|relevant) != owed|relevant || c.isQueued(number) {
			ch.set(inOwed, false)
			continue
		}
		owing = append(owing, number)
		if ch.due <= g.frame {
			p.Updates = append(p.Updates, Update{ch.actor, number, uint32(min(g.frame-ch.since, math.MaxUint32))})
			w.costBound += int(g.actors[ch.actor.Index].updateCost)
		}
	}
	c.owed = owing
	if c.stage != admitted {
		return
	}

	waiting := c.waiting[:0]
	for _, number := range c.waiting {
		ch := &c.channels[number]
		if ch.flags&(entered|relevant) != relevant {
			ch.set(inWaiting, false)
			continue
		}
		waiting = append(waiting, number)
		p.Enters = append(p.Enters, Enter{Actor: ch.actor, Channel: number})
		w.hasDependents = w.hasDependents || g.actors[ch.actor.Index].is(hasParents)
	}
	c.waiting = waiting
}
