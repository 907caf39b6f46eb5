package replication

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/handover"
)

// A ticket knows the proofs with which one connection can be resumed. The client holds several,
// and uses the next on each new link. So each works once, and a link that dies before the
// client has heard its answer costs only one. The ticket keeps only their hashes, which are safe to store.
type ticket struct {
	name     ticketName
	hashes   [][sha256.Size]byte // of those that are unused, oldest first
	identity string

	peer *peer // nil once the connection has ended
	// These are for one that was kicked.
	kick     netcore.Reason
	forgetAt time.Duration
}

// A ticketName starts each of a ticket's proofs. The rest of a proof is its secret.
type ticketName [8]byte

// A ticketBook has the tickets of a server's connections. It keeps those of the kicked for a
// while, since their clients may not have heard, and would otherwise join again by themselves.
type ticketBook struct {
	byName map[ticketName]*ticket
	kicked []*ticket // oldest first
	random func([]byte)
}

func newTicketBook() ticketBook {
	return ticketBook{
		byName: map[ticketName]*ticket{},
		random: func(b []byte) { _, _ = rand.Read(b) }, // it never returns an error
	}
}

// open returns a new ticket, which has no proofs yet.
func (b *ticketBook) open(p *peer) *ticket {
	t := &ticket{peer: p, identity: p.from.Identity}
	b.random(t.name[:])
	for b.byName[t.name] != nil {
		b.random(t.name[:])
	}
	b.byName[t.name] = t
	return t
}

// export returns what another game server needs to adopt a ticket. It takes nil.
func (t *ticket) export() *handover.Ticket {
	if t == nil {
		return nil
	}
	return &handover.Ticket{Name: t.name, Hashes: slices.Clone(t.hashes)}
}

// adopt returns a ticket from another server as one of this book's. It takes nil.
func (b *ticketBook) adopt(p *peer, from *handover.Ticket) *ticket {
	if from == nil {
		return nil
	}
	t := &ticket{name: from.Name, hashes: from.Hashes[:min(len(from.Hashes), wire.MaxProofs)], peer: p, identity: p.from.Identity}
	b.byName[t.name] = t
	return t
}

// refill replaces the proofs that have been used, and returns the new ones.
func (b *ticketBook) refill(t *ticket) []wire.Proof {
	added := make([]wire.Proof, wire.MaxProofs-len(t.hashes))
	for i := range added {
		n := copy(added[i][:], t.name[:])
		b.random(added[i][n:])
		t.hashes = append(t.hashes, sha256.Sum256(added[i][:]))
	}
	return added
}

// redeem returns the ticket that a proof is of, or nil, and spends the proof.
func (b *ticketBook) redeem(proof wire.Proof, identity string) *ticket {
	if t := b.find(proof, identity); t != nil && t.spend(proof) {
		return t
	}
	return nil
}

// find returns the ticket that a proof names, or nil. The proof may be spent or false.
func (b *ticketBook) find(proof wire.Proof, identity string) *ticket {
	if t := b.byName[ticketName(proof[:])]; t != nil && t.identity == identity {
		return t
	}
	return nil
}

// spend reports whether a proof is good, and then uses it up with those before it.
func (t *ticket) spend(proof wire.Proof) bool {
	at := slices.Index(t.hashes, sha256.Sum256(proof[:]))
	t.hashes = slices.Delete(t.hashes, 0, at+1)
	return at >= 0
}

// close is for a ticket whose connection has ended. A kick is remembered until a time.
func (b *ticketBook) close(t *ticket, why netcore.Reason, until time.Duration) {
	if why.Code != netcore.Kicked {
		delete(b.byName, t.name)
		return
	}
	t.peer, t.kick, t.forgetAt = nil, why.Clipped(), until
	b.kicked = append(b.kicked, t)
}

// forgetKicks drops those whose time is up, and the oldest of more than so many.
func (b *ticketBook) forgetKicks(now time.Duration, most int) {
	for len(b.kicked) > most || len(b.kicked) > 0 && now > b.kicked[0].forgetAt {
		delete(b.byName, b.kicked[0].name)
		b.kicked[0] = nil
		b.kicked = b.kicked[1:]
	}
}
