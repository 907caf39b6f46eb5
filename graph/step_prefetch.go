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

// mostWarmed bounds each kind of prefetch for one connection. With more to read
// than that, its loops are long enough to overlap their own misses.
const mostWarmed = 64

func front[T any](s []T) []T { return s[:min(len(s), mostWarmed)] }

// warmConns is for the next batch. Here that read is left in: idle worlds are
// measurably quicker with it.
func warmConns(conns []*conn) {
	for _, c := range conns[:min(len(conns), batchSize)] {
		prefetch.Before(c, &c.named)
	}
}

// warmViews is for look.
func (g *Graph) warmViews(c *conn) {
	prefetch.Slice(front(c.keys))
	if len(c.viewers) > 0 && c.viewers[0].Target.Generation != 0 {
		prefetch.Value(&g.actors[c.viewers[0].Target.Index])
	}
	if c.walking {
		c.anchor.shell.warm()
	}
	prefetch.Slice(front(c.backlog.buckets))
	prefetch.Slice(front(c.lingering))
	prefetch.Slice(front(c.confirmed))
}

// warmWatches is for cross.
func (j *job) warmWatches() {
	c := j.conn
	for _, i := range front(j.woken) {
		prefetch.Value(&c.watches[i])
	}
	if len(j.woken) > 0 {
		prefetch.Slice(front(c.marks))
		prefetch.Next(c.waiting)
	}
	for _, number := range front(c.confirmed) {
		prefetch.Value(&c.channels[number])
	}
}

// warmBlocks is for cullWoken.
func (w *worker) warmBlocks(j *job) {
	c := j.conn
	for _, i := range front(j.woken) {
		wt, key := &c.watches[i], c.keys[i]
		b, restless, used := wt.block, key&keyRestless != 0, bits.Len64(wt.held)
		if numbers := wt.channels; restless && numbers != nil {
			prefetch.Slice(numbers[:used])
		}
		if seen := &w.warmed[uint8(key)]; b == nil || *seen == b {
			continue // a neighbour has just had it
		} else if restless {
			*seen = b
			prefetch.Slice(b.actors[:used])
		}
		prefetch.Before(b, &b.bounds)
		if columns := wt.columns; columns != nil && (restless || j.anchored) {
			prefetch.Before(columns, &columns.leave)
		}
	}
	for _, x := range front(j.crossings) {
		wt := &c.watches[x.watch()]
		wt.warmSlot(x.slot())
	}
	for _, number := range front(c.confirmed) {
		c.index.warm(c.channels[number].actor.Index)
	}
	if len(j.crossings) > 0 {
		prefetch.Slice(c.numbers.free[max(len(c.numbers.free)-1, 0):])
	}
}

func (wt *watch) warmSlot(slot uint8) {
	if b := wt.block; b != nil {
		prefetch.Value(&b.actors[slot&63])
	}
	if numbers := wt.channels; numbers != nil {
		prefetch.Value(&numbers[slot&63])
	}
}

// warmChannels is for makePlan.
func (g *Graph) warmChannels(j *job) {
	c, left := j.conn, mostWarmed
	if b := &c.backlog; b.len > len(b.debts)/4 {
		prefetch.Slice(b.debts[:min(len(b.debts), 16*mostWarmed)])
	}
	for _, i := range front(j.woken) {
		wt := &c.watches[i]
		b := wt.block
		if c.keys[i]&keyRestless == 0 {
			for slot := range slotsOf(b.dirty & wt.held) {
				wt.warmSlot(slot)
			}
		}
		if wt.paced {
			for slot := range slotsOf(b.dirty & wt.held) {
				prefetch.Value(&c.channels[wt.channels[slot]])
			}
		}
		for slot := range slotsOf((wt.inner&b.live&^wt.barred)&^wt.held | wt.held&^wt.outer) {
			left--
			if left < 0 {
				return
			}
			index := b.actors[slot].Index
			prefetch.Value(&g.actors[index])
			if wt.held>>slot&1 != 0 {
				prefetch.Value(&c.channels[wt.channels[slot]])
				continue
			}
			c.index.warm(index)
			if len(c.numbers.free) > 0 {
				prefetch.Value(&c.channels[c.numbers.free[len(c.numbers.free)-1]+1])
			}
		}
	}
	for _, l := range front(c.lingering) {
		if l.closeAt <= g.frame {
			prefetch.Value(&c.channels[l.channel])
			prefetch.Value(&g.actors[l.actor])
		}
	}
}

// warmNamings is for gather, whose nodes take long enough for it to arrive.
func (c *conn) warmNamings() {
	prefetch.Slice(front(c.named))
	prefetch.Slice(front(c.watches))
}

// warmMoves is for moveUsual.
func (g *Graph) warmMoves(moves []Move) {
	for i := range moves {
		if index := moves[i].Actor.Index; int(index) < len(g.actors) {
			actor := &g.actors[index]
			if b := actor.block; b != nil {
				if columns := b.columns; columns != nil {
					prefetch.Strided(&columns.X[actor.slot&63], len(columns.X), 3)
				}
			}
		}
	}
}

func (x *channelIndex) warm(actor uint32) {
	if x.len > 0 {
		prefetch.Value(&x.entries[x.home(actor)])
	}
}

func (s *shell) warm() {
	for i := range front(s.blocks) {
		b := &s.blocks[i]
		if n := s.len - 64*i; n > 32 {
			prefetch.Value(b)
		} else {
			prefetch.Before(b, &b.X[n])
			prefetch.Slice(b.Y[:n])
			prefetch.Slice(b.Z[:n])
			prefetch.Slice(b.radii[:n])
			prefetch.Slice(b.points[:n])
		}
	}
}
