package flow

import "github.com/repgraph/repgraph/netcore"

// Send queues a message, which the peer gets exactly once and in order, and
// returns its number, counting from 1. It keeps msg and only reads it, so many
// connections may share one. An error is an Overflow reason, and leaves the
// queue as it was.
func (c *Conn) Send(msg []byte) (id uint64, err error) {
	if limit := c.cfg.maxMessageOut(); len(msg) > limit {
		return 0, reason(netcore.Overflow, "a message of %d bytes is above the limit of %d", len(msg), limit)
	}
	if limit := c.cfg.maxQueue(); c.queued+queueCost(msg) > limit {
		return 0, reason(netcore.Overflow, "more than %d bytes of reliable messages are unacked", limit)
	}
	s := &c.ensureReliable().messagesOut
	s.push(msg)
	s.queued += queueCost(msg)
	c.summarizeReliable()
	return s.delivered + uint64(s.items.len()), nil
}

// Delivered returns the number up to which every message is acked.
func (c *Conn) Delivered() uint64 { return c.delivered }

// Queued returns the bytes of the messages after [Conn.Delivered].
func (c *Conn) Queued() int { return c.queued }

// Next pops a message received, which the caller may keep. A peer whose
// messages are acked and left unread is in the end dropped with Overflow.
func (c *Conn) Next() ([]byte, bool) {
	if c.ready&readyMessage == 0 {
		return nil, false
	}
	return c.popMessage(), true
}

func (c *Conn) popMessage() []byte {
	r := &c.reliable.messagesIn
	msg, end, _ := r.item(r.read, c.cfg.maxMessageIn()) // put has checked it
	gone := r.discard(end)
	r.read, r.whole = end-gone, r.whole-gone
	if r.read == r.whole {
		c.ready &^= readyMessage
	}
	return msg
}

// queueCost charges even for an empty message, so that their number is bounded.
func queueCost(msg []byte) int { return max(len(msg), 1) }

type messageSender struct {
	stream
	delivered uint64
	queued    int
}

func (s *messageSender) acked(part span) {
	s.ack(part)
	for msg, ok := s.pop(); ok; msg, ok = s.pop() {
		s.delivered++
		s.queued -= queueCost(msg)
	}
}

type messageReceiver struct {
	reassembly
	read, whole int // data[read:whole] is whole messages, not yet popped
}

func (r *messageReceiver) put(c *chunk, cfg *Config) error {
	if _, err := r.reassembly.put(c, messageWindow); err != nil {
		return err
	}
	for {
		_, end, err := r.item(r.whole, cfg.maxMessageIn())
		if err != nil {
			return err
		}
		if end == 0 {
			break
		}
		r.whole = end
	}
	if limit := framedSize(cfg.maxMessageIn()) + messageWindow + cfg.maxQueue(); r.whole-r.read > limit {
		return reason(netcore.Overflow, "more than %d bytes of reliable messages are unread", limit)
	}
	return nil
}
