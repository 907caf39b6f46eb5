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
	b := wt.block
	if offered := wt.due & b.special; offered != 0 {
		w.offerChanges(c, wt, pace{slots: offered})
	}
	w.takeSlots(c, wt, wt.due&^b.special, Frame(b.maxWait))
}

// takeSlots puts slots whose changes are due in the plan. Only the slow ones go
// through their channels.
func (w *worker) takeSlots(c *conn, wt *watch, slots uint64, waited Frame) {
	b, numbers := wt.block, wt.channels
	if slots != 0 && c.backlog.len+c.enters.len > 0 {
		slots &^= queuedSlots(c.marks, numbers, slots)
	}
	if slots == 0 {
		return
	}
	if w.g.disabled.Has(fastpath.DirectUpdates) {
		w.oweSlots(c, wt, slots, waited)
		return
	}
	if w.anySlow {
		if slow := slowSlots(c.marks, numbers, slots); slow != 0 {
			w.oweSlots(c, wt, slow, waited)
			slots &^= slow
		}
	}
	n, taken := len(w.plan.Updates), bits.OnesCount64(slots)
	w.plan.Updates = slices.Grow(w.plan.Updates, taken)[:n+taken]
	fillUpdates(w.plan.Updates[n:], &b.actors, numbers, slots, uint32(waited))
	w.costBound += taken * int(b.maxCost)
}

// oweSlots is takeSlots by way of the channels.
func (w *worker) oweSlots(c *conn, wt *watch, slots uint64, waited Frame) {
	frame := w.g.frame
	for slot := range slotsOf(slots) {
		number := wt.channels[slot]
		if ch := &c.channels[number]; w.g.mayLackChanges(c, ch) {
			c.owe(number, max(frame-waited, c.frameOf(ch.sentAt)+1), frame)
		}
	}
}

// mayLackChanges reports false if a channel has yet to enter, or is known to have
// been sent all that its actor has published.
func (g *Graph) mayLackChanges(c *conn, ch *channel) bool {
	return ch.is(entered) && c.frameOf(ch.sentAt) < g.actors[ch.actor.Index].publishedAt
}

func (w *worker) offerChanges(c *conn, wt *watch, changed pace) {
	for slot := range slotsOf(changed.slots) {
		w.consider(c, offer{wt.channels[slot], w.g.rateAtPace(c, wt, slot, changed.period)})
	}
}

// These three loops run for every update. They are kept apart, and small, so
// that each runs in registers and none has a branch that depends on its data.

//go:noinline
func queuedSlots(marks []channelMarks, numbers *channelColumn, slots uint64) (queued uint64) {
	if used := bits.Len64(slots); 2*bits.OnesCount64(slots) > used { // it is quicker to ask of all
		for _, number := range slices.Backward(numbers[:used]) {
			var word, bit uint64
			if i := int(number / 64); i < len(marks) { // a slot that is not held may have any number
				word = marks[i].queued
			}
			if word&(1<<(number%64)) != 0 {
				bit = 1
			}
			queued = 2*queued + bit
		}
		return queued & slots
	}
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
func fillUpdates(updates []Update, actors *[cull.Lanes]Actor, numbers *channelColumn, slots uint64, waited uint32) {
	for i := range updates {
		slot := lowestSlot(slots)
		updates[i] = Update{actors[slot], numbers[slot], waited}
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
	since := max(p.since, c.frameOf(ch.sentAt)+1)
	switch {
	case !ch.is(entered):
		return
	case ch.is(owed):
		since = c.frameOf(ch.since)
		if p.changedAt > c.frameOf(ch.sentAt) {
			since = min(since, max(p.since, c.frameOf(ch.sentAt)+1))
		}
	case p.changedAt <= c.frameOf(ch.sentAt):
		return
	}
	due := g.frame
	switch {
	case g.actors[index].is(perConnPeriod) && g.asleepOn(index, c.handle) && p.cause&byFlush == 0:
		due = never
	case o.rate.limited && p.cause&(byTurn|byFlush) == 0:
		due = never
	case o.rate.period > 1:
		due = max(due, g.nextTurn(c, ch, since, int(o.rate.period)))
	}
	c.owe(o.channel, since, due)
}

// nextTurn returns the first frame in which a period lets a change be sent. Where
// publishing delays changes too, they could miss fixed turns, so the channel keeps
// its own rhythm.
func (g *Graph) nextTurn(c *conn, ch *channel, changedAt Frame, period int) Frame {
	switch {
	case !g.actors[ch.actor.Index].is(delayed | perConnPeriod):
		return turnAfter(g.frame, period, ch.actor)
	case ch.is(updated):
		return c.frameOf(ch.sentAt) + Frame(period)
	}
	return turnAfter(changedAt, period, ch.actor)
}

// force has a channel send its actor's state now, ahead of others.
func (w *worker) force(c *conn, number Channel) {
	ch := &c.channels[number]
	c.withdraw(number, w.g.frame) // to be ranked again
	ch.set(urgent, true)
	if ch.is(entered) && c.frameOf(ch.sentAt) < w.g.frame {
		c.owe(number, max(w.g.unpublishedSince(ch.actor.Index), c.frameOf(ch.sentAt)+1), w.g.frame)
	}
}

// owe notes that a channel lacks the changes made from frame since on.
func (t *channelTable) owe(number Channel, since, due Frame) {
	ch := &t.channels[number]
	if !ch.is(owed) {
		ch.since, ch.due = farOff, farOff
	}
	ch.since, ch.due = min(ch.since, t.stampOf(since)), min(ch.due, t.stampOf(due))
	if !ch.is(inOwed) {
		t.owed = append(t.owed, number)
	}
	ch.flags |= owed | inOwed
	t.slowDown(number)
}

// takeOwed adds to the plan the owed updates that are due and the enters.
func (w *worker) takeOwed(c *conn) {
	g, p := w.g, w.plan
	// An update must also answer for any change that waits in a watch.
	paced := longestWait(g.frame, max(int(c.longestPace), 1))
	owing := c.owed[:0]
	for _, number := range c.owed {
		ch := &c.channels[number]
		if ch.flags&(owed|relevant) != owed|relevant || c.isQueued(number) {
			ch.set(inOwed, false)
			continue
		}
		owing = append(owing, number)
		if c.frameOf(ch.due) <= g.frame {
			p.Updates = append(p.Updates, Update{ch.actor, number, uint32(min(max(g.frame-c.frameOf(ch.since), paced), math.MaxUint32))})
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
		if ch.flags&(entered|relevant) != relevant || c.isQueued(number) {
			ch.set(inWaiting, false)
			continue
		}
		waiting = append(waiting, number)
		w.addEnter(c, number)
	}
	c.waiting = waiting
}
