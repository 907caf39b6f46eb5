package replication

import (
	"cmp"
	"errors"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout"
)

// A sender turns one worker's plans into packets. It writes only to itself and
// to the connection whose plan it has.
type sender struct {
	server *Server
	outbox
	warmed  *graph.Plan // the next plan, if it has been prefetched for
	run     run
	lags    lagVotes
	missing channelSet
	unknown []uint32 // room for definitionsFor
	viewers []graph.Viewpoint
	stats   ServerStats
	faults  []error
	failed  []*Conn
	cache   encodingCache
	late    lateUpdates
}

func (w *sender) send(p *graph.Plan) {
	if p != w.warmed {
		w.warm(p)
	}
	w.warmed = p.Next(fastpath.Key{})
	if c := w.server.ConnOf(p.Conn); c != nil {
		w.serve(c, p)
	}
	if taps := &w.server.taps; len(taps.all) > 0 {
		taps.takePlan(p)
	}
}

func (w *sender) serve(c *Conn, p *graph.Plan) {
	if err := c.flow.Tick(w.server.time.now); err != nil {
		c.fail(err)
	}
	if c.served() {
		w.write(c, p)
	}
	if c.stage == failed {
		w.failed = append(w.failed, c)
	}
}

func (w *sender) write(c *Conn, p *graph.Plan) {
	s := w.server
	w.takeLeaves(c, p) // first, so that the ack of an earlier close does not pass for theirs
	w.settle(c)
	c.vocabulary.noteDelivered(c.flow.Delivered())
	if c.parcels.count > 0 || len(c.lanes.all) > 0 {
		c.finishParcels()
	}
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
	if s.world.sites.concernClients() || len(c.siteNews.owed) > 0 {
		w.tellSites(c)
	}
	if p.Complete && !c.complete {
		c.checkFirstView()
	}
	if len(c.parcels.waiting) > 0 {
		c.startParcels()
	}

	// Calls and parcels can claim half of the budget, and whatever state leaves.
	w.begin(c)
	forState := p.Budget - min(c.flow.Waiting()+c.unreliableBytes(), p.Budget/2)
	if p.SpentOnEnters = 0; len(p.Enters) > 0 {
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
	if len(c.unreliable) > 0 {
		w.writeCalls(c, p.Budget)
	}
	if len(c.parcels.waiting) > 0 {
		c.startParcels()
	}
	w.finish(c, p.Budget)
	p.Spent, p.PathRate = w.spent, c.flow.Rate()
}

func (w *sender) takeLeaves(c *Conn, p *graph.Plan) {
	for _, l := range p.Leaves {
		if l.Reason == graph.TornOff {
			w.tearOff(c, l)
		}
		c.leave(l)
	}
}

// tearOff sends the last state and calls of an actor that is about to leave.
func (w *sender) tearOff(c *Conn, l graph.Leave) {
	if o := w.server.world.actor(l.Actor); o != nil {
		c.enter(l.Channel, 0, o, false)
		if w.freeze(c, l.Channel, o, 0, true) {
			w.deliverCalls(c, l.Channel, o)
		}
	}
}

func (w *sender) takeCalls(c *Conn, p *graph.Plan) {
	for _, call := range p.Calls {
		o := w.server.world.actor(call.Actor)
		if o == nil {
			continue
		}
		if call.Enters {
			c.enter(call.Channel, call.After, o, !p.Complete)
			if !w.ensureOpen(c, call.Channel, o) || c.channels[call.Channel].parcel().frame != w.server.frame {
				c.replan(call.Channel)
			}
		}
		w.deliverCalls(c, call.Channel, o)
	}
}

func (w *sender) writeCloses(c *Conn, budget int) {
	start := w.used()
	c.closes = slices.DeleteFunc(c.closes, func(number graph.Channel) bool {
		ch := &c.channels[number]
		if ch.is(closing) {
			if x := ch.extras; x != nil && (x.parcel != nil || x.lane != nil || x.lastCall > c.flow.Delivered()) {
				return false
			}
			if w.used()-start >= budget || !w.fits(c, recordHeaderBits(w.width)+reasonBits) {
				return false
			}
			if ch.is(keeping) {
				writeRecordHeader(&w.out, recordKeep, number, w.width)
			} else {
				writeRecordHeader(&w.out, recordClose, number, w.width)
				w.out.Bits(uint64(ch.reason), reasonBits)
			}
			c.ledger.tracked.push(number | closeMark)
		}
		ch.flags &^= inCloses
		return true
	})
}

func (w *sender) writeEnters(c *Conn, p *graph.Plan, budget int) {
	start := w.used()
	if len(p.Updates) > 0 {
		budget = min(budget, start+p.EnterBudget)
	}
	stopped := false
	for _, e := range p.Enters {
		o := w.server.world.actor(e.Actor)
		if o == nil {
			continue
		}
		// Once one has to wait, so do the rest, as they may depend on it.
		if stopped = stopped || w.used() >= budget || !c.flow.Writable() || c.parcels.count >= maxParcels; stopped {
			p.Unsent = append(p.Unsent, e.Channel)
			continue
		}
		c.enter(e.Channel, e.After, o, !p.Complete)
		if !w.writeState(c, e.Channel, o, c.channels[e.Channel].traits, 0) {
			c.replan(e.Channel)
		}
	}
	p.SpentOnEnters = w.used() - start
}

// writeState sends what the client lacks of an actor, in the packet or as a
// parcel. It reports false if that must wait. Base is for a channel in step.
func (w *sender) writeState(c *Conn, number graph.Channel, o *object, traits layout.Traits, base graph.Frame) bool {
	frame := w.server.frame
	ch, behind := &c.channels[number], c.behind.has(number)
	if behind {
		if p := ch.parcel(); p != nil {
			p.overtaken = p.overtaken || p.frame != frame
			return true
		}
		base = ch.base
	}
	if (!behind || !ch.is(opening)) && (base == 0 || o.extras != nil && o.extras.forgottenAt > base) {
		c.reopen(number, o, traits)
		behind = true
	}
	if behind && ch.is(opening) {
		base = 0
	}
	if base == 0 && c.sharesLevelData(o) {
		traits |= hasLevelData
	}
	enc := w.cache.get(o, traits, base, frame)
	defs := w.definitionsFor(enc.uses, c.vocabulary.known)
	switch {
	case !enc.any:
		if behind {
			ch.until = frame
			c.arrived(number, frame)
		}
		return true
	case defs.bits > 0 && !c.canTeach():
		return false
	case defs.bits+enc.size > w.largest:
		if enc.size <= w.largest {
			c.teach(defs.numbers) // so that its next update fits
		}
		c.fallBehind(number, base)
		if ch.until = never; !c.hasRoomToFreeze(enc) {
			return false
		}
		w.freeze(c, number, o, base, false)
		return true
	case !w.fits(c, defs.bits+recordHeaderBits(w.width)+enc.size), base == 0 && (c.waitsForName(ch) || c.waitsForParent(ch, inPacket)):
		return false
	}
	if defs.bits > 0 {
		w.define(c, defs)
	}
	writeRecordHeader(&w.out, enc.kind, number, w.width)
	w.out.Append(enc.bits, enc.size)
	w.stats.Updates++
	if !behind {
		c.ledger.plain.push(number)
		return true
	}
	c.ledger.tracked.push(number)
	if ch.until == never {
		ch.until = frame
	}
	if base == 0 {
		c.announce(number)
		ch.flags |= inPacket
		w.opened = append(w.opened, number)
	}
	return true
}

// collectFromSenders takes up, in an order that does not depend on the number
// of workers, what they could not act on.
func (s *Server) collectFromSenders() {
	var (
		failed []*Conn
		faults []error
	)
	for _, w := range s.senders {
		s.stats.PacketsSent += w.stats.PacketsSent
		s.stats.BytesSent += w.stats.BytesSent
		s.stats.Updates += w.stats.Updates
		s.stats.PacketsLost += w.stats.PacketsLost
		failed, faults = append(failed, w.failed...), append(faults, w.faults...)
		w.stats, w.failed, w.faults = ServerStats{}, nil, nil
	}
	slices.SortStableFunc(failed, func(a, b *Conn) int { return cmp.Compare(a.handle.Index, b.handle.Index) })
	for _, c := range failed {
		c.end(c.reason)
	}
	s.Report(errors.Join(faults...))
}
