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

// A run is scratch space for the updates that are copied at one go.
type run struct {
	codes []bitio.Code
	sent  []graph.Channel
}

const runLength = 128

// writeShared copies shared updates into the packet until it meets one that
// needs more thought, or runs out of room. It returns how many it dealt with.
func (w *sender) writeShared(c *Conn, updates []graph.Update, lag uint64, budget int) int {
	shared, r := &w.server.world.shared, &w.run
	room := min(w.limit, 8*min(budget-w.spent-w.headerSize, 1<<20)+7) - w.out.Len()
	if r.codes == nil {
		r.codes, r.sent = make([]bitio.Code, runLength), make([]graph.Channel, runLength)
	}
	done := shared.inStep(updates[:min(len(updates), runLength)], c.behind, lag)
	n := shared.gatherShort(r, updates[:done], uint(w.width), room)
	if n > 0 || done == 0 {
		w.out.Codes(r.codes[:n])
		c.ledger.plain.pushAll(r.sent[:n])
		w.stats.Updates += uint64(n)
		return n
	}
	for i, u := range updates[:done] {
		entry := &shared.byIndex[u.Actor.Index]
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
	return done
}

// The next two loops are where most of a busy server's time goes. They are kept
// apart, and small, so that each runs in registers.

// inStep returns how many of the first updates the shared ones will serve.
func (s *sharedUpdates) inStep(updates []graph.Update, behind []uint64, lag uint64) int {
	entries, frame := s.byIndex, uint32(s.frame)
	for i := range updates {
		u := &updates[i]
		if int(u.Actor.Index) >= len(entries) || int(u.Channel/64) >= len(behind) {
			return i
		}
		entry := &entries[u.Actor.Index]
		if u.Waited != 0 || behind[u.Channel/64]>>(u.Channel%64)&1 != 0 ||
			entry.frame != frame || lag < uint64(entry.minLag) || lag > uint64(entry.maxLag) {
			return i
		}
	}
	return len(updates)
}

// gatherShort makes whole records of the first updates, while each takes one
// code and they fit in so many bits. It returns how many it made.
func (s *sharedUpdates) gatherShort(r *run, updates []graph.Update, width uint, room int) int {
	entries, codes, sent := s.byIndex, r.codes[:len(updates)], r.sent[:len(updates)]
	for i := range updates {
		u := &updates[i]
		entry := &entries[u.Actor.Index]
		size := width + uint(entry.size)
		if room -= int(size); room < 0 || size > bitio.MaxCode || size == width {
			return i
		}
		codes[i], sent[i] = bitio.NewCode(uint64(u.Channel)|entry.bits<<(width&63), size), u.Channel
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
