package flow

import (
	"encoding/binary"
	"slices"

	"github.com/repgraph/repgraph/netcore"
)

// A parcel travels in one of a fixed number of slots, which is reused only
// once the peer is known to be done with it. Large parcels are held to half the
// slots and to a budget of bytes, so they bound the peer's memory and cannot
// shut out small ones.
const (
	parcelSlots = 256
	smallParcel = 64 << 10
)

// SendParcel queues data, which the peer gets exactly once, in any order, and
// returns its number, counting from 1. It keeps data and only reads it. The
// queue has no bound but the caller's. For data above [Config.MaxParcelOut] it
// returns 0, and [Conn.Tick] then reports Overflow.
func (c *Conn) SendParcel(data []byte) (id uint64) {
	m := c.openMail()
	if limit := c.cfg.maxParcelOut(); len(data) > limit {
		m.fault = reason(netcore.Overflow, "a parcel of %d bytes is above the limit of %d", len(data), limit)
	} else {
		id = m.parcelsOut.add(data)
	}
	c.readMail()
	return id
}

// CancelParcel sends no more of a parcel, and has the peer free its part. The
// peer may still get it whole, from packets already sent. Cancelling a parcel
// that is wholly acked or unknown does nothing.
func (c *Conn) CancelParcel(id uint64) {
	if c.mail != nil {
		c.mail.parcelsOut.cancel(id)
		c.readMail()
	}
}

// NextDelivered pops the number of a parcel that was wholly acked before any
// cancel.
func (c *Conn) NextDelivered() (id uint64, ok bool) {
	if c.news&newsDelivered == 0 {
		return 0, false
	}
	id = c.mail.parcelsOut.delivered.pop()
	c.readMail()
	return id, true
}

// A parcel is a stream of one item.
type parcel struct {
	stream
	id         uint64
	size       int
	unacked    int
	generation uint64 // of its slot; 0 until it has one
	slot       byte
	cancelled  bool
	cancelOwed bool
}

func (p *parcel) large() bool { return p.size > smallParcel }

// head returns how the parcel's chunks of the given kind begin.
func (p *parcel) head(b []byte, kind byte) []byte {
	return binary.AppendUvarint(append(b, kind, p.slot), p.generation)
}

func (p *parcel) lost(part span) {
	if part.size() == 0 {
		p.cancelOwed = true
	} else if !p.cancelled {
		p.lose(part)
	}
}

type parcelSender struct {
	lastID       uint64
	byID         map[uint64]*parcel // neither delivered nor cancelled; never iterated
	small, large queue[*parcel]     // waiting for a slot
	open         []*parcel          // in slots, taking turns
	turn         int
	generations  []uint64 // by slot
	free         []byte   // slots
	largeOpen    int
	budget       int // the bytes left for large parcels
	unacked      int
	delivered    queue[uint64]
}

func (s *parcelSender) add(data []byte) uint64 {
	s.lastID++
	p := &parcel{id: s.lastID, size: len(data), unacked: len(data)}
	p.window = parcelWindow
	p.push(data)
	if s.byID == nil {
		s.byID = make(map[uint64]*parcel)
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

func (s *parcelSender) fillSlots() {
	for len(s.open) < parcelSlots {
		switch {
		case s.large.len() > 0 && s.largeOpen < parcelSlots/2 && s.large.first().size <= s.budget:
			s.seat(s.large.pop())
		case s.small.len() > 0:
			s.seat(s.small.pop())
		default:
			return
		}
	}
}

func (s *parcelSender) seat(p *parcel) {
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

func (s *parcelSender) unseat(p *parcel) {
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

func (s *parcelSender) cancel(id uint64) {
	p := s.byID[id]
	if p == nil {
		return
	}
	delete(s.byID, id)
	s.unacked -= p.unacked
	started := p.next > 0
	p.stream, p.cancelled = stream{}, true
	switch {
	case started:
		p.cancelOwed = true
	case p.generation > 0:
		s.unseat(p)
	default:
		line := &s.small
		if p.large() {
			line = &s.large
		}
		line.remove(slices.Index(line.items(), p))
		s.fillSlots()
	}
}

func (s *parcelSender) waiting() (n int) {
	for _, p := range s.open {
		n += p.waiting()
		if p.cancelOwed {
			n += 2 + varintSize(p.generation)
		}
	}
	return n
}

// appendChunk appends a chunk of the next parcel in turn that has one to send.
// It returns nil if there is none, or if that one does not fit.
func (s *parcelSender) appendChunk(b []byte, limit int) ([]byte, *parcel, span) {
	var scratch [2 + binary.MaxVarintLen64]byte
	for i := range s.open {
		at := (s.turn + i) % len(s.open)
		p, start := s.open[at], len(b)
		var part span
		if p.waiting() > 0 {
			b, part = p.appendChunk(b, p.head(scratch[:0], chunkParcel), limit)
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

func (s *parcelSender) acked(p *parcel, part span) {
	if p.cancelled {
		if part.size() == 0 {
			s.unseat(p)
		}
		return
	}
	p.ack(part)
	lengthEnd := p.end - uint64(p.size)
	n := int(max(part.end, lengthEnd) - max(part.start, lengthEnd))
	p.unacked -= n
	s.unacked -= n
	if _, done := p.pop(); done {
		delete(s.byID, p.id)
		s.delivered.push(p.id)
		s.unseat(p)
	}
}
