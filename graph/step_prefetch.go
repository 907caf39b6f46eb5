package graph

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/prefetch"
)

// This file is the prefetching between a worker's stages. None of it changes a
// result. Each function reads only what the one before it has prefetched.
//
// Many of its tests for nil cannot fail. Without them the compiler would check a
// pointer by reading from it, which waits for the very miss that is to be hidden.

// maxPrefetched bounds each kind of prefetch for one connection. With more to read
// than that, its loops are long enough to overlap their own misses.
const maxPrefetched = 64

func front[T any](s []T) []T { return s[:min(len(s), maxPrefetched)] }

// prefetchAhead is for findWork on the connections that follow the first.
func (g *Graph) prefetchAhead(conns []*conn) {
	const far, near = 8, 4
	if len(conns) > far && conns[far] != nil {
		c := conns[far]
		prefetch.Before(c, &c.planRoom)
	}
	if len(conns) > near {
		c := conns[near]
		if len(c.viewers) > 0 && c.viewers[0].Target.Generation != 0 {
			prefetch.Value(&g.actors[c.viewers[0].Target.Index])
		}
	}
}

// prefetchWatches is for applyCrossings.
func (j *job) prefetchWatches() {
	c := j.conn
	prefetch.Value(&c.planRoom)
	for _, i := range front(j.active) {
		prefetch.Value(&c.watches[i])
	}
	prefetch.Slice(front(c.backlog.buckets))
}

// prefetchBlocks is for cullActive.
func (w *worker) prefetchBlocks(j *job) {
	c := j.conn
	for _, i := range front(j.active) {
		wt, key := &c.watches[i], c.keys[i]
		b, cullOnMove, used := wt.block, key&keyCullOnMove != 0, bits.Len64(wt.held)
		if numbers := wt.channels; cullOnMove && numbers != nil {
			prefetch.Slice(numbers[:used])
		}
		if seen := &w.prefetched[uint8(key)]; b == nil || *seen == b {
			continue // a neighbour has just had it
		} else if cullOnMove {
			*seen = b
			prefetch.Slice(b.actors[:used])
		}
		prefetch.Before(b, &b.bounds)
		if columns := wt.columns; columns != nil && (cullOnMove || j.anchored) {
			prefetch.Value(columns)
		}
	}
	for _, x := range front(j.crossings) {
		wt := &c.watches[x.watch()]
		wt.prefetchSlot(x.slot())
	}
	for _, number := range front(c.confirmed) {
		prefetch.Value(&c.channels[number])
	}
	if len(j.crossings) > 0 {
		prefetch.Slice(front(c.numbers.runs))
	}
}

func (wt *watch) prefetchSlot(slot uint8) {
	if b := wt.block; b != nil {
		prefetch.Value(&b.actors[slot&63])
	}
	if numbers := wt.channels; numbers != nil {
		prefetch.Value(&numbers[slot&63])
	}
}

// prefetchChannels is for makePlan.
func (g *Graph) prefetchChannels(j *job) {
	c, left := j.conn, maxPrefetched
	if c.backlog.len > 0 {
		c.backlog.prefetch()
	}
	for _, i := range front(j.active) {
		wt := &c.watches[i]
		b := wt.block
		if c.keys[i]&keyCullOnMove == 0 {
			for slot := range slotsOf(b.dirty & wt.held) {
				wt.prefetchSlot(slot)
			}
		}
		if pending := wt.pending; pending != nil {
			prefetch.Value(pending)
		}
		for slot := range slotsOf(b.special & wt.held) {
			c.prefetchChannel(wt.channels[slot])
		}
		for slot := range slotsOf((wt.inner&b.live&^wt.vetoed)&^wt.held | wt.held&^wt.outer) {
			left--
			if left < 0 {
				return
			}
			a := b.actors[slot]
			prefetch.Value(&g.actors[a.Index])
			if wt.held>>slot&1 != 0 {
				prefetch.Value(&c.channels[wt.channels[slot]])
				continue
			}
			c.index.prefetch(a)
			if next := c.numbers.likelyNext(b.still); int(next) < len(c.channels) {
				prefetch.Value(&c.channels[next])
			}
		}
	}
	for _, number := range front(c.confirmed) {
		c.index.prefetch(c.channels[number].actor)
	}
	for _, l := range front(c.closing) {
		if l.closeAt <= g.frame {
			prefetch.Value(&c.channels[l.channel])
			prefetch.Value(&g.actors[l.actor])
		}
	}
}

func (t *channelTable) prefetchChannel(number Channel) {
	prefetch.Value(&t.channels[number])
	if int(number) < len(t.backlog.places) {
		prefetch.Value(&t.backlog.places[number])
	}
}

// prefetch is for prefetchFor.
func (b *backlog) prefetch() {
	prefetch.Slice(front(b.spare))
	prefetch.Slice(b.nextChunk[:min(len(b.nextChunk), 4*maxPrefetched)])
}

// prefetchFor is for adding so many entries, and then taking about as many.
func (b *backlog) prefetchFor(n int) {
	const likelyRanks = 24 // those that distance spans, by default
	likely := b.buckets[max(len(b.buckets)-min(n, likelyRanks), 0):]
	for _, in := range likely {
		room := int(-in.end & (chunkLength - 1))
		prefetch.Slice(b.entries[in.end:][:min(room, 1+2*n/len(likely))])
	}
	for _, chunk := range b.spare[max(len(b.spare)-n/chunkLength, 0):] {
		prefetch.Slice(b.entries[chunk*chunkLength:][:chunkLength])
	}
	for _, in := range front(b.buckets) {
		for in.end != 0 {
			entries := b.front(&in)
			prefetch.Slice(entries)
			n -= len(entries)
			if n <= 0 {
				return
			}
			b.skip(&in, len(entries))
		}
	}
}

// prefetchGathered is for gather, whose nodes take long enough for it to arrive.
func (c *conn) prefetchGathered() {
	prefetch.Slice(front(c.gathered))
	prefetch.Slice(front(c.watches))
}

// prefetchMoves is for fileMoves on the blocks that follow the first.
func (g *Graph) prefetchMoves(blocks []*block) {
	if len(blocks) > 2 {
		prefetch.Value(blocks[2])
	}
	if len(blocks) > 1 {
		b := blocks[1]
		prefetch.Indexed(g.actors, b.actors[bits.TrailingZeros64(b.moved)&63:max(bits.Len64(b.moved), 1)])
		if columns := b.columns; columns != nil {
			prefetch.Value(&columns.Points)
		}
	}
}

// likelyNext guesses the number that an actor from a still or a moving block will take.
func (n *channelNumbers) likelyNext(still bool) Channel {
	kind := forMovers
	if still {
		kind = forStill
	}
	if at, found := n.find(kind); found {
		return Channel(at*runLength + bits.TrailingZeros16(^n.runs[at].taken) + 1)
	}
	return 0
}

func (x *channelIndex) prefetch(a Actor) {
	if x.len > 0 {
		prefetch.Value(&x.entries[x.home(hashOf(a))])
	}
}
