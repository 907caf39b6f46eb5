package flow

import (
	"encoding/binary"
	"slices"

	"github.com/repgraph/repgraph/netcore"
)

// A fragmented message travels in one of a fixed number of slots, which is reused only
// once the peer is known to be done with it. Large fragmented messages are held to half the
// slots and to a budget of bytes, so they bound the peer's memory and cannot
// shut out small ones.
const (
	fragmentedSlots = 256
	smallFragmented = 64 << 10
)

// SendFragmented queues data, which the peer gets exactly once, in any order, and
// returns its number, counting from 1. It keeps data and only reads it. The
// queue has no bound but the caller's. For data above [Config.MaxFragmentedOut] it
// returns 0, and [Conn.Tick] then reports Overflow.
func (c *Conn) SendFragmented(data []byte) (id uint64) {
	m := c.ensureReliable()
	if limit := c.cfg.maxFragmentedOut(); len(data) > limit {
		m.fault = reason(netcore.Overflow, "a fragmented message of %d bytes is above the limit of %d", len(data), limit)
	} else {
		id = m.fragmentedOut.add(data)
	}
	c.summarizeReliable()
	return id
}

// CancelFragmented sends no more of a fragmented message, and has the peer free its
// part. The peer may still get it whole, from packets already sent. Cancelling a
// fragmented message that is wholly acked or unknown does nothing.
func (c *Conn) CancelFragmented(id uint64) {
	if c.reliable != nil {
		c.reliable.fragmentedOut.cancel(id)
		c.summarizeReliable()
	}
}

// NextDelivered pops the number of a fragmented message that was wholly acked before any
// cancel.
func (c *Conn) NextDelivered() (id uint64, ok bool) {
	if c.ready&readyDelivered == 0 {
		return 0, false
	}
	id = c.reliable.fragmentedOut.delivered.pop()
	c.summarizeReliable()
	return id, true
}

// A fragmentedMessage is a stream of one item.
type fragmentedMessage struct {
	stream
	data       []byte
	id         uint64
	size       int
	unacked    int
	generation uint64 // of its slot; 0 until it has one
	slot       byte
	cancelled  bool
	cancelOwed bool
}

func (p *fragmentedMessage) large() bool { return p.size > smallFragmented }

// head returns how the fragmented message's chunks of the given kind begin.
func (p *fragmentedMessage) head(b []byte, kind byte) []byte {
	return binary.AppendUvarint(append(b, kind, p.slot), p.generation)
}

// appendPart appends a part of its stream, which is its length and then its data.
func (p *fragmentedMessage) appendPart(b []byte, part span) []byte {
	var scratch [binary.MaxVarintLen64]byte
	length := binary.AppendUvarint(scratch[:0], uint64(p.size))
	dataAt := uint64(len(length))
	b = append(b, length[min(part.start, dataAt):min(part.end, dataAt)]...)
	return append(b, p.data[max(part.start, dataAt)-dataAt:max(part.end, dataAt)-dataAt]...)
}

func (p *fragmentedMessage) lost(part span) {
	if part.size() == 0 {
		p.cancelOwed = true
	} else if !p.cancelled {
		p.lose(part)
	}
}

type fragmentedSender struct {
	lastID       uint64
	byID         map[uint64]*fragmentedMessage // neither delivered nor cancelled; never iterated
	small, large queue[*fragmentedMessage]     // waiting for a slot
	open         []*fragmentedMessage          // in slots, taking turns
	turn         int
	generations  []uint64 // by slot
	free         []byte   // slots
	largeOpen    int
	budget       int // the bytes left for large fragmented messages
	unacked      int
	delivered    queue[uint64]
}

func (s *fragmentedSender) add(data []byte) uint64 {
	s.lastID++
	p := &fragmentedMessage{id: s.lastID, data: data, size: len(data), unacked: len(data)}
	p.stream = stream{window: fragmentedWindow, end: uint64(framedSize(len(data)))}
	if s.byID == nil {
		s.byID = make(map[uint64]*fragmentedMessage)
	}
	s.byID[p.id] = p
	s.unacked += p.size
	if p.large() {
		s.large.push(p)
	} else {
		s.small.push(p)
	}
	s.fillSlots()
	return p.id
}

func (s *fragmentedSender) fillSlots() {
	for len(s.open) < fragmentedSlots {
		switch {
		case s.large.len() > 0 && s.largeOpen < fragmentedSlots/2 && s.large.first().size <= s.budget:
			s.assignSlot(s.large.pop())
		case s.small.len() > 0:
			s.assignSlot(s.small.pop())
		default:
			return
		}
	}
}

func (s *fragmentedSender) assignSlot(p *fragmentedMessage) {
	if last := len(s.free) - 1; last >= 0 {
		p.slot, s.free = s.free[last], s.free[:last]
	} else {
		p.slot, s.generations = byte(len(s.generations)), append(s.generations, 0)
	}
	s.generations[p.slot]++
	p.generation = s.generations[p.slot]
	s.open = slices.Insert(s.open, s.turn, p) // last in turn, or newcomers could starve the rest
	s.turn++
	if p.large() {
		s.largeOpen++
		s.budget -= p.size
	}
}

func (s *fragmentedSender) freeSlot(p *fragmentedMessage) {
	i := slices.Index(s.open, p)
	s.open = slices.Delete(s.open, i, i+1)
	if i < s.turn {
		s.turn--
	}
	s.free = append(s.free, p.slot)
	if p.large() {
		s.largeOpen--
		s.budget += p.size
	}
	s.fillSlots()
}

func (s *fragmentedSender) cancel(id uint64) {
	p := s.byID[id]
	if p == nil {
		return
	}
	delete(s.byID, id)
	s.unacked -= p.unacked
	started := p.next > 0
	p.stream, p.data, p.cancelled = stream{}, nil, true
	switch {
	case started:
		p.cancelOwed = true
	case p.generation > 0:
		s.freeSlot(p)
	default:
		line := &s.small
		if p.large() {
			line = &s.large
		}
		line.remove(slices.Index(line.items(), p))
		s.fillSlots()
	}
}

func (s *fragmentedSender) waiting() (n int) {
	for _, p := range s.open {
		n += p.waiting()
		if p.cancelOwed {
			n += 2 + varintSize(p.generation)
		}
	}
	return n
}

// appendChunk appends a chunk of the next fragmented message in turn that has one to send.
// It returns nil if there is none, or if that one does not fit.
func (s *fragmentedSender) appendChunk(b []byte, limit int) ([]byte, *fragmentedMessage, span) {
	var scratch [2 + binary.MaxVarintLen64]byte
	for i := range s.open {
		at := (s.turn + i) % len(s.open)
		p, start := s.open[at], len(b)
		var part span
		if p.waiting() > 0 {
			b, part = p.startChunk(b, p.head(scratch[:0], chunkFragmented), limit)
			b = p.appendPart(b, part)
		} else if !p.cancelOwed {
			continue
		} else if head := p.head(scratch[:0], chunkCancel); start+len(head) <= limit {
			b, p.cancelOwed = append(b, head...), false
		}
		if len(b) == start {
			break
		}
		s.turn = at + 1
		return b, p, part
	}
	return b, nil, span{}
}

func (s *fragmentedSender) acked(p *fragmentedMessage, part span) {
	if p.cancelled {
		if part.size() == 0 {
			s.freeSlot(p)
		}
		return
	}
	p.ack(part)
	lengthEnd := p.end - uint64(p.size)
	n := int(max(part.end, lengthEnd) - max(part.start, lengthEnd))
	p.unacked -= n
	s.unacked -= n
	if p.done == p.end {
		delete(s.byID, p.id)
		s.delivered.push(p.id)
		s.freeSlot(p)
	}
}
