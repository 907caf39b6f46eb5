package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A reliable call on a subobject must arrive after the subobject enters and before it leaves.
// But those are changes to its actor's state, which keeps no order with calls. So where it
// matters, the state goes in the channel's lane, in order with the calls:
//
//   - before a call, if the client may lack the subobject;
//   - after it, if the state would take the subobject away while the call is on its way.

// calledParts has the last reliable call on each of one channel's subobjects, until that arrives.
type calledParts map[layout.ID]calledPart

type calledPart struct {
	part *store.Object // its memory may since have gone to another
	*receipt
}

// deliverPartCall sends a call on one of an actor's subobjects, unless that is hidden from the client.
func (w *worker) deliverPartCall(c *Conn, number graph.Channel, o *store.Object, call *store.Call) {
	if !call.On.IsShownTo(c.Recipient(o).With(layout.Initial)) {
		return
	}
	if c.goesUnreliably(call) {
		w.sendCall(c, number, call)
		return
	}
	c.refresh(number, o)
	if !c.willHave(number, call.On) && !w.sendStateInLane(c, number, o) {
		return
	}
	x, r := c.extrasFor(number), c.newReceipt()
	if x.calledParts == nil {
		x.calledParts = calledParts{}
	}
	x.calledParts[call.Part] = calledPart{call.On, r}
	c.queueCall(number, call, r)
}

// willHave reports whether the client will have a subobject by the time that a call sent now arrives.
func (c *Conn) willHave(number graph.Channel, part *store.Object) bool {
	ch := c.upToDate(number)
	if !ch.is(opening) && ch.baseline >= part.AddedAt() || c.hasState(number) {
		return true
	}
	earlier, called := c.extrasFor(number).calledParts[part.ID()]
	return called && earlier.frame >= ch.baseline // that call saw to it, and nothing has hidden it since
}

// sendStateInLane queues what the client may lack of an actor. It reports false if that is too large.
func (w *worker) sendStateInLane(c *Conn, number graph.Channel, o *store.Object) bool {
	ch := c.outOfStep(number)
	if !ch.is(opening) && o.NeedsOpenAfter(ch.baseline) {
		c.reopen(number, o, ch.traits)
	}
	baseline := ch.baseline
	if ch.is(opening) {
		baseline = 0
	}
	state := w.encodeFrozen(c, number, o, baseline)
	if state != nil {
		c.queueState(number, o, state)
	}
	return state != nil
}

// lastCallOnLostPart returns the receipt that a channel's present state must not overtake, or nil.
func (c *Conn) lastCallOnLostPart(number graph.Channel) (last *receipt) {
	x := c.extrasOf(number)
	if x == nil {
		return nil
	}
	for id, called := range x.calledParts {
		part := called.part
		switch {
		case !c.awaits(called.receipt):
			delete(x.calledParts, id)
		case part.ID() == id && !part.IsRemoved() && part.IsShownTo(c.recipientOn(&c.channels[number]).With(layout.Initial)):
		case last == nil || called.serial > last.serial:
			last = called.receipt
		}
	}
	return last
}

// sendStateAfterCalls is writeState for a record that must not overtake a call.
func (w *worker) sendStateAfterCalls(c *Conn, number graph.Channel, o *store.Object) bool {
	if !c.hasState(number) {
		if !c.canTeach() {
			return false
		}
		if !w.sendStateInLane(c, number, o) {
			return true // it has been reported
		}
		w.advanceLane(c, c.lanes.of(number))
	}
	if ch := &c.channels[number]; ch.is(opening) {
		ch.flags |= openInFlight
	}
	return true
}
