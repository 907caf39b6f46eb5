package flow

import (
	"math/bits"

	"github.com/repgraph/repgraph/netcore"
)

// An reassembly puts a [stream] back together from chunks in any order. Bytes
// that are in order are never written again, so items are handed out in place.
type reassembly struct {
	start   uint64   // the stream offset of data[0]
	data    []byte   // up to the furthest byte received
	have    []uint64 // a bit for each byte of data
	ordered int      // how much of data has no holes
}

// put stores a chunk's bytes, and returns by how much data grew.
func (a *reassembly) put(c *chunk, window uint64) (int, error) {
	front, end := a.start+uint64(a.ordered), c.offset+uint64(len(c.data))
	if end <= front {
		return 0, nil
	}
	if end > front+window {
		return 0, reason(netcore.Broken, "reliable data runs more than %d bytes ahead", window)
	}
	from, to := int(max(c.offset, front)-a.start), int(end-a.start)
	growth := max(to-len(a.data), 0)
	a.data = append(a.data, make([]byte, growth)...)
	a.have = append(a.have, make([]uint64, len(a.data)/64+1-len(a.have))...)
	copy(a.data[from:to], c.data[len(c.data)-(to-from):])

	for from < to {
		n := min(to-from, 64-from%64)
		a.have[from/64] |= ^uint64(0) >> (64 - n) << (from % 64)
		from += n
	}
	word := a.ordered / 64
	for a.have[word] == ^uint64(0) { // the last word is never full
		word++
	}
	a.ordered = word*64 + bits.TrailingZeros64(^a.have[word])
	return growth, nil
}

// item returns the item that starts at data[at], and where it ends. The end is
// 0 if it has not all come.
func (a *reassembly) item(at, maxSize int) (data []byte, end int, err error) {
	size, rest, ok := parseVarint(a.data[at:a.ordered])
	switch {
	case !ok && a.ordered-at >= maxVarintSize:
		return nil, 0, reason(netcore.Broken, "reliable data has a malformed length")
	case size > uint64(maxSize):
		return nil, 0, reason(netcore.Flooding, "%d bytes were sent in one piece; the limit is %d", size, maxSize)
	case !ok || size > uint64(len(rest)):
		return nil, 0, nil
	}
	return rest[:size:size], a.ordered - len(rest) + int(size), nil
}

// discard forgets up to n ordered bytes from the front, and returns how many.
func (a *reassembly) discard(n int) int {
	n -= n % 64
	a.start += uint64(n)
	a.data, a.have, a.ordered = a.data[n:], a.have[n/64:], a.ordered-n
	if len(a.data) < 64 && n+cap(a.data) > 4096 { // let go of a large buffer
		a.data, a.have = append([]byte(nil), a.data...), append([]uint64(nil), a.have...)
	}
	return n
}
