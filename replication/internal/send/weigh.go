package send

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Weigh calls add with the bits that each field took in one enter or update of a
// plan that has just been sent. The record's own bits come under "(header)".
func (s *Sender) Weigh(p *graph.Plan, a graph.Actor, number graph.Channel, add func(field string, bits int)) {
	c, o := s.conn(p.Conn), s.actor(a)
	if c == nil || o == nil || c.failure != nil || int(number) >= len(c.channels) || slices.Contains(p.Unsent, number) {
		return
	}
	if snapshot := c.channels[number].snapshot(); snapshot != nil && snapshot.frame != s.frame {
		return // it is counted once, when it is frozen
	}
	w, traits, baseline := s.workers[p.Worker], c.Traits(o), c.baselineUsed(number, o)
	if baseline == 0 && c.sharesLevelData(o) {
		traits |= store.HasLevelData
	}
	enc := w.encode(o, traits, baseline)
	if !enc.any {
		return
	}
	e := &w.cache.encoder
	e.Reset()
	wire.WriteRecordHeader(&e.Out, enc.kind, wire.Channel(number), w.width)
	rest := e.Out.Len() + enc.size
	e.Weigh(o, traits, baseline, func(field string, bits int) {
		add(field, bits)
		rest -= bits
	})
	add("(header)", rest)
}

// baselineUsed returns that of a channel's update in this frame.
func (c *Conn) baselineUsed(number graph.Channel, o *store.Object) uint64 {
	s := c.sender
	switch {
	case c.isOpening(number):
		return 0
	case c.behind.has(number):
		return c.channels[number].baseline
	case !o.HasHistory() && s.shared.ByIndex()[o.Handle().Index].Validity.IsFor(s.frame):
		return max(min(c.history.baseline, s.shared.Baseline()), 1)
	}
	return c.history.baselineFor(o)
}
