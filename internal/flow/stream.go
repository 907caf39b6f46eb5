package flow

import "encoding/binary"

// How far past its first unacked byte a stream may be sent. The receiver holds
// the sender to this, which bounds what one chunk can make it allocate.
const (
	messageWindow    = 256 << 10
	fragmentedWindow = 1 << 20
)

// A stream sends bytes reliably. It knows which have been sent, lost and acked, and
// leaves keeping them to its owner. They are items, each of which follows its length.
type stream struct {
	window uint64

	done, next, end uint64 // all is acked before done, and was sent before next
	ackedAhead      spans
	lost            spans
	lostBytes       int
}

// framedSize is how many bytes of a stream an item of n bytes takes.
func framedSize(n int) int { return varintSize(uint64(n)) + n }

func (s *stream) unsent() span { return span{s.next, min(s.end, s.done+s.window)} }

func (s *stream) waiting() int { return s.lostBytes + s.unsent().size() }

// startChunk appends head and then the offset and length of the most urgent span
// that fits in limit. It returns that span, whose bytes the caller must append. If
// it is empty, nothing was appended.
func (s *stream) startChunk(b, head []byte, limit int) ([]byte, span) {
	part := s.unsent()
	if len(s.lost) > 0 {
		part = s.lost[0]
	}
	room := limit - len(b) - len(head) - varintSize(part.start)
	n := min(part.size(), room-varintSize(uint64(max(room, 0))))
	if n <= 0 {
		return b, span{}
	}
	part.end = part.start + uint64(n)
	if len(s.lost) > 0 {
		s.lost.trim(n)
		s.lostBytes -= n
	} else {
		s.next = part.end
	}
	b = binary.AppendUvarint(append(b, head...), part.start)
	return binary.AppendUvarint(b, uint64(n)), part
}

func (s *stream) ack(part span) {
	s.ackedAhead.add(part)
	if first := s.ackedAhead[0]; first.start == s.done {
		s.done = first.end
		s.ackedAhead.trim(first.size())
	}
}

func (s *stream) lose(part span) {
	s.lost.add(part)
	s.lostBytes += part.size()
}
