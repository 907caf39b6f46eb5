package hub

import (
	"encoding/binary"
	"iter"
)

// A Queue is packets end to end, each after its length. It takes only the
// memory that its traffic needs, and none anew once it has grown.
type Queue []byte

// push adds a packet, unless the queue would then pass limit bytes.
func (q *Queue) push(packet []byte, limit int) bool {
	if len(*q)+2+len(packet) > limit {
		return false
	}
	*q = append(binary.LittleEndian.AppendUint16(*q, uint16(len(packet))), packet...)
	return true
}

// moveTo replaces dst's packets with q's, and empties q.
func (q *Queue) moveTo(dst *Queue) {
	*dst, *q = append((*dst)[:0], *q...), (*q)[:0]
}

// All yields the packets, oldest first.
func (q Queue) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := q; len(rest) > 0; {
			end := 2 + int(binary.LittleEndian.Uint16(rest))
			if !yield(rest[2:end:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
