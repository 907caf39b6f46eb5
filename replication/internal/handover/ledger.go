package handover

import (
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Ledger is a server's clock of epochs, with the offers and receipts that a recovery could need.
type Ledger struct {
	epoch    uint64
	offers   []*sentOffer // in order of epoch
	receipts []Receipt    // in order of round
	bytes    int
	went     map[layout.ID]*sentOffer
}

type sentOffer struct {
	Cargo
	to      feed.ID
	takenIn uint64 // a round, or zero
}

// An offer that was taken in a round is in the checkpoint that its target begins in the next, which is stored
// by the round after. Its source's checkpoints are clear of it one round later. A receipt lasts two more: a
// server can be a round behind the map, and offers to a dead server are dropped only once that is restored.
const offerRounds, receiptRounds = 2, 5

// generationBits leaves room for the epochs of one generation.
const generationBits = 40

// NextEpoch returns one above all that the server has seen.
func (l *Ledger) NextEpoch() uint64 {
	l.epoch++
	return l.epoch
}

// EnterGeneration puts the clock ahead of that of any server which died before it.
func (l *Ledger) EnterGeneration(generation uint64) {
	l.epoch = max(l.epoch, generation<<generationBits)
}

// Bytes returns about how much it holds in offers.
func (l *Ledger) Bytes() int { return l.bytes }

// Offered notes a cargo, under the last epoch, that is on its way to a server.
func (l *Ledger) Offered(cargo Cargo, to feed.ID) {
	offer := &sentOffer{Cargo: cargo, to: to}
	l.offers, l.bytes = append(l.offers, offer), l.bytes+len(cargo.Save)
	if l.went == nil {
		l.went = map[layout.ID]*sentOffer{}
	}
	for _, a := range cargo.Actors {
		l.went[a.ID] = offer
	}
}

// Taken notes an answer.
func (l *Ledger) Taken(from feed.ID, taken Taken) {
	for _, offer := range slices.Backward(l.offers) {
		if offer.Epoch == taken.Epoch && offer.to == from {
			offer.takenIn = max(taken.Round, 1)
			return
		}
	}
}

// AllTaken reports whether each offer has had its answer.
func (l *Ledger) AllTaken() bool {
	return !slices.ContainsFunc(l.offers, func(offer *sentOffer) bool { return offer.takenIn == 0 })
}

// IsOffering reports whether an offer that has not had its answer has a player for which is holds.
func (l *Ledger) IsOffering(is func(Player) bool) bool {
	return slices.ContainsFunc(l.offers, func(offer *sentOffer) bool { return offer.takenIn == 0 && slices.ContainsFunc(offer.Players, is) })
}

// WentTo returns the server that an actor was last offered to, if that was of late, or else zero.
func (l *Ledger) WentTo(id layout.ID) feed.ID {
	if offer := l.went[id]; offer != nil {
		return offer.to
	}
	return 0
}

// Received notes an arrival, or the receipt that a dead server had for one.
func (l *Ledger) Received(receipt Receipt, round uint64) {
	receipt.Round = round
	l.epoch, l.receipts = max(l.epoch, receipt.Epoch), append(l.receipts, receipt)
}

// IsBack is for an actor that is this server's again.
func (l *Ledger) IsBack(id layout.ID) { delete(l.went, id) }

// Forget drops what no recovery can need, as of a round. IsListed reports whether a server is in the map, living or dead.
func (l *Ledger) Forget(round uint64, isListed func(feed.ID) bool) {
	l.offers = slices.DeleteFunc(l.offers, func(offer *sentOffer) bool {
		if isListed(offer.to) && (offer.takenIn == 0 || round < offer.takenIn+offerRounds) {
			return false
		}
		l.bytes -= len(offer.Save)
		for _, a := range offer.Actors {
			if l.went[a.ID] == offer {
				delete(l.went, a.ID)
			}
		}
		return true
	})
	l.receipts = slices.DeleteFunc(l.receipts, func(r Receipt) bool { return round >= r.Round+receiptRounds })
}

// Receipts returns a copy of them all.
func (l *Ledger) Receipts() []Receipt { return slices.Clone(l.receipts) }

// Offers returns those to some servers.
func (l *Ledger) Offers(to func(feed.ID) bool) (offers []Cargo) {
	for _, offer := range l.offers {
		if to(offer.to) {
			offers = append(offers, offer.Cargo)
		}
	}
	return offers
}

// Receipt returns the one for an offer's cargo.
func (c *Cargo) Receipt() Receipt {
	r := Receipt{Epoch: c.Epoch}
	for _, a := range c.Actors {
		r.Actors = append(r.Actors, a.ID)
	}
	for _, p := range c.Players {
		r.Players = append(r.Players, p.Name)
	}
	return r
}
