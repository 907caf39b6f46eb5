package graph

import (
	"cmp"
	"slices"
)

// A closingChannel is a channel that is counting its close frames.
type closingChannel struct {
	closeAt Frame
	channel Channel
	actor   uint32
}

// depart decides what becomes of a channel that nothing holds: one that has
// just been let go, or one whose actor may since have been destroyed, vetoed or torn off.
func (w *worker) depart(c *conn, number Channel) {
	g, ch := w.g, &c.channels[number]
	index := ch.actor.Index
	if ch.is(relevant) {
		w.setRelevant(c, ch, false)
		c.withdraw(number, w.g.frame)
		if since := c.stampOf(g.unpublishedSince(index)); !ch.is(owed) || since < ch.since {
			ch.since = since
		}
		ch.due = c.stampOf(g.frame)
	}
	if reason := g.closeReason(c, ch); reason != 0 {
		w.leave(c, number, reason)
		return
	}
	switch closeFrames := g.settingsOn(index, c.handle).CloseFrames; {
	case !ch.is(known):
		c.freeIfUnused(number)
	case ch.is(kept) || ch.is(entered) && closeFrames == NeverClose:
		w.subscribe(c, number)
	case !ch.is(entered) || c.frameOf(ch.due)+Frame(closeFrames) <= g.frame+1:
		w.expire(c, number)
	case !ch.is(inClosing): // one entry will do: it is due no later, and brings the channel back here
		ch.set(inClosing, true)
		c.closing = append(c.closing, closingChannel{c.frameOf(ch.due) + Frame(closeFrames) - 1, number, index})
	}
}

// closeReason returns the reason for which a channel must close at once, or zero.
func (g *Graph) closeReason(c *conn, ch *channel) Reason {
	actor := &g.actors[ch.actor.Index]
	if actor.generation != ch.actor.Generation || !actor.is(alive) {
		return g.endReason(ch.actor)
	}
	if !c.SeesAll {
		switch g.veto(ch.actor.Index, c) {
		case NoVeto:
		case VetoLevel:
			return LevelUnloaded
		default:
			return Relevancy
		}
	}
	if actor.is(tearingOff) {
		return TornOff
	}
	return 0
}

// reviewClosing has channels reviewed when their close frames run out or
// their actors are alerted. That is harmless to one that has returned since.
func (w *worker) reviewClosing(c *conn) {
	g, rest := w.g, c.closing[:0]
	for _, l := range c.closing {
		if l.closeAt <= g.frame || len(g.changes.alerts) > 0 && g.changes.alerted.Contains(l.actor) {
			c.channels[l.channel].set(inClosing, false)
			w.review(c, l.channel)
		} else {
			rest = append(rest, l)
		}
	}
	c.closing = rest
}

// expire closes a channel whose actor has been irrelevant for long enough.
func (w *worker) expire(c *conn, number Channel) {
	ch := &c.channels[number]
	if !w.g.settingsOn(ch.actor.Index, c.handle).Keep {
		w.leave(c, number, Relevancy)
		return
	}
	w.plan.Leaves = append(w.plan.Leaves, Leave{Actor: ch.actor, Channel: number, Reason: Relevancy, Kept: true})
	c.exit(ch)
	ch.set(kept, true)
	w.subscribe(c, number)
}

func (w *worker) leave(c *conn, number Channel, reason Reason) {
	ch := &c.channels[number]
	if ch.is(known) || reason == TornOff && ch.is(getsTearOff) {
		w.plan.Leaves = append(w.plan.Leaves, Leave{Actor: ch.actor, Channel: number, Reason: reason, Unseen: !ch.is(known)})
		ch.set(unreleased, true) // at least until this plan is sent
	}
	c.exit(ch)
	ch.set(known|kept|getsTearOff|subscribed, false)
	c.freeIfUnused(number)
}

func (t *channelTable) exit(ch *channel) {
	if ch.is(entered) {
		t.open--
	}
	ch.set(entered|owed|urgent|updated, false)
}

// A subscription is a connection's wish to hear when an actor is alerted.
type subscription struct {
	actor Actor
	conn  Conn
}

// subscribe leaves a channel to wait, at no cost, for its actor's return or an alert.
func (w *worker) subscribe(c *conn, number Channel) {
	if ch := &c.channels[number]; !ch.is(subscribed) {
		ch.set(subscribed, true)
		w.subscriptions = append(w.subscriptions, subscription{ch.actor, c.handle})
	}
}

func (g *Graph) registerSubscribers() {
	for _, w := range g.pool.workers {
		for _, k := range w.subscriptions {
			x := g.extrasFor(k.actor.Index)
			x.subscribers = append(g.makeRoom(x.subscribers), k.conn)
		}
		w.subscriptions = w.subscriptions[:0]
	}
}

// makeRoom rids a full list of subscribers of its repeats and of those that have gone.
// It leaves as much room again, so that this is seldom needed.
func (g *Graph) makeRoom(subscribers []Conn) []Conn {
	if len(subscribers) < cap(subscribers) {
		return subscribers
	}
	subscribers = slices.DeleteFunc(subscribers, func(on Conn) bool { return g.conn(on) == nil })
	slices.SortFunc(subscribers, func(a, b Conn) int { return cmp.Compare(a.Index, b.Index) })
	subscribers = slices.Compact(subscribers)
	return slices.Grow(subscribers, len(subscribers))
}
