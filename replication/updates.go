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
	if w.run.begin(w.server, c, w.width); w.run.late {
		w.late.begin(w.server.frame)
		w.server.world.warmLate(p.Updates)
	}
	c.ledger.plain.reserve(len(p.Updates))
	var waited uint32
	for updates := p.Updates; len(updates) > 0; {
		u, done := updates[0], 0
		if u.Waited <= w.run.patience && w.used() < budget && w.fits(c, w.width+bitio.MaxCode) {
			done = w.writeShared(c, updates, budget)
			waited = max(waited, w.waited)
		}
		if done == 0 {
			if u.Waited <= maxSharedWait {
				waited = max(waited, u.Waited)
			}
			if w.used() >= budget || !w.writeUpdate(c, u) {
				p.Unsent = append(p.Unsent, u.Channel)
			}
		}
		updates = updates[max(done, 1):]
	}
	// The connection asks for an earlier shared base only if a good part of its
	// updates wait. A driver lists those last, unless nearly all do.
	lag := w.server.frame - c.ledger.settled
	if p.Updates[len(p.Updates)*3/4].Waited != 0 {
		lag += uint64(waited)
	}
	w.lags[min(lag, uint64(len(w.lags)-1))]++
}

// maxSharedWait is the longest that an update can wait and still be shared.
const maxSharedWait = 20

// A run is the updates that are copied at one go, with all that its loop needs.
type run struct {
	codes [runLength]bitio.Code
	sent  [runLength]graph.Channel

	frame graph.Frame
	// patience is the longest wait that leaves the connection's base no earlier
	// than the shared one until this frame is acked.
	patience uint32
	waited   uint32 // a run ends before an update that waited longer
	width    uint32
	// These are the ages of the ledger's base and settled frames.
	lag, settledLag int32
	late            bool
}

const runLength = 128

func (r *run) begin(s *Server, c *Conn, width int) {
	age := func(frame graph.Frame) int32 { return int32(min(s.frame-frame, maxSharedLag+1)) }
	r.frame, r.width, r.lag, r.settledLag = s.frame, uint32(width), age(c.ledger.base), age(c.ledger.settled)
	r.late = r.lag > age(s.world.shared.base) && r.lag <= maxSharedLag
	r.patience = uint32(min(max(age(s.world.shared.base)-r.settledLag, 0), maxSharedWait))
}

// writeShared copies shared updates into the packet until it meets one that
// needs more thought, or runs out of room. It returns how many it dealt with.
func (w *sender) writeShared(c *Conn, updates []graph.Update, budget int) int {
	shared, r := &w.server.world.shared, &w.run
	room := min(w.limit, 8*min(budget-w.spent-w.headerSize, 1<<20)+7) - w.out.Len()
	r.waited = max(w.waited, updates[0].Waited)
	var n int
	if first := updates[:min(len(updates), runLength)]; r.late {
		n = w.gatherLate(c, first, room)
	} else {
		n = r.gather(first, shared.byIndex, c.behind, room)
	}
	if n > 0 {
		w.out.Codes(r.codes[:n])
		c.ledger.plain.pushAll(r.sent[:n])
		w.waited = r.waited
		w.stats.Updates += uint64(n)
		return n
	}
	return w.writeLong(c, updates[:min(len(updates), runLength/2)], room)
}

// writeLong is writeShared for the updates that gather leaves: those that take
// more than one code, have a collection, or have nothing to send.
func (w *sender) writeLong(c *Conn, updates []graph.Update, room int) (done int) {
	shared, r := &w.server.world.shared, &w.run
	codes, sent := r.codes[:0], r.sent[:0]
	for ; done < len(updates); done++ {
		u := &updates[done]
		e := r.entryFor(u, shared.byIndex, c.behind)
		if e == nil || !r.isServedBy(e, u) {
			break
		}
		if e.size == 0 {
			continue
		}
		if room -= w.width + int(e.size); room < 0 {
			break
		}
		if codes = append(codes, bitio.NewCode(uint64(u.Channel), uint(w.width))); e.size <= maxInlineBits {
			codes = append(codes, bitio.NewCode(e.bits, uint(e.size)))
		} else {
			w.out.Codes(codes)
			w.out.Append(shared.long(e), int(e.size))
			codes = codes[:0]
		}
		sent, w.waited = append(sent, u.Channel), max(w.waited, u.Waited)
	}
	if len(sent) > 0 {
		w.out.Codes(codes)
		c.ledger.plain.pushAll(sent)
		w.stats.Updates += uint64(len(sent))
	}
	return done
}

func (r *run) isServedBy(e *sharedUpdate, u *graph.Update) bool {
	if e.minLag == 0 {
		return r.lag <= e.stamp.maxLag()
	}
	return u.Waited == 0 && int32(e.minLag) <= r.settledLag && r.settledLag <= e.stamp.maxLag()
}

// entryFor returns u's shared update, if it has one and its channel is in step.
func (r *run) entryFor(u *graph.Update, entries []sharedUpdate, behind channelSet) *sharedUpdate {
	index, number := u.Actor.Index, u.Channel
	if int(index) < len(entries) && int(number/64) < len(behind) && u.Waited <= r.patience &&
		!behind.has(number) && entries[index].stamp.isFor(r.frame) {
		return &entries[index]
	}
	return nil
}

// gather makes whole records of the first updates, while each is shared, takes
// one code and fits in so many bits. It returns how many it made. A busy server
// spends more time in this loop than in any other.
func (r *run) gather(updates []graph.Update, entries []sharedUpdate, behind channelSet, room int) int {
	if r.lag > maxSharedLag {
		return 0
	}
	least, spare := stampOf(r.frame)|quick|stamp(r.lag), stamp(maxSharedLag-r.lag)
	for i := range updates {
		u := &updates[i]
		index, number := uint(u.Actor.Index), uint(u.Channel)
		if index >= uint(len(entries)) || number/64 >= uint(len(behind)) || behind[number/64]&(1<<(number%64)) != 0 {
			return i
		}
		e := &entries[index]
		size := uint(r.width) + uint(e.size)
		if room -= int(size); e.stamp-least > spare || u.Waited > r.waited || room < 0 || size > bitio.MaxCode {
			return i
		}
		r.set(i, graph.Channel(number), e.bits, size)
	}
	return len(updates)
}

// set makes a record, of so many bits in all, the run's i-th.
func (r *run) set(i int, number graph.Channel, body uint64, size uint) {
	r.codes[uint(i)%runLength], r.sent[uint(i)%runLength] = bitio.NewCode(uint64(number)|body<<(r.width&63), size), number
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
	base := min(c.ledger.baseFor(o), frame-min(graph.Frame(u.Waited)+1, frame))
	if u.Waited != 0 && (u.Waited > w.run.patience || o.store.table.HasHistory()) {
		c.fallBehind(u.Channel, base)
		c.channels[u.Channel].until = never
		return w.writeState(c, u.Channel, o, traits, base)
	}
	before := c.ledger.plain.tail + c.ledger.tracked.tail
	sent := w.writeState(c, u.Channel, o, traits, base)
	if c.ledger.plain.tail+c.ledger.tracked.tail != before {
		w.waited = max(w.waited, u.Waited)
	}
	return sent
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
