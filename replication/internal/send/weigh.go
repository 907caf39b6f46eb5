package send

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/wire"
)

// Weigh calls add with the bits that each field took in one enter or update of a
// plan that has just been sent. The record's own bits come under "(header)".
func (s *Sender) Weigh(p *graph.Plan, a graph.Actor, number graph.Channel, add func(field string, bits int)) {
	c, o := s.conn(p.Conn), s.actor(a)
	if c == nil || o == nil || c.failure != nil || int(number) >= len(c.channels) || slices.Contains(p.Unsent, number) {
		return
	}
	if snapshot := c.snapshotOf(number); snapshot != nil && snapshot.frame != s.frame {
		return // it is counted once, when it is frozen
	}
	if c.channels[number].isHeld() {
		return
	}
	w := s.workers[p.Worker]
	to, baseline := c.viewOf(c.upToDate(number), o)
	enc := w.encode(o, to, baseline)
	if !enc.any {
		return
	}
	e, rest := &w.encoder, enc.size+wire.RecordHeaderBits(w.width)
	if enc.kind == wire.RecordUpdate {
		rest = enc.size + c.gapBits(number)
	}
	e.Weigh(o, to, baseline, func(field string, bits int) {
		add(field, bits)
		rest -= bits
	})
	add("(header)", rest)
}

// gapBits returns what a channel's place in this frame's run took, if the nearest channel
// below it that had state to send was in the run too.
func (c *Conn) gapBits(number graph.Channel) int {
	last := number - 1
	for last > 0 && c.upToDate(last).sentAt != uint32(c.sender.frame) {
		last--
	}
	return int(wire.Gap(uint32(number - last)).Len())
}
