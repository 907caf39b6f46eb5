package replication

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/netcore"
)

// A parcel is one record, frozen at a frame and delivered reliably. It is for
// state that is larger than a packet, or that a call or a tear-off depends on. A
// channel has one at a time, and the changes made meanwhile follow it. A client
// cannot treat a parcel as lost, so it builds on no level data and no known symbol.
type parcel struct {
	channel graph.Channel
	frame   graph.Frame
	data    []byte
	id      uint64 // in the flow, once it has been started

	essential bool // it goes even if the actor leaves
	overtaken bool // an update was planned while it was on its way
}

type parcelTable struct {
	count, bytes int
	essential    int
	waiting      []*parcel
	started      map[uint64]*parcel
}

const (
	// Past these, state that can wait is not frozen.
	maxParcels     = 1024
	maxParcelBytes = 4 << 20
	// Past this, a client that has fallen behind on what cannot wait is dropped.
	maxEssentialBytes = 64 << 20
	parcelOverhead    = 128
)

func (t *parcelTable) makeEssential(p *parcel) {
	if !p.essential {
		p.essential = true
		t.essential++
	}
}

func (c *Conn) hasRoomToFreeze(enc encoding) bool {
	small := enc.size <= 8*netcore.MaxPacket
	return c.parcels.count < maxParcels && (small || c.parcels.bytes < maxParcelBytes)
}

// freeze gives a channel a parcel of the changes after base or, with zero, of an
// open. It reports false if the state is too large.
func (w *sender) freeze(c *Conn, number graph.Channel, o *object, base graph.Frame, essential bool) bool {
	ch, frame := &c.channels[number], w.server.frame
	x := ch.more()
	enc := w.cache.get(o, ch.traits, base, frame)
	defs := w.definitionsFor(enc.uses, nil)
	if size := (defs.bits + enc.size) / 8; size > MaxState {
		if !x.oversized {
			w.faults = append(w.faults, o.faultOf("", fmt.Errorf("its state takes %d bytes; the limit is %d", size, MaxState)))
		}
		x.oversized, ch.until = true, never
		return false
	}
	c.dropParcel(ch)
	var out bitio.Writer
	width := w.startParcel(c, &out, number, defs)
	writeRecordHeader(&out, enc.kind, number, width)
	out.Append(enc.bits, enc.size)
	p := &parcel{channel: number, frame: frame, data: out.Data()}

	t := &c.parcels
	if essential {
		t.makeEssential(p)
	}
	x.parcel, x.oversized, ch.until = p, false, frame
	t.waiting, t.count, t.bytes = append(t.waiting, p), t.count+1, t.bytes+len(p.data)+parcelOverhead
	if t.bytes > maxEssentialBytes {
		c.fail(netcore.Reason{Code: netcore.Overflow, Text: "no room for the state of " + o.store.def.name})
	}
	w.stats.Updates++
	return true
}

// ensureOpen makes sure that the client will have an actor, whatever happens to
// it next, and reports whether it will.
func (w *sender) ensureOpen(c *Conn, number graph.Channel, o *object) bool {
	ch := &c.channels[number]
	if ch.is(confirmed) {
		return true
	}
	if p := ch.parcel(); p != nil {
		c.parcels.makeEssential(p)
		return true
	}
	c.refresh(number, o)
	return w.freeze(c, number, o, 0, true)
}

// abandonParcel stops sending a channel's parcel, unless something depends on it.
func (c *Conn) abandonParcel(ch *channel) {
	if p := ch.parcel(); p != nil && !p.essential {
		c.dropParcel(ch)
	}
}

func (c *Conn) dropParcel(ch *channel) {
	p, t := ch.parcel(), &c.parcels
	if p == nil {
		return
	}
	if p.id != 0 {
		c.flow.CancelFragmented(p.id)
		delete(t.started, p.id)
	}
	t.count, t.bytes = t.count-1, t.bytes-len(p.data)-parcelOverhead
	if p.essential {
		t.essential--
	}
	ch.extras.parcel, p.data = nil, nil
}

// startParcels hands to the flow the parcels that the client is ready for.
func (c *Conn) startParcels() {
	t := &c.parcels
	t.waiting = slices.DeleteFunc(t.waiting, func(p *parcel) bool {
		ch := &c.channels[p.channel]
		if p.data == nil {
			return true
		}
		if c.waitsForName(ch) || c.waitsForParent(ch, 0) {
			return false
		}
		if t.started == nil {
			t.started = map[uint64]*parcel{}
		}
		p.id = c.flow.SendFragmented(p.data)
		t.started[p.id] = p
		c.announce(p.channel)
		return true
	})
}

// finishParcels acts on the parcels that have arrived.
func (c *Conn) finishParcels() {
	for id, ok := c.flow.NextDelivered(); ok; id, ok = c.flow.NextDelivered() {
		p := c.parcels.started[id]
		if p == nil {
			c.lanes.delivered(id)
			continue
		}
		ch := &c.channels[p.channel]
		c.dropParcel(ch)
		if (p.overtaken || p.frame < ch.base) && ch.is(active) {
			ch.until = never
			c.replan(p.channel)
		}
		c.arrived(p.channel, p.frame)
	}
}
