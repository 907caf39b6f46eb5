package graph

import "slices"

// A lingerer is a channel that is counting its close frames.
type lingerer struct {
	closeAt Frame
	channel Channel
	actor   uint32
}

// depart decides what becomes of a channel that nothing holds: one that has
// just been let go, or one whose actor may have met its fate since.
func (w *worker) depart(c *conn, number Channel) {
	g, ch := w.g, &c.channels[number]
	index := ch.actor.Index
	if ch.is(relevant) {
		ch.set(relevant, false)
		c.withdraw(number, w.g.frame)
		if since := g.unheardSince(index); !ch.is(owed) || since < ch.since {
			ch.since = since
		}
		ch.due = g.frame
	}
	if reason := g.fate(c, ch); reason != 0 {
		w.leave(c, number, reason)
		return
	}
	switch closeFrames := g.settingsOn(index, c.handle).CloseFrames; {
	case !ch.is(known):
		c.freeIfUnused(number)
	case ch.is(kept) || ch.is(entered) && closeFrames == NeverClose:
		w.park(c, number)
	case !ch.is(entered) || ch.due+Frame(closeFrames) <= g.frame+1:
		w.expire(c, number)
	case !ch.is(inLingering): // one entry will do: it is due no later, and brings the channel back here
		ch.set(inLingering, true)
		c.lingering = append(c.lingering, lingerer{ch.due + Frame(closeFrames) - 1, number, index})
	}
}

// fate returns the reason for which a channel must close at once, or zero.
func (g *Graph) fate(c *conn, ch *channel) Reason {
	actor := &g.actors[ch.actor.Index]
	if actor.generation != ch.actor.Generation || !actor.is(alive) {
		return Destroyed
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
	if actor.is(tearing) {
		return TornOff
	}
	return 0
}

// closeLingering has channels settled again when their close frames run out or
// their actors are alerted. That is harmless to one that has returned since.
func (w *worker) closeLingering(c *conn) {
	g, rest := w.g, c.lingering[:0]
	for _, l := range c.lingering {
		if l.closeAt <= g.frame || len(g.news.alerts) > 0 && g.news.alerted.Contains(l.actor) {
			c.channels[l.channel].set(inLingering, false)
			w.unsettle(c, l.channel)
		} else {
			rest = append(rest, l)
		}
	}
	c.lingering = rest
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
	w.park(c, number)
}

func (w *worker) leave(c *conn, number Channel, reason Reason) {
	ch := &c.channels[number]
	if ch.is(known) || reason == TornOff && ch.is(glimpsed) {
		w.plan.Leaves = append(w.plan.Leaves, Leave{Actor: ch.actor, Channel: number, Reason: reason, Unseen: !ch.is(known)})
		ch.set(unreleased, true) // at least until this plan is sent
	}
	c.exit(ch)
	ch.set(known|kept|glimpsed|parked, false)
	c.freeIfUnused(number)
}

func (t *channelTable) exit(ch *channel) {
	if ch.is(entered) {
		t.open--
	}
	ch.set(entered|owed|urgent|updated, false)
}

// A keeping is a connection's wish to hear when an actor is alerted.
type keeping struct {
	actor Actor
	conn  Conn
}

// park leaves a channel to wait, at no cost, for its actor's return or fate.
func (w *worker) park(c *conn, number Channel) {
	if ch := &c.channels[number]; !ch.is(parked) {
		ch.set(parked, true)
		w.keepings = append(w.keepings, keeping{ch.actor, c.handle})
	}
}

func (g *Graph) registerKeepers() {
	for _, w := range g.pool.workers {
		for _, k := range w.keepings {
			x := g.extrasFor(k.actor.Index)
			x.keepers = slices.DeleteFunc(x.keepers, func(on Conn) bool { return on.Index == k.conn.Index })
			x.keepers = append(x.keepers, k.conn)
		}
		w.keepings = w.keepings[:0]
	}
}
