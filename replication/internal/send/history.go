package send

import (
	"math/bits"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
)

// A history is the sent-packet history: it remembers which channels were in each packet that is in flight.
type history struct {
	// settled is the last frame whose packets have all been acked, or found lost
	// and made up for.
	settled uint64
	packets ring[sentPacket]
	records ring[sentRecords]
	shipped uint32 // the records from here on are those of the packet being written
}

type sentPacket struct {
	seq        flow.Seq
	frame      uint64
	recordsEnd uint32
}

// sentRecords are those of one kind, on some of 64 neighbouring channels.
type sentRecords struct {
	channels uint64
	word     uint32
	kind     sentKind
}

type sentKind uint8

const (
	sentUpdate sentKind = iota
	sentOpen
	sentClose
)

func (r sentRecords) all(yield func(graph.Channel) bool) {
	for rest := r.channels; rest != 0; rest &= rest - 1 {
		if !yield(graph.Channel(64*r.word) + graph.Channel(bits.TrailingZeros64(rest))) {
			return
		}
	}
}

// note adds to the packet being written.
func (h *history) note(kind sentKind, word uint32, channels uint64) {
	if channels == 0 {
		return
	}
	if h.records.tail != h.shipped {
		if last := h.records.at(h.records.tail - 1); last.kind == kind && last.word == word {
			last.channels |= channels
			return
		}
	}
	h.records.push(sentRecords{channels, word, kind})
}

func (h *history) noteOne(kind sentKind, number graph.Channel) {
	h.note(kind, uint32(number/64), 1<<(number%64))
}

// ship ends that packet.
func (h *history) ship(seq flow.Seq, frame uint64) {
	h.shipped = h.records.tail
	h.packets.push(sentPacket{seq, frame, h.shipped})
}

// settle acts on the verdicts of the packets in flight. It takes a whole frame at a time,
// so that a channel's number is not reused while a packet from its last frame may yet count.
func (w *worker) settle(c *Conn) {
	h, verdicts := &c.history, c.flow.Settled()
	for !h.packets.empty() {
		first, end := h.packets.at(h.packets.head), h.packets.head+1
		for end != h.packets.tail && h.packets.at(end).frame == first.frame {
			end++
		}
		if h.packets.at(end-1).seq > verdicts {
			h.settled = first.frame - 1
			c.flow.Release(first.seq - 1)
			return
		}
		for ; h.packets.head != end; h.packets.head++ {
			w.settlePacket(c, h.packets.at(h.packets.head))
		}
	}
	h.settled = w.sender.frame - 1
	c.flow.Release(verdicts)
}

func (w *worker) settlePacket(c *Conn, p *sentPacket) {
	records, acked := &c.history.records, c.flow.Acked(p.seq)
	if acked {
		c.hasClock = true
	} else {
		w.stats.PacketsLost++
	}
	for ; records.head != p.recordsEnd; records.head++ {
		if acked {
			c.acked(*records.at(records.head), p.frame)
		} else {
			c.lost(*records.at(records.head), p.frame)
		}
	}
}

func (c *Conn) acked(records sentRecords, frame uint64) {
	switch records.kind {
	case sentUpdate:
		c.noteAcked(int(records.word), records.channels, frame)
	case sentOpen:
		for number := range records.all {
			c.arrived(number, frame)
		}
	case sentClose:
		for number := range records.all {
			if ch := &c.channels[number]; ch.is(closing) && frame >= ch.baseline {
				c.closed(number)
			}
		}
	}
}

// lost makes up for some records. A channel that has sent again since needs nothing, as
// the later record carries the same changes.
func (c *Conn) lost(records sentRecords, frame uint64) {
	for number := range records.all {
		switch ch := c.upToDate(number); {
		case records.kind == sentClose:
			if ch.is(closing) {
				c.queueClose(number)
			}
		case ch.is(active) && ch.sentAt == uint32(frame) && frame >= ch.baseline:
			ch.flags &^= openInFlight
			c.replan(number)
		}
	}
}
