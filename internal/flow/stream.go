package flow

import (
	"encoding/binary"
	"sort"
)

// How far past its first unacked byte a stream may be sent. The receiver holds
// the sender to this, which bounds what one chunk can make it allocate.
const (
	messageWindow    = 256 << 10
	fragmentedWindow = 1 << 20
)

// A stream sends items reliably, as one sequence of bytes in which each item
// follows its length. It refers to the items and never copies or changes them.
type stream struct {
	items  queue[item] // those not yet acked along with all before them
	window uint64

	done, next, end uint64 // all is acked before done, and was sent before next
	ackedAhead      spans
	lost            spans
	lostBytes       int
}

type item struct {
	data []byte
	end  uint64
}

// framedSize is how many bytes of a stream an item of n bytes takes.
func framedSize(n int) int { return varintSize(uint64(n)) + n }

func (s *stream) push(data []byte) {
	s.end += uint64(framedSize(len(data)))
	s.items.push(item{data, s.end})
}

// pop removes the oldest item, if it is wholly acked.
func (s *stream) pop() ([]byte, bool) {
	if s.items.len() == 0 || s.items.first().end > s.done {
		return nil, false
	}
	return s.items.pop().data, true
}

func (s *stream) unsent() span { return span{s.next, min(s.end, s.done+s.window)} }

func (s *stream) waiting() int { return s.lostBytes + s.unsent().size() }

// appendChunk appends head and then the offset, length and bytes of the most
// urgent span, without growing b past limit. It returns that span, which is
// empty if nothing was appended.
func (s *stream) appendChunk(b, head []byte, limit int) ([]byte, span) {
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
	return s.appendBytes(binary.AppendUvarint(b, uint64(n)), part), part
}

func (s *stream) appendBytes(b []byte, part span) []byte {
	items := s.items.items()
	i := sort.Search(len(items), func(i int) bool { return items[i].end > part.start })
	for ; part.start < part.end; i++ {
		it := items[i]
		dataAt := it.end - uint64(len(it.data))
		if part.start < dataAt {
			var scratch [binary.MaxVarintLen64]byte
			length := binary.AppendUvarint(scratch[:0], uint64(len(it.data)))
			b = part.consume(b, length, dataAt)
		}
		if part.start < part.end {
			b = part.consume(b, it.data, it.end)
		}
	}
	return b
}

// consume appends as much of the front of s as lies in src, which ends at the
// stream offset srcEnd, and takes that off s.
func (s *span) consume(b, src []byte, srcEnd uint64) []byte {
	src = src[len(src)-int(srcEnd-s.start):]
	src = src[:min(len(src), s.size())]
	s.start += uint64(len(src))
	return append(b, src...)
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
