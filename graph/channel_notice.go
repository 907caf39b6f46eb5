package graph

import "slices"

// A notice is something said to one connection between its plans.
type notice struct {
	kind  noticeKind
	actor Actor
}

type noticeKind uint8

const (
	noticeAlert noticeKind = iota
	noticeLostUpdate
	noticeLostEnter
	noticeCatchUp
	noticeUnsentLeaves // it is about no actor
	noticeCall
	noticeOpeningCall
)

func (c *conn) notify(n notice) {
	if !c.Reserved { // no step would take it
		c.notices = append(c.notices, n)
	}
}

// A Part is a kind of item in a [Plan] that can be lost.
type Part uint8

// The parts that [Graph.Lost] plans again.
const (
	UpdatePart Part = iota
	EnterPart
)

// Lost says that an enter or an update of an earlier plan did not arrive. It is
// planned again, whatever the actor's period, while the actor is relevant.
// Lost reports whether it is now. Leaves are for the caller to repeat.
func (g *Graph) Lost(on Conn, number Channel, part Part) bool {
	c := g.conn(on)
	if c == nil || int(number) >= len(c.channels) {
		return false
	}
	kind := noticeLostUpdate
	if part == EnterPart {
		kind = noticeLostEnter
	}
	c.notify(notice{kind, c.channels[number].actor})
	return c.channels[number].is(relevant)
}

// Release says that a channel's leave has arrived, so its number can be used
// again. Only connections with [ConnConfig.ManualRelease] need it.
func (g *Graph) Release(on Conn, number Channel) {
	if c := g.conn(on); c != nil && int(number) < len(c.channels) {
		c.confirmed = append(c.confirmed, number)
	}
}

func (t *channelTable) confirmLeave(number Channel) {
	if ch := &t.channels[number]; ch.is(unreleased) {
		ch.set(unreleased, false)
		t.freeIfUnused(number)
	}
}

// Channel returns an actor's channel on a connection that has been told of it
// and not yet of its leaving; otherwise zero.
func (g *Graph) Channel(a Actor, on Conn) Channel {
	if c := g.conn(on); c != nil {
		if number := c.channelOf(a); c.channels[number].is(known) {
			return number
		}
	}
	return 0
}

// readAlerts takes the notices that bear on what is relevant, before applyHolds.
func (w *worker) readAlerts(c *conn) {
	for _, n := range c.notices {
		if number := c.channelOf(n.actor); n.kind == noticeAlert && number != 0 {
			c.channels[number].set(subscribed, false)
			w.review(c, number)
		}
	}
	for number := 1; c.recheck && number < len(c.channels); number++ {
		if ch := &c.channels[number]; ch.is(known) && !ch.is(relevant) {
			w.review(c, Channel(number))
		}
	}
}

// readNotices takes the rest, once it is known what is relevant. Calls come
// last, so that they know which enters were lost.
func (w *worker) readNotices(c *conn) {
	w.plan.Leaves, c.unsentLeaves = slices.Insert(w.plan.Leaves, 0, c.unsentLeaves...), nil
	for _, n := range c.notices {
		if number := c.channelOf(n.actor); number != 0 && c.channels[number].is(entered) {
			w.replan(c, number, n.kind)
		}
	}
	for _, n := range c.notices {
		if n.kind != noticeCall && n.kind != noticeOpeningCall {
			continue
		}
		if number := c.channelOf(n.actor); c.channels[number].is(relevant) {
			w.noteCall(c, number, n.kind == noticeOpeningCall)
			w.force(c, number)
		}
	}
	c.notices = c.notices[:0]
}

// replan plans again what a notice says that a client lacks.
func (w *worker) replan(c *conn, number Channel, kind noticeKind) {
	g, ch := w.g, &c.channels[number]
	switch {
	case kind == noticeLostEnter:
		w.enterAgain(c, number)
	case kind != noticeLostUpdate && kind != noticeCatchUp:
	case !ch.is(relevant):
		ch.set(owed, true) // for when it returns
	case kind == noticeLostUpdate || ch.is(owed) || g.details[ch.actor.Index].schedule.changedAt > c.frameOf(ch.sentAt):
		c.owe(number, max(g.unpublishedSince(ch.actor.Index), min(c.frameOf(ch.sentAt)+1, g.frame)), g.frame)
	}
}

func (w *worker) enterAgain(c *conn, number Channel) {
	ch := &c.channels[number]
	c.withdraw(number, w.g.frame)
	c.exit(ch)
	if ch.is(relevant) {
		c.await(number, w.g.frame)
	} else {
		w.depart(c, number)
	}
	c.reclassify(number)
}
