package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// writeUpdates sends a plan's updates. Runs of them are copied from the shared
// updates, and those between the runs are dealt with one by one.
func (w *sender) writeUpdates(c *Conn, p *graph.Plan, budget int) {
	if p.SpentOnEnters > 0 {
		budget = max(budget, w.used()+budget/2) // an enter that overran leaves them their half
	}
	lag := w.server.frame - c.ledger.settled
	w.lags[min(lag, uint64(len(w.lags)-1))]++
	c.ledger.plain.reserve(len(p.Updates))
	if p.Updates[len(p.Updates)-1].Waited != 0 {
		c.warmLate(p.Updates)
	}
	for updates := p.Updates; len(updates) > 0; {
		u, done := updates[0], 0
		if u.Waited == 0 && w.used() < budget && w.fits(c, w.width+bitio.MaxCode) {
			done = w.writeShared(c, updates, lag, budget)
		}
		if done == 0 && (w.used() >= budget || !w.writeUpdate(c, u)) {
			p.Unsent = append(p.Unsent, u.Channel)
		}
		updates = updates[max(done, 1):]
	}
}

// A run is the updates that are copied at one go, with all that its loop needs.
type run struct {
	codes [runLength]bitio.Code
	sent  [runLength]graph.Channel

	frame uint32
	lag   uint8
	width uint8
}

const runLength = 128

// writeShared copies shared updates into the packet until it meets one that
// needs more thought, or runs out of room. It returns how many it dealt with.
func (w *sender) writeShared(c *Conn, updates []graph.Update, lag uint64, budget int) int {
	if lag > maxSharedLag {
		return 0
	}
	shared, r := &w.server.world.shared, &w.run
	room := min(w.limit, 8*min(budget-w.spent-w.headerSize, 1<<20)+7) - w.out.Len()
	r.frame, r.lag, r.width = uint32(shared.frame), uint8(lag), uint8(w.width)
	if n := r.gather(updates[:min(len(updates), runLength)], shared.byIndex, c.behind, room); n > 0 {
		w.out.Codes(r.codes[:n])
		c.ledger.plain.pushAll(r.sent[:n])
		w.stats.Updates += uint64(n)
		return n
	}
	for i := range updates { // the same, for those that are empty or take more than one code
		u := &updates[i]
		entry := r.entryFor(u, shared.byIndex, c.behind)
		if entry == nil {
			return i
		}
		if entry.size == 0 {
			continue
		}
		if room -= w.width + int(entry.size); room < 0 {
			return i
		}
		w.out.Bits(uint64(u.Channel), w.width)
		shared.write(&w.out, entry)
		c.ledger.plain.push(u.Channel)
		w.stats.Updates++
	}
	return len(updates)
}

// entryFor returns the shared update that serves for u, or nil if none does.
func (r *run) entryFor(u *graph.Update, entries []sharedUpdate, behind []uint64) *sharedUpdate {
	index, number := u.Actor.Index, u.Channel
	if int(index) < len(entries) && int(number/64) < len(behind) && u.Waited == 0 && behind[number/64]&(1<<(number%64)) == 0 {
		if e := &entries[index]; e.frame == r.frame && r.lag-e.minLag <= e.lags {
			return e
		}
	}
	return nil
}

// gather makes whole records of the first updates, while each is shared, takes
// one code and fits in so many bits. It returns how many it made. A busy server
// spends more time in this loop than in any other.
func (r *run) gather(updates []graph.Update, entries []sharedUpdate, behind []uint64, room int) int {
	for i := range updates {
		u := &updates[i]
		e := r.entryFor(u, entries, behind)
		if e == nil || e.size == 0 {
			return i
		}
		size := uint(r.width) + uint(e.size)
		if room -= int(size); room < 0 || size > bitio.MaxCode {
			return i
		}
		r.codes[i%runLength], r.sent[i%runLength] = bitio.NewCode(uint64(u.Channel)|e.bits<<(r.width&63), size), u.Channel
	}
	return len(updates)
}

// writeUpdate deals with any one update, and reports false if it must wait.
func (w *sender) writeUpdate(c *Conn, u graph.Update) bool {
	o, frame := w.server.world.actor(u.Actor), w.server.frame
	if o == nil || int(u.Channel) >= len(c.channels) {
		return true
	}
	traits := layout.Simulated
	if o.extras != nil {
		traits = c.refresh(u.Channel, o)
	}
	if u.Waited != 0 {
		c.fallBehind(u.Channel, min(c.ledger.settled, frame-min(graph.Frame(u.Waited)+1, frame)))
		c.channels[u.Channel].until = never
	}
	return w.writeState(c, u.Channel, o, traits)
}

// refresh opens a channel again if its connection now sees other fields, and
// returns what the connection is to the actor.
func (c *Conn) refresh(number graph.Channel, o *object) layout.Traits {
	ch, traits := &c.channels[number], c.server.traits(c, o)
	if traits != ch.traits || o.extras != nil && o.extras.version != ch.version {
		c.reopen(number, o, traits)
	}
	return traits
}
