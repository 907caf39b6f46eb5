package graph

import "fmt"

// A notice is something said to one connection between its plans.
type notice struct {
	kind    noticeKind
	channel Channel
	actor   Actor
}

type noticeKind uint8

const (
	noticeAlert noticeKind = iota
	noticeLostUpdate
	noticeLostEnter
	noticeCatchUp
	noticeCall
	noticeOpeningCall
)

func (c *conn) notify(n notice) { c.notices = append(c.notices, n) }

// A Part is a kind of item in a [Plan] that can be lost.
type Part uint8

// The parts that [Graph.Lost] plans again.
const (
	UpdatePart Part = iota
	EnterPart
)

// Lost says that an enter or an update of an earlier plan did not arrive. It is
// planned again, whatever the actor's period, while the actor is relevant.
// Leaves are for the caller to repeat.
func (g *Graph) Lost(on Conn, number Channel, part Part) {
	if c := g.conn(on); c != nil && int(number) < len(c.channels) {
		kind := noticeLostUpdate
		if part == EnterPart {
			kind = noticeLostEnter
		}
		c.notify(notice{kind, number, c.channels[number].actor})
	}
}

// Release says that a channel's leave has arrived, so its number can be used
// again. Only connections with [ConnConfig.ManualRelease] need it.
func (g *Graph) Release(on Conn, number Channel) {
	if c := g.conn(on); c != nil && int(number) < len(c.channels) {
		c.confirmLeave(number)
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
func (g *Graph) Channel(on Conn, a Actor) Channel {
	if c := g.conn(on); c != nil {
		if number := c.channelOf(a); c.channels[number].is(known) {
			return number
		}
	}
	return 0
}

// Call says that a call is being made on an actor. The next step lists it in
// [Plan.Calls] for one connection or, with the zero Conn, for all, where it is
// relevant; and its update is forced there. A connection where it still waits
// to enter is left out unless open is set; then it enters past every limit.
func (g *Graph) Call(a Actor, to Conn, open bool) error {
	if err := g.writable(a); err != nil {
		return err
	}
	kind, why := noticeCall, byCall
	if open {
		kind, why = noticeOpeningCall, byOpeningCall
	}
	if to == (Conn{}) {
		g.publish(a.Index, why|byForce)
		return nil
	}
	c := g.conn(to)
	if c == nil {
		return fmt.Errorf("%v: %w", to, ErrStale)
	}
	c.notify(notice{kind: kind, actor: a})
	return nil
}

func (w *worker) noteCall(c *conn, number Channel, open bool) {
	ch := &c.channels[number]
	if ch.is(called) || !ch.is(entered) && !open {
		return
	}
	call := Call{Actor: ch.actor, Channel: number, Enters: !ch.is(entered)}
	if call.Enters {
		var ready bool
		if call.After, ready = w.g.parentFor(c, ch.actor.Index); !ready {
			w.noteCall(c, call.After, true)
		}
		c.enter(number, w.g.frame)
	}
	ch.set(called, true)
	w.plan.Calls = append(w.plan.Calls, call)
}

// readAlerts takes the notices that bear on what is relevant, before settling.
func (w *worker) readAlerts(c *conn) {
	for _, n := range c.notices {
		if number := c.channelOf(n.actor); n.kind == noticeAlert && number != 0 {
			c.channels[number].set(parked, false)
			w.unsettle(c, number)
		}
	}
	for number := 1; c.recheck && number < len(c.channels); number++ {
		if ch := &c.channels[number]; ch.is(known) && !ch.is(relevant) {
			w.unsettle(c, Channel(number))
		}
	}
}

// readNotices takes the rest, once it is known what is relevant.
func (w *worker) readNotices(c *conn) {
	g := w.g
	for _, n := range c.notices {
		if n.channel == 0 {
			n.channel = c.channelOf(n.actor)
		}
		ch := &c.channels[n.channel]
		if n.channel == 0 || ch.actor != n.actor {
			continue
		}
		switch isCall := n.kind == noticeCall || n.kind == noticeOpeningCall; {
		case isCall && ch.is(relevant):
			w.noteCall(c, n.channel, n.kind == noticeOpeningCall)
			w.force(c, n.channel)
		case isCall || n.kind == noticeAlert || !ch.is(entered):
		case n.kind == noticeLostEnter:
			w.enterAgain(c, n.channel)
		case !ch.is(relevant):
			ch.set(owed, true) // for when it returns
		case n.kind == noticeLostUpdate || ch.is(owed) || g.details[n.actor.Index].schedule.changedAt > ch.sentAt:
			c.owe(n.channel, max(g.unheardSince(n.actor.Index), min(ch.sentAt+1, g.frame)), g.frame)
		}
	}
	c.notices = c.notices[:0]
}

func (w *worker) enterAgain(c *conn, number Channel) {
	ch := &c.channels[number]
	if c.exit(ch); ch.is(relevant) {
		c.await(number, w.g.frame)
	} else {
		w.depart(c, number)
	}
	c.reclassify(number)
}
