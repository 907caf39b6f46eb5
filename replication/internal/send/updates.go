package send

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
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
// and the others. It goes from the cheapest source of their bits to the dearest.
func (w *worker) gather(c *Conn, updates []graph.Update) (bits int, others []graph.Update) {
	w.others = slices.Grow(w.others[:0], len(updates))[:len(updates)]
	rest := updates
	if shared := w.sender.shared; shared.Baseline != 0 {
		rest = w.others[:w.run.addShared(shared.ByIndex, updates, w.others)]
	}
	bits = typicalGapBits*len(updates) + bitio.MaxCode*(len(updates)-len(rest))
	cached, rest := w.addCached(&c.channelTable, rest)
	w.prefetchActors(rest)
	fresh, rest := w.addFresh(&c.channelTable, rest)
	return bits + cached + fresh, rest
}

// addCached settles the baselines of steady channels, and takes the updates that the worker
// has encoded already. It returns their bits, and the rest.
func (w *worker) addCached(t *channelTable, updates []graph.Update) (bits int, rest []graph.Update) {
	frame, left := w.sender.frame, 0
	for i := range updates {
		u, b := &updates[i], body(0)
		if t.isSteady(u.Channel) {
			ch := t.outOfStep(u.Channel)
			ch.beginUpdate(frame, u.Waited)
			b = w.bodies.find(u.Actor.Index, ch.traits, frame-ch.baseline)
		}
		if b == 0 {
			w.others[left] = *u
			left++
			continue
		}
		w.run.add(u.Channel, b)
		bits += b.size()
	}
	return bits, w.others[:left]
}

// addFresh encodes the updates of steady channels, and takes those that are ordinary. It
// returns their bits, and the rest.
func (w *worker) addFresh(t *channelTable, updates []graph.Update) (bits int, rest []graph.Update) {
	rest = updates[:0]
	for _, u := range updates {
		var b body
		if t.isSteady(u.Channel) {
			b = w.encodeBody(u.Actor, &t.channels[u.Channel])
		}
		if b == 0 {
			rest = append(rest, u)
			continue
		}
		w.run.add(u.Channel, b)
		bits += b.size()
	}
	return bits, rest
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
	to, baseline := c.viewOf(ch, o)
	if baseline == 0 && c.holdOpen(number) {
		return true
	}
	enc := w.encode(o, to, baseline)
	defs := w.definitionsFor(enc.uses, c.vocabulary.known)
	switch {
	case !enc.any:
		ch.baseline = frame // the client turns out to lack nothing
		return true
	case defs.bits > 0 && !c.canTeach():
		return false
	case defs.bits+enc.size > w.largest:
		return w.sendAsSnapshot(c, number, o, baseline, enc, defs)
	case c.lastCallOnLostPart(number) != nil:
		return w.sendStateAfterCalls(c, number, o)
	}
	if !w.makeRoom(c, defs.bits+wire.RecordHeaderBits(w.width)+enc.size) {
		return false
	}
	if baseline == 0 && c.waitsForEarlier(number) {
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
func (c *Conn) viewOf(ch *channel, o *store.Object) (to store.Recipient, baseline uint64) {
	to = c.recipientOn(ch)
	switch {
	case !ch.is(opening):
		return to, ch.baseline
	case c.sharesLevelData(o):
		return to.With(store.HasLevelData), 0
	}
	return to, 0
}
