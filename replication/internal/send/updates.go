package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// typicalGapBits is what an update's place in a run is taken to cost, until it is written.
const typicalGapBits = 3

// writeUpdates sends as many of a plan's updates as the budget allows. Most join the
// run; the rest need more thought, and go one by one.
func (w *worker) writeUpdates(c *Conn, p *graph.Plan, budget int) {
	if p.SpentOnEnters > 0 {
		budget = max(budget, w.used()+budget/2) // an enter that overran leaves them their half
	}
	w.noteLag(c, p.Updates)
	w.run.begin(len(c.channels))
	updates, room := p.Updates, 8*min(budget-w.used(), graph.Unlimited/8)
	for len(updates) > 0 && room > 0 {
		updates, room = w.gather(c, updates, room)
		if len(updates) == 0 || room <= 0 {
			break
		}
		before := w.used()
		if !w.writeUpdate(c, updates[0]) {
			p.Unsent = append(p.Unsent, updates[0].Channel)
		}
		updates, room = updates[1:], room-8*(w.used()-before)
	}
	for _, u := range updates {
		p.Unsent = append(p.Unsent, u.Channel)
	}
	w.writeRun(c, p)
}

// gather adds updates to the run while they are ordinary and there are bits to spend. It
// returns the rest of both. A busy server spends more time here than anywhere else.
func (w *worker) gather(c *Conn, updates []graph.Update, room int) ([]graph.Update, int) {
	frame, cache := w.sender.frame, &w.bodies
	forgets := w.sender.disabled.Has(fastpath.EncodingCache)
	for i := range updates {
		u := &updates[i]
		if room <= 0 || int(u.Channel) >= len(c.channels) {
			return updates[i:], room
		}
		ch := &c.channels[u.Channel]
		if !ch.isSteady() {
			return updates[i:], room
		}
		age := frame - ch.beginUpdate(frame, u.Waited)
		if age > maxCachedAge {
			return updates[i:], room
		}
		key := cache.epoch.of(u.Actor.Index, ch.traits, age)
		entry := &cache.entries[key.slot()]
		if entry.key != key || forgets {
			entry.key, entry.value = key, w.encodeBody(w.sender.actor(u.Actor), ch.traits, ch.baseline)
		}
		if entry.value.bits == 0 {
			return updates[i:], room
		}
		w.run.add(u.Channel, entry.value)
		room -= typicalGapBits + int(entry.value.bits)
	}
	return nil, room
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
// snapshot. It reports false if that must wait.
func (w *worker) writeState(c *Conn, number graph.Channel, o *store.Object) bool {
	frame, ch := w.sender.frame, &c.channels[number]
	ch.sentAt, ch.flags = uint32(frame), ch.flags&^openInFlight
	if s := ch.snapshot(); s != nil {
		s.overtaken = s.overtaken || s.frame != frame
		return true
	}
	if !ch.is(opening) && o.NeedsOpenAfter(ch.baseline) {
		c.reopen(number, o, ch.traits)
	}
	traits, baseline := c.viewOf(ch, o)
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
	if baseline == 0 && (c.waitsForName(ch) || c.holdForParent(ch, inPacket)) {
		return false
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

// lagCount adds up the ages of connections' baselines.
type lagCount struct{ frames, conns uint64 }

func (w *worker) noteLag(c *Conn, updates []graph.Update) {
	const longest = 64 // so that a few stalled clients do not outweigh the rest
	lag := w.sender.frame - c.history.settled + uint64(updates[len(updates)/2].Waited)
	w.lags = lagCount{w.lags.frames + min(lag, longest), w.lags.conns + 1}
}
