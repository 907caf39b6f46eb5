package flow

import "github.com/repgraph/repgraph/netcore"

// NextParcel pops a parcel received, which the caller may keep. Pop them all
// before sending again: unread parcels count against the bound on memory, and
// an ack lets the peer start more.
func (c *Conn) NextParcel() ([]byte, bool) {
	if c.news&newsParcel == 0 {
		return nil, false
	}
	data := c.mail.parcelsIn.pop()
	c.readMail()
	return data, true
}

// parcelOverhead is charged for each unread parcel, so that empty ones count.
const parcelOverhead = 64

// maxHeld is the most that an honest sender can have in its slots at once.
func maxHeld(maxParcel int) int { return 2*maxParcel + parcelSlots*(smallParcel+parcelOverhead) }

type parcelReceiver struct {
	slots []parcelSlot
	whole queue[[]byte]
	held  int // bytes in slots and in whole
}

type parcelSlot struct {
	assembly
	generation uint64
	closed     bool // this generation is whole or cancelled
}

func (r *parcelReceiver) put(c *chunk, maxParcel int) error {
	if maxParcel <= 0 {
		return reason(netcore.Broken, "a parcel was sent to a side that takes none")
	}
	for len(r.slots) <= int(c.slot) {
		r.slots = append(r.slots, parcelSlot{})
	}
	s := &r.slots[c.slot]
	if c.generation > s.generation {
		r.close(s)
		s.generation, s.closed = c.generation, false
	}
	if c.generation < s.generation || s.closed {
		return nil
	}
	if c.kind == chunkCancel {
		r.close(s)
		return nil
	}
	growth, err := s.put(c, parcelWindow)
	if err != nil {
		return err
	}
	r.held += growth
	data, end, err := s.item(0, maxParcel)
	if err != nil {
		return err
	}
	if end > 0 {
		if end != len(s.data) {
			return reason(netcore.Broken, "a parcel runs past its length")
		}
		r.close(s)
		r.whole.push(data)
		r.held += len(data) + parcelOverhead
	}
	if limit := maxHeld(maxParcel); r.held > limit {
		return reason(netcore.Overflow, "more than %d bytes of parcels are unfinished or unread", limit)
	}
	return nil
}

func (r *parcelReceiver) close(s *parcelSlot) {
	r.held -= len(s.data)
	s.assembly, s.closed = assembly{}, true
}

func (r *parcelReceiver) pop() []byte {
	data := r.whole.pop()
	r.held -= len(data) + parcelOverhead
	return data
}
