package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// typicalGapBits is what an update's place in a run is taken to cost, until it is written.
const typicalGapBits = 3

// writeUpdates sends as many of a plan's updates as the budget allows. Most join the
// run; the others need more thought, and go one by one.
func (w *worker) writeUpdates(c *Conn, p *graph.Plan, budget int) {
	if p.SpentOnEnters > 0 {
		budget = max(budget, w.used()+budget/2) // an enter that overran leaves them their half
	}
	w.run.begin(c.steps, w.sender.shared.Baseline)
	bits, others := w.gather(c, p.Updates)
	room := 8 * min(budget-w.used(), graph.Unlimited/8)
	if bits < room && (len(others) == 0 || p.Budget == graph.Unlimited) {
		w.spend(c, p, others, room)
	} else {
		w.spend(c, p, p.Updates, room)
	}
	w.voteOnLag(c, p.Updates)
	w.writeRun(c, p)
}

// gather adds the ordinary updates to the run. It returns about the most bits that those take,
// and the others.
func (w *worker) gather(c *Conn, updates []graph.Update) (bits int, others []graph.Update) {
	bits, rest := w.addEncoded(&c.channelTable, updates)
	w.prefetchActors(rest)
	others = rest[:0]
	for _, u := range rest {
		var b body
		if int(u.Channel) < len(c.channels) && c.channels[u.Channel].isSteady() {
			b = w.bodyFor(u.Actor, &c.channels[u.Channel])
		}
		if b == 0 {
			others = append(others, u)
			continue
		}
		w.run.add(u.Channel, b)
		bits += b.size()
	}
	return bits + typicalGapBits*len(updates), others
}

// addEncoded settles the baselines of steady channels, and takes the updates that the store or
// the worker has encoded already. It returns the most bits that those take, and the rest.
func (w *worker) addEncoded(t *channelTable, updates []graph.Update) (bits int, rest []graph.Update) {
	frame, shared := w.sender.frame, w.sender.shared
	w.others = w.others[:0]
	for i := 0; i < len(updates); i++ {
		u := &updates[i]
		if w.run.isInStep(u.Channel) {
			if added := w.run.addShared(shared.ByIndex, updates[i:]); added > 0 {
				i, bits = i+added-1, bits+added*bitio.MaxCode
				continue
			}
		}
		if int(u.Channel) >= len(t.channels) || !t.channels[u.Channel].isSteady() {
			w.others = append(w.others, *u)
			continue
		}
		ch := t.outOfStep(u.Channel)
		ch.beginUpdate(frame, u.Waited)
		b := w.bodies.find(u.Actor.Index, ch.traits, frame-ch.baseline)
		if b == 0 {
			w.others = append(w.others, *u)
			continue
		}
		w.run.add(u.Channel, b)
		bits += b.size()
	}
	return bits, w.others
}

// addShared is a fast path for gather. It takes updates for as long as their channels are in step
// and the store has encoded them already, and returns how many. A busy server spends more time
// here than anywhere else.
func (r run) addShared(shared []bitio.Code, updates []graph.Update) (added int) {
	for added < len(updates) && int(updates[added].Channel/64) < len(r) {
		base := updates[added].Channel &^ 63
		n := r[base/64].addShared(base, shared, updates[added:])
		if n == 0 {
			break
		}
		added += n
	}
	return added
}

// addShared does so while their channels are the word's own, which start at base.
//
//go:noinline
func (word *runWord) addShared(base graph.Channel, shared []bitio.Code, updates []graph.Update) (added int) {
	waiting, inStep := word.waiting, word.inStep
	for ; added < len(updates); added++ {
		bit, index := updates[added].Channel-base, uint(updates[added].Actor.Index)
		if bit >= 64 || inStep&(1<<bit) == 0 || index >= uint(len(shared)) || shared[index] == 0 {
			break
		}
		waiting |= 1 << bit
		word.bodies[bit] = body(shared[index])
	}
	word.waiting = waiting
	return added
}

// spend goes through some updates in order of priority. It writes those that are not in the
// run, and once so many bits are gone, leaves the rest unsent.
func (w *worker) spend(c *Conn, p *graph.Plan, updates []graph.Update, room int) {
	for _, u := range updates {
		inRun, before := w.run.has(u.Channel), w.used()
		switch {
		case room <= 0:
			if inRun {
				w.run.remove(u.Channel)
			}
			p.Unsent = append(p.Unsent, u.Channel)
		case inRun:
			room -= typicalGapBits + w.run.body(u.Channel).size()
		case w.writeUpdate(c, u):
			room -= 8 * (w.used() - before)
		default:
			p.Unsent = append(p.Unsent, u.Channel)
		}
	}
}

// writeUpdate sends any one update. It reports false if that must wait.
func (w *worker) writeUpdate(c *Conn, u graph.Update) bool {
	o := w.sender.actor(u.Actor)
	if o == nil || int(u.Channel) >= len(c.channels) {
		return true
	}
	c.refresh(u.Channel, o)
	return w.writeState(c, u.Channel, o)
}

// writeState sends what the client lacks of an actor, as a record of its own or as a
// snapshot. It reports false if that must wait, and the caller must have it planned again.
func (w *worker) writeState(c *Conn, number graph.Channel, o *store.Object) bool {
	frame, ch := w.sender.frame, c.outOfStep(number)
	ch.sentAt, ch.flags = uint32(frame), ch.flags&^openInFlight
	if s := c.snapshotOf(number); s != nil {
		s.overtaken = s.overtaken || s.frame != frame
		return true
	}
	if !ch.is(opening) && o.NeedsOpenAfter(ch.baseline) {
		c.reopen(number, o, ch.traits)
	}
	traits, baseline := c.viewOf(ch, o)
	if baseline == 0 && c.holdOpen(number) {
		return true
	}
	enc := w.encode(o, traits, baseline)
	defs := w.definitionsFor(enc.uses, c.vocabulary.known)
	switch {
	case !enc.any:
		ch.baseline = frame // the client turns out to lack nothing
		return true
	case defs.bits > 0 && !c.canTeach():
		return false
	case defs.bits+enc.size > w.largest:
		return w.sendAsSnapshot(c, number, o, baseline, enc, defs)
	}
	if !w.makeRoom(c, defs.bits+wire.RecordHeaderBits(w.width)+enc.size) {
		return false
	}
	if baseline == 0 && c.waitsForName(number) {
		return false
	}
	if baseline == 0 && c.holdOpen(number) { // the packet with its parent may just have gone
		return true
	}
	if defs.bits > 0 {
		w.define(c, defs)
	}
	wire.WriteRecordHeader(&w.out, enc.kind, wire.Channel(number), w.width)
	w.out.Append(enc.bits, enc.size)
	w.stats.Updates++
	if baseline != 0 {
		c.history.noteOne(sentUpdate, number)
		return true
	}
	c.history.noteOne(sentOpen, number)
	c.announce(number)
	ch.flags |= openInFlight | inPacket
	w.opened = append(w.opened, number)
	return true
}

// viewOf returns what a channel's next record depends on. Its baseline is zero for an open.
func (c *Conn) viewOf(ch *channel, o *store.Object) (traits layout.Traits, baseline uint64) {
	switch {
	case !ch.is(opening):
		return ch.traits, ch.baseline
	case c.sharesLevelData(o):
		return ch.traits | store.HasLevelData, 0
	}
	return ch.traits, 0
}
