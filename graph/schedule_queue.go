package graph

import (
	"math"
	"slices"
)

// This file takes updates through a backlog. Under a short budget its loops run for every
// update, so each is kept small enough to run in registers.

// fitUpdates adds the plan's updates to the backlog, and refills the plan from
// its front.
func (w *worker) fitUpdates(c *conn) {
	p, b := w.plan, &c.backlog
	w.queueUpdates(c)

	// An enter that overran leaves the updates their half all the same.
	room := c.budget.discount(p.Budget-min(p.Spent, p.Budget/2), &w.g.config)
	emptied := 0
	p.Updates = slices.Grow(p.Updates[:0], b.len)
	for room > 0 && b.len > 0 {
		in := &b.buckets[emptied]
		for in.end != 0 && room > 0 {
			taken, cost := w.takeFromBacklog(c, b.front(in), room)
			b.discard(in, taken)
			room -= cost
			p.Spent += cost
		}
		c.budget.crowdedOut = in.rank == topRank && room <= 0 && b.len > 0
		if in.end == 0 {
			emptied++
		}
	}
	b.buckets = slices.Delete(b.buckets, 0, emptied)
	b.tidy()
	if c.anySlow() {
		w.addOwed(c)
	}
	w.stats.Waiting += b.len
}

// queueUpdates ranks all before it queues any, so that no branch waits for a square root.
func (w *worker) queueUpdates(c *conn) {
	g, b, updates := w.g, &c.backlog, w.plan.Updates
	b.prefetchFor(len(updates))
	b.places = slices.Grow(b.places, len(c.channels)-len(b.places))[:len(c.channels)]
	w.ranks = slices.Grow(w.ranks[:0], len(updates))[:len(updates)]
	g.rankUpdates(c, updates, w.ranks)
	for done := 0; done < len(updates); done++ {
		done += c.queue(updates[done:], w.ranks[done:], uint32(g.frame))
		if done < len(updates) {
			u := &updates[done]
			b.add(w.ranks[done], u.Channel).fill(u, uint32(g.frame))
			c.markQueued(u.Channel)
		}
	}
}

// queue adds updates to the backlog for as long as their buckets are where they would be with no
// gaps, and need no chunk. It returns how many.
//
//go:noinline
func (t *channelTable) queue(updates []Update, ranks []int64, frame uint32) (n int) {
	b := &t.backlog
	if len(b.buckets) == 0 {
		return 0
	}
	lowest := b.buckets[len(b.buckets)-1].rank - int64(len(b.buckets)-1)
	for ; n < len(ranks); n++ {
		at := uint64(ranks[n] - lowest)
		if at >= uint64(len(b.buckets)) {
			break
		}
		in, u := &b.buckets[at], &updates[n]
		place, number := in.end, u.Channel
		if in.rank != ranks[n] || place%chunkLength == 0 {
			break
		}
		in.end, b.places[number] = place+1, place
		b.entries[place].fill(u, frame)
		t.markQueued(number)
	}
	b.len += n
	return n
}

// takeFromBacklog puts some of a bucket's entries in the plan, which has the capacity, until they
// fill the room. It returns how many it has passed, and their cost.
func (w *worker) takeFromBacklog(c *conn, entries []backlogEntry, room int) (taken, cost int) {
	p, b, frame := w.plan, &c.backlog, w.g.frame
	for taken < len(entries) && entries[taken].channel == 0 {
		taken++
	}
	b.blanks -= taken
	if taken == len(entries) {
		return taken, 0
	}
	w.stats.LongestWait = max(w.stats.LongestWait, int(entries[taken].late(frame))) // the oldest
	before := len(p.Updates)
	sent, cost := c.dequeue(p.Updates[before:cap(p.Updates)], entries[taken:], w.g.actors, frame, room)
	p.Updates = p.Updates[:before+sent]
	b.len -= sent
	return taken + sent, cost
}

// dequeue turns entries into updates, up to the first blank or until they fill the room.
//
//go:noinline
func (t *channelTable) dequeue(updates []Update, entries []backlogEntry, actors []actor, frame Frame, room int) (n, cost int) {
	for ; n < len(entries) && entries[n].channel != 0 && cost < room; n++ {
		e, u := &entries[n], &updates[n]
		actor := &actors[e.actor]
		u.Actor.Index, u.Actor.Generation, u.Channel = e.actor, actor.generation, e.channel
		u.Waited = uint32(min(e.late(frame)+Frame(e.waited), math.MaxUint32))
		t.unqueue(u.Channel)
		cost += int(actor.updateCost)
	}
	return n, cost
}

// addOwed has the plan's updates answer also for what their channels are owed.
func (w *worker) addOwed(c *conn) {
	frame := w.g.frame
	for i := range w.plan.Updates {
		u := &w.plan.Updates[i]
		if !c.isSlow(u.Channel) {
			continue
		}
		if ch := &c.channels[u.Channel]; ch.is(owed) {
			u.Waited = max(u.Waited, uint32(min(frame-min(c.frameOf(ch.since), frame), math.MaxUint32)))
			ch.due = min(ch.due, c.stampOf(frame))
		}
	}
}
