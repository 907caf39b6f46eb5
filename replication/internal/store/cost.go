package store

import (
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// Costs returns the bytes that an actor's enter and its updates are taken to cost.
func (o *Object) Costs() (enter, update int) { return int(o.enterCost), int(o.cost) }

// reprice takes the size of an actor's latest update. The driver needs only a
// rough cost, so a small difference changes nothing, and reprice returns false.
func (w *World) reprice(o *Object, bits int) (changed bool) {
	cost := w.costOf(bits)
	if o.costsAbout(uint(cost)) {
		return false
	}
	o.cost = cost
	return true
}

func (o *Object) costsAbout(bytes uint) bool {
	cost := uint(o.cost)
	return bytes+cost/4-cost <= cost/4*2
}

// costOf returns the bytes of a record whose body has so many bits. What is
// larger than a packet goes as a snapshot, which is budgeted apart.
func (w *World) costOf(bits int) uint16 {
	return uint16(min(recordBytes(uint(bits)), w.commit.maxCost))
}

const typicalChannelBits = 10

func recordBytes(bodyBits uint) uint { return (bodyBits + typicalChannelBits + 7) / 8 }

// PriceNewborn works out the costs of the actors that were spawned in this frame,
// once they are committed, and returns those actors.
func (w *World) PriceNewborn() []*Object {
	const usualUpdate = 8
	e := &w.shared.workers[0].Encoder
	for _, o := range w.newborn {
		if o.is(removed) {
			continue
		}
		e.Reset()
		e.Open(o, layout.Simulated)
		o.enterCost = w.costOf(e.Out.Len() + wire.RecordHeaderBits(0) + typicalChannelBits)
		if o.cost == 0 {
			o.cost = min(o.enterCost, usualUpdate)
		}
	}
	return w.newborn
}
