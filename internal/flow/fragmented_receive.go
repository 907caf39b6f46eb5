package flow

import "github.com/repgraph/repgraph/netcore"

// NextFragmented pops a fragmented message received, which the caller may keep. Pop
// them all before sending again: unread fragmented messages count against the bound
// on memory, and an ack lets the peer start more.
func (c *Conn) NextFragmented() ([]byte, bool) {
	if c.ready&readyFragmented == 0 {
		return nil, false
	}
	data := c.reliable.fragmentedIn.pop()
	c.summarizeReliable()
	return data, true
}

// fragmentedOverhead is charged for each unread fragmented message, so that empty
// ones count.
const fragmentedOverhead = 64

// maxHeld is the most that an honest sender can have in its slots at once.
func maxHeld(maxFragmented int) int {
	return 2*maxFragmented + fragmentedSlots*(smallFragmented+fragmentedOverhead)
}

type fragmentedReceiver struct {
	slots []fragmentedSlot
	whole queue[[]byte]
	held  int // bytes in slots and in whole
}

type fragmentedSlot struct {
	reassembly
	generation uint64
	closed     bool // this generation is whole or cancelled
}

func (r *fragmentedReceiver) put(c *chunk, maxFragmented int) error {
	if maxFragmented <= 0 {
		return reason(netcore.Broken, "a fragmented message was sent to a side that takes none")
	}
	for len(r.slots) <= int(c.slot) {
		r.slots = append(r.slots, fragmentedSlot{})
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
	growth, err := s.put(c, fragmentedWindow)
	if err != nil {
		return err
	}
	r.held += growth
	data, end, err := s.item(0, maxFragmented)
	if err != nil {
		return err
	}
	if end > 0 {
		if end != len(s.data) {
			return reason(netcore.Broken, "a fragmented message runs past its length")
		}
		r.close(s)
		r.whole.push(data)
		r.held += len(data) + fragmentedOverhead
	}
	if limit := maxHeld(maxFragmented); r.held > limit {
		return reason(netcore.Overflow, "more than %d bytes of fragmented messages are unfinished or unread", limit)
	}
	return nil
}

func (r *fragmentedReceiver) close(s *fragmentedSlot) {
	r.held -= len(s.data)
	s.reassembly, s.closed = reassembly{}, true
}

func (r *fragmentedReceiver) pop() []byte {
	data := r.whole.pop()
	r.held -= len(data) + fragmentedOverhead
	return data
}
