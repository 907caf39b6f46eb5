package store

import (
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// Costs returns the bytes that an actor's enter and its updates are taken to cost.
func (o *Object) Costs() (enter, update int) { return int(o.enterCost), int(o.cost) }

// pricing is how a frame's records are priced.
type pricing struct {
	baseline uint64 // that most connections have
	maxCost  int
}

// priceSpell returns which of an actor's spells a frame is in. Numbers change the size of
// an update only slowly, so an actor is priced once a spell. Actors take turns to start one.
func (o *Object) priceSpell(frame uint64) uint8 {
	const frames = 32
	return uint8((frame+uint64(o.handle.Index))/frames) | 1<<7
}

func (o *Object) priceIsOld(frame uint64) bool { return o.pricedIn != o.priceSpell(frame) }

// reprice takes the size of an actor's present update. The driver needs only a
// rough cost, so a small difference changes nothing, and reprice returns false.
func (w *World) reprice(o *Object, scratch *Encoder) (changed bool) {
	scratch.Reset()
	scratch.Update(o, Recipient{Traits: layout.Simulated}, w.commit.baseline)
	cost := w.costOf(scratch.Out.Len() + typicalAddressBits)
	o.pricedIn = o.priceSpell(w.frame)
	if max(cost, o.cost)-min(cost, o.cost) <= o.cost/4 {
		return false
	}
	o.cost = cost
	return true
}

// costOf returns the bytes of a record of so many bits. What is larger than a packet
// goes as a snapshot, which is budgeted apart.
func (w *World) costOf(bits int) uint16 { return uint16(min((bits+7)/8, w.commit.maxCost)) }

const typicalAddressBits, typicalChannelBits = 3, 10

// PriceNewborn works out the costs of the actors that were spawned in this frame,
// once they are committed, and returns those actors.
func (w *World) PriceNewborn() []*Object {
	const usualUpdate = 8
	e := &w.commit.workers[0].encoder
	for _, o := range w.newborn {
		if o.is(removed) {
			continue
		}
		e.Reset()
		e.Open(o, Recipient{Traits: layout.Simulated})
		o.enterCost = w.costOf(e.Out.Len() + wire.RecordHeaderBits(typicalChannelBits))
		if o.cost == 0 {
			o.cost = min(o.enterCost, usualUpdate)
		}
	}
	return w.newborn
}
