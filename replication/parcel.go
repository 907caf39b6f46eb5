package replication

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/netcore"
)

// A parcel is one record, frozen at a frame and delivered reliably. It is for
// state that is larger than a packet, that uses names the client has yet to
// learn, or that a call or a tear-off depends on. A channel has one at a time,
// and the changes made meanwhile follow it.
type parcel struct {
	channel graph.Channel
	frame   graph.Frame
	data    []byte
	names   uint64 // the message after which it can be read
	id      uint64 // in the flow, once it has been started

	essential bool // it goes even if the actor leaves
	overtaken bool // an update was planned while it was on its way
}

type parcelTable struct {
	count, bytes int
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

func (c *Conn) hasRoomToFreeze(enc encoding) bool {
	small := enc.size <= 8*netcore.MaxPacket
	return c.parcels.count < maxParcels && (small || c.parcels.bytes < maxParcelBytes) &&
		(len(enc.uses) == 0 || c.flow.Queued() < c.maxQueue/4)
}

// freeze gives a channel a parcel. It reports false if the state is too large.
func (w *sender) freeze(c *Conn, number graph.Channel, o *object, enc encoding, essential bool) bool {
	ch, frame := &c.channels[number], w.server.frame
	x := ch.more()
	if enc.size > 8*MaxState {
		if !x.oversized {
			w.faults = append(w.faults, o.faultOf("", fmt.Errorf("its state takes %d bytes; the limit is %d", enc.size/8, MaxState)))
		}
		x.oversized, ch.until = true, never
		return false
	}
	c.dropParcel(ch)
	var out bitio.Writer
	header := payloadHeader{frame: frame - c.origin, settled: c.ledger.settled - c.origin, width: widthFor(number)}
	header.write(&out)
	writeRecordHeader(&out, enc.kind, number, header.width)
	out.Append(enc.bits, enc.size)
	p := &parcel{channel: number, frame: frame, data: out.Data(), names: c.define(enc.uses), essential: essential}

	t := &c.parcels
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
		p.essential = true
		return true
	}
	c.refresh(number, o)
	return w.freeze(c, number, o, w.cache.get(o, ch.traits, 0, w.server.frame), true)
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
		c.flow.CancelParcel(p.id)
		delete(t.started, p.id)
	}
	t.count, t.bytes = t.count-1, t.bytes-len(p.data)-parcelOverhead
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
		if p.names > c.flow.Delivered() || c.waitsForParent(ch, 0) {
			return false
		}
		if t.started == nil {
			t.started = map[uint64]*parcel{}
		}
		p.id = c.flow.SendParcel(p.data)
		t.started[p.id] = p
		ch.flags |= announced
		return true
	})
}

// finishParcels acts on the parcels that have arrived.
func (c *Conn) finishParcels() {
	for id, ok := c.flow.NextDelivered(); ok; id, ok = c.flow.NextDelivered() {
		p := c.parcels.started[id]
		if p == nil {
			continue
		}
		ch := &c.channels[p.channel]
		c.dropParcel(ch)
		if (p.overtaken || p.frame < ch.base) && ch.is(active) {
			ch.until = never
			c.server.driver.Lost(c.handle, p.channel, graph.UpdatePart)
		}
		c.arrived(p.channel, p.frame)
	}
}
