package send

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A history is the sent-packet history: it remembers which channels were in each packet that is in flight.
type history struct {
	// settled is the last frame whose packets have all been acked, or found lost
	// and made up for.
	settled uint64
	// baseline is that of the channels in step. It is settled, or earlier while
	// packets with updates that waited a few frames are in flight.
	baseline uint64
	lateAt   uint64 // the last frame that had such a packet
	packets  ring[sentPacket]
	inStep   ring[graph.Channel] // those that were in step; read only after a loss
	tracked  ring[graph.Channel] // those that wait for the ack; closes have closeMark
}

const closeMark graph.Channel = 1 << 31

type sentPacket struct {
	seq                   flow.Seq
	frame                 uint64
	inStepEnd, trackedEnd uint32
	waited                uint32 // the longest that any of its updates in step did
}

// baseline returns a frame whose state the client has, of every channel in step in
// the packet, even if the packet is lost.
func (p *sentPacket) baseline() uint64 { return p.frame - uint64(p.waited) - 1 }

func (h *history) add(seq flow.Seq, frame uint64, waited uint32) {
	h.packets.push(sentPacket{seq, frame, h.inStep.tail, h.tracked.tail, waited})
	if waited > 0 {
		h.lateAt = frame
	}
}

func (h *history) setSettled(frame uint64) {
	h.settled, h.baseline = frame, frame
	for at := h.packets.head; h.lateAt > frame && at != h.packets.tail; at++ {
		h.baseline = min(h.baseline, h.packets.at(at).baseline())
	}
}

// baselineFor returns the baseline of an actor's channel, if that is in step.
func (h *history) baselineFor(o *store.Object) uint64 {
	if o.HasHistory() { // its updates that waited are never in step
		return h.settled
	}
	return h.baseline
}

// settle acts on the verdicts of the packets in flight, a whole frame at a time.
func (w *worker) settle(c *Conn) {
	h, verdicts := &c.history, c.flow.Settled()
	for !h.packets.empty() {
		frame, end := h.packets.at(h.packets.head).frame, h.packets.head+1
		for end != h.packets.tail && h.packets.at(end).frame == frame {
			end++
		}
		if h.packets.at(end-1).seq > verdicts {
			h.setSettled(frame - 1)
			c.flow.Release(h.packets.at(h.packets.head).seq - 1)
			return
		}
		for ; h.packets.head != end; h.packets.head++ {
			p := h.packets.at(h.packets.head)
			if c.flow.Acked(p.seq) {
				c.acked(p)
			} else {
				w.lost(c, p, end)
			}
			h.inStep.head, h.tracked.head = p.inStepEnd, p.trackedEnd
		}
	}
	h.setSettled(w.sender.frame - 1)
	c.flow.Release(verdicts)
}

func (c *Conn) acked(p *sentPacket) {
	for at := c.history.tracked.head; at != p.trackedEnd; at++ {
		if number := *c.history.tracked.at(at); number&closeMark == 0 {
			c.arrived(number, p.frame)
		} else if ch := &c.channels[number&^closeMark]; ch.is(closing) && p.frame >= ch.baseline {
			c.closed(number &^ closeMark)
		}
	}
}

// lost makes up for a packet. A channel that is also in a later packet that has
// arrived needs nothing, since that one carried the same changes.
func (w *worker) lost(c *Conn, p *sentPacket, later uint32) {
	h := &c.history
	w.stats.PacketsLost++
	missing := w.uncovered(c, p, later)
	for at := h.inStep.head; at != p.inStepEnd; at++ {
		if number := *h.inStep.at(at); missing.has(number) {
			c.missed(number, p)
		}
	}
	for at := h.tracked.head; at != p.trackedEnd; at++ {
		switch number := *h.tracked.at(at); {
		case number&closeMark != 0:
			if c.channels[number&^closeMark].is(closing) {
				c.queueClose(number &^ closeMark)
			}
		case missing.has(number):
			c.missed(number, p)
		}
	}
}

func (s channelSet) empty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

// mark sets to 1 or 0 the bits of the channels, but not the closes, in a stretch of a ring.
func (s channelSet) mark(r *ring[graph.Channel], from, to uint32, on uint64) {
	for at := from; at != to; at++ {
		if number := *r.at(at); number&closeMark == 0 {
			s[number/64] = s[number/64]&^(1<<(number%64)) | on<<(number%64)
		}
	}
}

// uncovered returns the channels whose state was in a lost packet, and in none that
// has arrived of those from position later on.
func (w *worker) uncovered(c *Conn, p *sentPacket, later uint32) channelSet {
	const lookAhead = 16 // a few frames' packets settle nearly every case, and bound the work
	h, set := &c.history, append(w.missing[:0], make(channelSet, len(c.behind))...)
	w.missing = set
	set.mark(&h.inStep, h.inStep.head, p.inStepEnd, 1)
	set.mark(&h.tracked, h.tracked.head, p.trackedEnd, 1)
	for at := later; at != h.packets.tail && at-later < lookAhead && !set.empty(); at++ {
		if before, next := h.packets.at(at-1), h.packets.at(at); c.flow.Acked(next.seq) {
			set.mark(&h.inStep, before.inStepEnd, next.inStepEnd, 0)
			set.mark(&h.tracked, before.trackedEnd, next.trackedEnd, 0)
		}
	}
	return set
}
