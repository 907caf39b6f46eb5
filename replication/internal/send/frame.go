package send

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/wire"
)

// sendFrame is one connection's frame.
func (w *worker) sendFrame(c *Conn, p *graph.Plan) {
	if err := c.flow.Tick(w.sender.now); err != nil {
		w.takeFlowError(c, err)
	}
	if c.failure != nil {
		return
	}
	w.beginCaches()
	w.takeLeaves(c, p) // first, so that the ack of an earlier close does not pass for theirs
	w.takeAcks(c)
	w.queueReliable(c, p)
	if c.flow.Paused() || w.sender.rushed {
		w.holdBack(c, p)
	} else {
		w.writePackets(c, p)
	}
	p.Spent, p.PathRate = w.spent, c.flow.Rate()
}

func (w *worker) takeAcks(c *Conn) {
	w.settle(c)
	if c.snapshots.count > 0 || len(c.lanes.all) > 0 {
		c.finishSnapshots()
	}
	if delivered := c.flow.Delivered(); delivered != c.delivered {
		c.delivered = delivered
		c.vocabulary.noteDelivered(delivered)
	}
}

// queueReliable hands the flow this frame's messages, and the snapshots that may start.
func (w *worker) queueReliable(c *Conn, p *graph.Plan) {
	w.takeCalls(c, p)
	if n := len(p.Enters); len(c.channels) == 0 && n > 0 { // room for the first view, at one go
		c.channels = make([]channel, 0, n+n/8+16)
	}
	for _, e := range p.Enters {
		c.reach(e.Channel)
	}
	if len(c.lanes.all) > 0 {
		w.advanceLanes(c)
	}
	if w.sender.world.Sites().ConcernClients() || c.owesSites {
		w.tellSites(c, p)
	}
	if p.Complete && !c.complete {
		c.checkFirstView()
	}
	if p.Renewing || c.renewal != nil {
		c.followRenewal(p)
	}
	if len(c.snapshots.waiting) > 0 {
		c.startSnapshots()
	}
}

func (w *worker) writePackets(c *Conn, p *graph.Plan) {
	// Calls and snapshots can claim half of the budget, and whatever state leaves.
	w.begin(c)
	forState := p.Budget - min(c.flow.Waiting()+c.unreliableBytes(), p.Budget/2)
	p.SpentOnEnters = 0
	if len(p.Enters) > 0 {
		w.writeEnters(c, p, forState)
	}
	// A client takes one record a frame on a channel, so an enter must have had
	// its chance to call off a close. It takes none of the closes' budget.
	if len(c.closes) > 0 {
		w.writeCloses(c, p.Budget)
	}
	if len(p.Updates) > 0 {
		w.writeUpdates(c, p, forState)
	}
	if len(c.held) > 0 {
		c.retryHeld()
	}
	if len(c.unreliable) > 0 {
		w.writeCalls(c, p.Budget)
	}
	if len(c.snapshots.waiting) > 0 {
		c.startSnapshots()
	}
	w.finish(c, p.Budget)
}

func (w *worker) takeLeaves(c *Conn, p *graph.Plan) {
	for _, l := range p.Leaves {
		if l.Reason == graph.TornOff {
			w.tearOff(c, l)
		}
		c.leave(l)
	}
}

// tearOff sends the last state and calls of an actor that is about to leave.
func (w *worker) tearOff(c *Conn, l graph.Leave) {
	if o := w.sender.actor(l.Actor); o != nil {
		after := l.After
		c.reach(max(l.Channel, after))
		if c.channels[l.Channel].is(confirmed) { // the client has it already
			after = 0
		}
		c.enter(l.Channel, after, o, false)
		if w.freeze(c, l.Channel, o, 0, true) {
			w.deliverCalls(c, l.Channel, o)
		}
	}
}

func (w *worker) takeCalls(c *Conn, p *graph.Plan) {
	for _, call := range p.Calls {
		o := w.sender.actor(call.Actor)
		if o == nil {
			continue
		}
		if call.Enters {
			c.enter(call.Channel, call.After, o, !p.Complete)
			if c.missesCallsOn(o) || !w.ensureOpen(c, call.Channel, o) || c.snapshotOf(call.Channel).frame != w.sender.frame {
				c.replan(call.Channel)
			}
		}
		w.deliverCalls(c, call.Channel, o)
	}
}

func (w *worker) writeCloses(c *Conn, budget int) {
	start := w.used()
	c.closes = slices.DeleteFunc(c.closes, func(number graph.Channel) bool {
		ch := &c.channels[number]
		if ch.is(closing) {
			if c.snapshotOf(number) != nil || c.awaitsCalls(number) {
				return false
			}
			if w.used()-start >= budget || !w.makeRoom(c, wire.RecordHeaderBits(w.width)+wire.ReasonBits) {
				return false
			}
			if ch.is(keeping) {
				wire.WriteRecordHeader(&w.out, wire.RecordKeep, wire.Channel(number), w.width)
			} else {
				wire.WriteRecordHeader(&w.out, wire.RecordClose, wire.Channel(number), w.width)
				wire.Reason(ch.reason).Write(&w.out)
			}
			c.history.noteOne(sentClose, number)
		}
		ch.flags &^= inCloses
		return true
	})
}

func (w *worker) writeEnters(c *Conn, p *graph.Plan, budget int) {
	start := w.used()
	if len(p.Updates) > 0 {
		budget = min(budget, start+p.EnterBudget)
	}
	stopped := false
	for _, e := range p.Enters {
		o := w.sender.actor(e.Actor)
		if o == nil {
			continue
		}
		// Once one has to wait, so do the rest, as they may depend on it.
		stopped = stopped || w.used() >= budget || !c.flow.Writable() || c.snapshots.count >= maxSnapshots
		if stopped {
			p.Unsent = append(p.Unsent, e.Channel)
			continue
		}
		c.enter(e.Channel, e.After, o, !p.Complete)
		if !w.writeState(c, e.Channel, o) {
			c.replan(e.Channel)
		}
	}
	p.SpentOnEnters = w.used() - start
}
