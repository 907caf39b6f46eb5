package send

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A snapshot is one record, frozen at a frame and delivered reliably, as a fragmented
// message. It is for
// state that is larger than a packet, or that a call or a tear-off depends on. A
// channel has one at a time, and the changes made meanwhile follow it. A client
// cannot treat a snapshot as lost, so it builds on no level data and no known symbol.
type snapshot struct {
	channel graph.Channel
	frame   uint64
	data    []byte
	id      uint64   // in the flow, once it has been started
	after   *receipt // it starts once that call has arrived

	essential bool // it goes even if the actor leaves
	overtaken bool // an update was planned while it was on its way
}

type snapshotTable struct {
	count, bytes int
	essential    int
	waiting      []*snapshot
	started      map[uint64]*snapshot
}

const (
	// Past these, state that can wait is not frozen.
	maxSnapshots     = 1024
	maxSnapshotBytes = 4 << 20
	// Past this, a client that has fallen behind on what cannot wait is dropped.
	maxEssentialBytes = 64 << 20
	snapshotOverhead  = 128
)

func (t *snapshotTable) makeEssential(s *snapshot) {
	if !s.essential {
		s.essential = true
		t.essential++
	}
}

func (c *Conn) hasRoomToFreeze(enc encoding) bool {
	small := enc.size <= 8*netcore.MaxPacket
	return c.snapshots.count < maxSnapshots && (small || c.snapshots.bytes < maxSnapshotBytes)
}

// sendAsSnapshot is for an update that does not fit a packet. It reports false if that must wait.
func (w *worker) sendAsSnapshot(c *Conn, number graph.Channel, o *store.Object, baseline uint64, enc encoding, defs definitions) bool {
	if enc.size <= w.largest {
		c.teach(defs.numbers) // so that its next update fits
	}
	if !c.hasRoomToFreeze(enc) {
		return false
	}
	w.freeze(c, number, o, baseline, false)
	return true
}

// freeze gives a channel a snapshot of the changes after baseline or, with zero, of an
// open. It reports false if the state is too large.
func (w *worker) freeze(c *Conn, number graph.Channel, o *store.Object, baseline uint64, essential bool) bool {
	ch, frame := c.outOfStep(number), w.sender.frame
	data := w.encodeFrozen(c, number, o, baseline)
	if data == nil {
		return false
	}
	c.dropSnapshot(number)
	s := &snapshot{channel: number, frame: frame, data: data, after: c.lastCallOnLostPart(number)}

	t := &c.snapshots
	if essential {
		t.makeEssential(s)
	}
	c.extras[number].snapshot = s
	ch.sentAt, ch.flags = uint32(frame), ch.flags&^openInFlight|frozen
	t.waiting, t.count = append(t.waiting, s), t.count+1
	c.holdFrozen(o, data)
	return true
}

// encodeFrozen returns a record that can be read however late it arrives, or nil if the state is too large.
func (w *worker) encodeFrozen(c *Conn, number graph.Channel, o *store.Object, baseline uint64) []byte {
	x := c.extrasFor(number)
	enc := w.encode(o, c.recipientOn(&c.channels[number]), baseline)
	defs := w.definitionsFor(enc.uses, nil)
	if size := (defs.bits + enc.size) / 8; size > wire.MaxState {
		if !x.oversized {
			w.faults = append(w.faults, o.Fault("", fmt.Errorf("its state takes %d bytes; the limit is %d", size, wire.MaxState)))
		}
		x.oversized = true
		return nil
	}
	x.oversized = false
	var out bitio.Writer
	width := w.startFragmented(c, &out, number, defs)
	wire.WriteRecordHeader(&out, enc.kind, wire.Channel(number), width)
	out.Append(enc.bits, enc.size)
	w.stats.Updates++
	return out.Data()
}

// holdFrozen counts such a record against the connection's limit.
func (c *Conn) holdFrozen(o *store.Object, data []byte) {
	c.snapshots.bytes += frozenCost(data)
	if c.snapshots.bytes > maxEssentialBytes {
		c.Fail(netcore.Reason{Code: netcore.Overflow, Text: "no room for the state of " + o.Class().Def().Name})
	}
}

func frozenCost(data []byte) int { return len(data) + snapshotOverhead }

// ensureOpen makes sure that the client will have an actor, whatever happens to
// it next, and reports whether it will.
func (w *worker) ensureOpen(c *Conn, number graph.Channel, o *store.Object) bool {
	if c.channels[number].is(confirmed) {
		return true
	}
	if s := c.snapshotOf(number); s != nil {
		c.snapshots.makeEssential(s)
		return true
	}
	c.refresh(number, o)
	return w.freeze(c, number, o, 0, true)
}

// abandonSnapshot stops sending a channel's snapshot, unless something depends on it.
func (c *Conn) abandonSnapshot(number graph.Channel) {
	if s := c.snapshotOf(number); s != nil && !s.essential {
		c.dropSnapshot(number)
	}
}

func (c *Conn) dropSnapshot(number graph.Channel) {
	s, t := c.snapshotOf(number), &c.snapshots
	if s == nil {
		return
	}
	if s.id != 0 {
		c.flow.CancelFragmented(s.id)
		delete(t.started, s.id)
	}
	t.count, t.bytes = t.count-1, t.bytes-frozenCost(s.data)
	if s.essential {
		t.essential--
	}
	c.extras[number].snapshot, s.data = nil, nil
	c.channels[number].flags &^= frozen
}

// startSnapshots hands to the flow the snapshots that the client is ready for.
func (c *Conn) startSnapshots() {
	t := &c.snapshots
	t.waiting = slices.DeleteFunc(t.waiting, func(s *snapshot) bool {
		if s.data == nil {
			return true
		}
		if c.awaits(s.after) || c.waitsForEarlier(s.channel) || c.holdForParent(s.channel, 0) {
			return false
		}
		if t.started == nil {
			t.started = map[uint64]*snapshot{}
		}
		s.id = c.flow.SendFragmented(s.data)
		t.started[s.id] = s
		c.announce(s.channel)
		return true
	})
}

// finishSnapshots acts on the snapshots that have arrived.
func (c *Conn) finishSnapshots() {
	for id, ok := c.flow.NextDelivered(); ok; id, ok = c.flow.NextDelivered() {
		s := c.snapshots.started[id]
		if s == nil {
			c.largeItemArrived(id)
			continue
		}
		ch := &c.channels[s.channel]
		c.dropSnapshot(s.channel)
		if (s.overtaken || s.frame < ch.baseline) && ch.is(active) {
			c.replan(s.channel)
		}
		c.arrived(s.channel, s.frame)
	}
}
