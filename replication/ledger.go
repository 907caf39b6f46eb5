package replication

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
)

// A ledger remembers which channels were in each packet that is in flight.
type ledger struct {
	// settled is the last frame whose packets have all been acked, or found lost
	// and made up for.
	settled graph.Frame
	// base is that of the channels in step. It is settled, or earlier while
	// packets with updates that waited a few frames are in flight.
	base    graph.Frame
	lateAt  graph.Frame // the last frame that had such a packet
	packets ring[sentPacket]
	plain   ring[graph.Channel] // those that were in step; read only after a loss
	tracked ring[graph.Channel] // those that wait for the ack; closes have closeMark
}

const closeMark graph.Channel = 1 << 31

type sentPacket struct {
	seq                  flow.Seq
	frame                graph.Frame
	plainEnd, trackedEnd uint32
	waited               uint32 // the longest that any of its plain updates did
}

// base returns a frame whose state the client has, of every plain channel in
// the packet, even if the packet is lost.
func (p *sentPacket) base() graph.Frame { return p.frame - graph.Frame(p.waited) - 1 }

// A ring is a queue whose items keep their positions, which count up and wrap.
type ring[T any] struct {
	items      []T // a power of two of them
	head, tail uint32
}

func (r *ring[T]) at(position uint32) *T { return &r.items[position&uint32(len(r.items)-1)] }

func (r *ring[T]) empty() bool { return r.head == r.tail }

// reserve makes room for n more items.
func (r *ring[T]) reserve(n int) {
	if int(r.tail-r.head)+n > len(r.items) {
		r.grow(n)
	}
}

func (r *ring[T]) grow(n int) {
	old, size := *r, max(len(r.items), 8)
	for size < int(r.tail-r.head)+n {
		size *= 2
	}
	r.items = make([]T, size)
	for at := r.head; at != r.tail; at++ {
		*r.at(at) = *old.at(at)
	}
}

func (r *ring[T]) push(item T) {
	r.reserve(1)
	*r.at(r.tail) = item
	r.tail++
}

// pushAll is for items that there is room for.
func (r *ring[T]) pushAll(items []T) {
	n := copy(r.items[r.tail&uint32(len(r.items)-1):], items)
	copy(r.items, items[n:])
	r.tail += uint32(len(items))
}

func (l *ledger) record(seq flow.Seq, frame graph.Frame, waited uint32) {
	l.packets.push(sentPacket{seq, frame, l.plain.tail, l.tracked.tail, waited})
	if waited > 0 {
		l.lateAt = frame
	}
}

func (l *ledger) setSettled(frame graph.Frame) {
	l.settled, l.base = frame, frame
	for at := l.packets.head; l.lateAt > frame && at != l.packets.tail; at++ {
		l.base = min(l.base, l.packets.at(at).base())
	}
}

// baseFor returns the base of an actor's channel, if that is in step.
func (l *ledger) baseFor(o *object) graph.Frame {
	if o.store.table.HasHistory() { // its updates that waited are never plain
		return l.settled
	}
	return l.base
}

// settle acts on the verdicts of the packets in flight, a whole frame at a time.
func (w *sender) settle(c *Conn) {
	l, verdicts := &c.ledger, c.flow.Settled()
	for !l.packets.empty() {
		frame, end := l.packets.at(l.packets.head).frame, l.packets.head+1
		for end != l.packets.tail && l.packets.at(end).frame == frame {
			end++
		}
		if l.packets.at(end-1).seq > verdicts {
			l.setSettled(frame - 1)
			c.flow.Release(l.packets.at(l.packets.head).seq - 1)
			return
		}
		for ; l.packets.head != end; l.packets.head++ {
			p := l.packets.at(l.packets.head)
			if c.flow.Acked(p.seq) {
				c.acked(p)
			} else {
				w.lost(c, p, end)
			}
			l.plain.head, l.tracked.head = p.plainEnd, p.trackedEnd
		}
	}
	l.setSettled(w.server.frame - 1)
	c.flow.Release(verdicts)
}

func (c *Conn) acked(p *sentPacket) {
	for at := c.ledger.tracked.head; at != p.trackedEnd; at++ {
		if number := *c.ledger.tracked.at(at); number&closeMark == 0 {
			c.arrived(number, p.frame)
		} else if ch := &c.channels[number&^closeMark]; ch.is(closing) && p.frame >= ch.base {
			c.closed(number &^ closeMark)
		}
	}
}

// lost makes up for a packet. A channel that is also in a later packet that has
// arrived needs nothing, since that one carried the same changes.
func (w *sender) lost(c *Conn, p *sentPacket, later uint32) {
	l := &c.ledger
	w.stats.PacketsLost++
	missing := w.uncovered(c, p, later)
	for at := l.plain.head; at != p.plainEnd; at++ {
		if number := *l.plain.at(at); missing.has(number) {
			c.missed(number, p)
		}
	}
	for at := l.tracked.head; at != p.trackedEnd; at++ {
		switch number := *l.tracked.at(at); {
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
func (w *sender) uncovered(c *Conn, p *sentPacket, later uint32) channelSet {
	const lookAhead = 16 // a few frames' packets settle nearly every case, and bound the work
	l, set := &c.ledger, append(w.missing[:0], make(channelSet, len(c.behind))...)
	w.missing = set
	set.mark(&l.plain, l.plain.head, p.plainEnd, 1)
	set.mark(&l.tracked, l.tracked.head, p.trackedEnd, 1)
	for at := later; at != l.packets.tail && at-later < lookAhead && !set.empty(); at++ {
		if before, next := l.packets.at(at-1), l.packets.at(at); c.flow.Acked(next.seq) {
			set.mark(&l.plain, before.plainEnd, next.plainEnd, 0)
			set.mark(&l.tracked, before.trackedEnd, next.trackedEnd, 0)
		}
	}
	return set
}
