package flow

import (
	"encoding/binary"

	"github.com/repgraph/repgraph/netcore"
)

// Send queues a message, which the peer gets exactly once and in order, and
// returns its number, counting from 1. It copies msg. An error is an Overflow
// reason, and leaves the queue as it was.
func (c *Conn) Send(msg []byte) (id uint64, err error) {
	if limit := c.cfg.maxMessageOut(); len(msg) > limit {
		return 0, reason(netcore.Overflow, "a message of %d bytes is above the limit of %d", len(msg), limit)
	}
	if limit := c.cfg.maxQueue(); c.queued+queueCost(len(msg)) > limit {
		return 0, reason(netcore.Overflow, "more than %d bytes of reliable messages are unacked", limit)
	}
	s := &c.ensureReliable().messagesOut
	s.push(msg)
	c.summarizeReliable()
	return s.last, nil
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
func queueCost(size int) int { return max(size, 1) }

// A messageSender keeps its messages end to end, as they lie in the stream. So one
// costs no allocation, and a chunk of many is one copy.
type messageSender struct {
	stream
	framed          queue[byte] // those after delivered, each behind its length
	delivered, last uint64
	queued          int
}

func (s *messageSender) push(msg []byte) {
	size := framedSize(len(msg))
	room := s.framed.extend(size)
	copy(room[binary.PutUvarint(room, uint64(len(msg))):], msg)
	s.end += uint64(size)
	s.queued += queueCost(len(msg))
	s.last++
}

// start returns the offset in the stream of the first message that is kept.
func (s *messageSender) start() uint64 { return s.end - uint64(s.framed.len()) }

func (s *messageSender) appendChunk(b []byte, limit int) ([]byte, span) {
	b, part := s.startChunk(b, []byte{chunkMessages}, limit)
	if part.size() == 0 {
		return b, part
	}
	return append(b, s.framed.items()[part.start-s.start():][:part.size()]...), part
}

// acked lets go of the messages that are now acked along with all before them.
func (s *messageSender) acked(part span) {
	s.ack(part)
	done, whole := s.framed.items()[:s.done-s.start()], 0
	for {
		size, n := binary.Uvarint(done[whole:])
		if n == 0 || whole+n+int(size) > len(done) {
			break
		}
		whole += n + int(size)
		s.queued -= queueCost(int(size))
		s.delivered++
	}
	s.framed.discard(whole)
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
	// The queue's limit may be the largest int, so nothing is added to it until it is passed.
	if slack := framedSize(cfg.maxMessageIn()) + messageWindow; r.whole-r.read-slack > cfg.maxQueue() {
		return reason(netcore.Overflow, "more than %d bytes of reliable messages are unread", slack+cfg.maxQueue())
	}
	return nil
}

// Opening returns the first byte of a connection's first message, if a packet has that.
func Opening(packet []byte) (first byte, found bool) {
	l, ok := parseLayout(packet)
	p := Packet{raw: packet, packetLayout: l}
	if !ok || !p.has(flagChunks) {
		return 0, false
	}
	for rest := p.chunks(); ok && len(rest) > 0; {
		var c chunk
		if c, rest, ok = parseChunk(rest); ok && c.kind == chunkMessages && c.offset == 0 {
			if _, body, ok := parseVarint(c.data); ok && len(body) > 0 {
				return body[0], true
			}
		}
	}
	return 0, false
}
