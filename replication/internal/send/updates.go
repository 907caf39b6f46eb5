package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// writeUpdates sends a plan's updates. Where it can, it copies a batch of them
// from the shared updates; writeUpdate deals with any one.
func (w *worker) writeUpdates(c *Conn, p *graph.Plan, budget int) {
	if p.SpentOnEnters > 0 {
		budget = max(budget, w.used()+budget/2) // an enter that overran leaves them their half
	}
	w.beginBatches(c, p.Updates)
	var waited uint32
	for updates := p.Updates; len(updates) > 0; {
		if done := w.writeShared(c, updates, budget, &waited); done > 0 {
			updates = updates[done:]
			continue
		}
		u := updates[0]
		updates = updates[1:]
		if u.Waited <= maxSharedWait {
			waited = max(waited, u.Waited)
		}
		if w.used() >= budget || !w.writeUpdate(c, u) {
			p.Unsent = append(p.Unsent, u.Channel)
		}
	}
	w.voteOnLag(c, p.Updates, waited)
}

// writeUpdate chooses the baseline of one update and sends it. It reports false if it must wait.
func (w *worker) writeUpdate(c *Conn, u graph.Update) bool {
	o, frame := w.sender.actor(u.Actor), w.sender.frame
	if o == nil || int(u.Channel) >= len(c.channels) {
		return true
	}
	traits := layout.Simulated
	if !o.IsBare() {
		traits = c.refresh(u.Channel, o)
	}
	baseline := min(c.history.baselineFor(o), frame-min(uint64(u.Waited)+1, frame))
	if u.Waited != 0 && (u.Waited > w.batch.patience || o.HasHistory()) {
		c.fallBehind(u.Channel, baseline)
		c.channels[u.Channel].until = never
		return w.writeState(c, u.Channel, o, traits, baseline)
	}
	before := c.history.inStep.tail + c.history.tracked.tail
	sent := w.writeState(c, u.Channel, o, traits, baseline)
	if c.history.inStep.tail+c.history.tracked.tail != before {
		w.waited = max(w.waited, u.Waited)
	}
	return sent
}

// writeState sends what the client lacks of an actor, in the packet or as a
// snapshot. It reports false if that must wait. Baseline is for a channel in step.
func (w *worker) writeState(c *Conn, number graph.Channel, o *store.Object, traits layout.Traits, baseline uint64) bool {
	frame, ch := w.sender.frame, &c.channels[number]
	if c.behind.has(number) {
		if s := ch.snapshot(); s != nil {
			s.overtaken = s.overtaken || s.frame != frame
			return true
		}
		baseline = ch.baseline
	}
	if !c.isOpening(number) && (baseline == 0 || o.NeedsOpenAfter(baseline)) {
		c.reopen(number, o, traits)
	}
	if c.isOpening(number) {
		baseline = 0
		if c.sharesLevelData(o) {
			traits |= store.HasLevelData
		}
	}
	enc := w.encode(o, traits, baseline)
	defs := w.definitionsFor(enc.uses, c.vocabulary.known)
	switch {
	case !enc.any:
		c.noteNothingToSend(number)
		return true
	case defs.bits > 0 && !c.canTeach():
		return false
	case defs.bits+enc.size > w.largest:
		return w.sendAsSnapshot(c, number, o, baseline, enc, defs)
	}
	if !w.makeRoom(c, defs.bits+wire.RecordHeaderBits(w.width)+enc.size) {
		return false
	}
	if baseline == 0 && (c.waitsForName(ch) || c.holdForParent(ch, inPacket)) {
		return false
	}
	if defs.bits > 0 {
		w.define(c, defs)
	}
	wire.WriteRecordHeader(&w.out, enc.kind, wire.Channel(number), w.width)
	w.out.Append(enc.bits, enc.size)
	w.noteSent(c, number, baseline == 0)
	return true
}

func (c *Conn) isOpening(number graph.Channel) bool {
	return c.behind.has(number) && c.channels[number].is(opening)
}

// noteNothingToSend is for a channel whose client turns out to lack nothing.
func (c *Conn) noteNothingToSend(number graph.Channel) {
	if c.behind.has(number) {
		c.channels[number].until = c.sender.frame
		c.arrived(number, c.sender.frame)
	}
}

// noteSent lists a channel in the history of the packet being written.
func (w *worker) noteSent(c *Conn, number graph.Channel, isOpen bool) {
	w.stats.Updates++
	if !c.behind.has(number) {
		c.history.inStep.push(number)
		return
	}
	c.history.tracked.push(number)
	ch := &c.channels[number]
	if ch.until == never {
		ch.until = w.sender.frame
	}
	if isOpen {
		c.announce(number)
		ch.flags |= inPacket
		w.opened = append(w.opened, number)
	}
}
