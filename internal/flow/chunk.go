package flow

import (
	"encoding/binary"
	"math/bits"
)

// The kinds of chunk.
const (
	chunkMessages   = iota // bytes of the stream of messages
	chunkFragmented        // bytes of one fragmented message's stream
	chunkCancel            // the end of a fragmented message that will not be finished
)

// maxVarintSize keeps every number within 49 bits, which JavaScript holds.
const maxVarintSize = 7

// MinRoom is the room in which [Conn.Finish] is sure to make progress.
const MinRoom = 2 + 2*maxVarintSize + 2 + 1 + footerSize

// A chunk is a piece of reliable data, as it lies in a packet.
type chunk struct {
	kind       byte
	slot       byte
	generation uint64
	offset     uint64
	data       []byte
}

// parseChunk takes the first chunk off b, which is not empty.
func parseChunk(b []byte) (c chunk, rest []byte, ok bool) {
	c.kind, b = b[0], b[1:]
	if c.kind > chunkCancel || len(b) == 0 {
		return c, nil, false
	}
	if c.kind != chunkMessages {
		c.slot = b[0]
		c.generation, b, ok = parseVarint(b[1:])
		if !ok || c.kind == chunkCancel {
			return c, b, ok
		}
	}
	c.offset, b, ok = parseVarint(b)
	if !ok {
		return c, nil, false
	}
	size, b, ok := parseVarint(b)
	if !ok || size == 0 || size > uint64(len(b)) {
		return c, nil, false
	}
	c.data = b[:size]
	return c, b[size:], true
}

func validChunks(b []byte) bool {
	ok := true
	for ok && len(b) > 0 {
		_, b, ok = parseChunk(b)
	}
	return ok
}

func parseVarint(b []byte) (v uint64, rest []byte, ok bool) {
	v, n := binary.Uvarint(b[:min(len(b), maxVarintSize)])
	if n <= 0 {
		return 0, nil, false
	}
	return v, b[n:], true
}

func varintSize(v uint64) int { return (bits.Len64(v|1) + 6) / 7 }
