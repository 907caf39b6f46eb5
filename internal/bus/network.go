package bus

import (
	"math/rand/v2"
	"slices"
	"time"
)

// A Network joins buses in memory. It has no clock of its own, and the same seed and
// the same traffic give the same faults. It belongs to one goroutine.
type Network struct {
	random      *rand.Rand
	subscribers map[string][]*Port
}

// NewNetwork returns one with no ports.
func NewNetwork(seed uint64) *Network {
	return &Network{random: rand.New(rand.NewPCG(seed, 0x627573)), subscribers: map[string][]*Port{}}
}

// Faults are what happens to the messages on their way to a port.
type Faults struct {
	// Loss and Duplication are chances, from 0 to 1.
	Loss, Duplication float64
	// A message takes Latency and up to Jitter more, so it may overtake another.
	Latency, Jitter time.Duration
}

// A Port is a [Bus] on a network. Its time is that of its last Poll.
type Port struct {
	Faults
	// Cut has it send and get nothing, from or to anyone.
	Cut bool
	// Deaf has those ports' messages never reach it.
	Deaf []*Port

	network *Network
	now     time.Time
	inbox   []delivery
	queued  int // bytes
}

type delivery struct {
	message []byte
	due     time.Time
}

// maxQueued is how many bytes wait for a port that does not poll. It loses the rest.
const maxQueued = 64 << 20

// NewPort adds a port that has no faults.
func (n *Network) NewPort() *Port { return &Port{network: n} }

// Publish implements [Bus].
func (p *Port) Publish(subject string, message []byte) {
	if len(message) > MaxMessage {
		panic("bus: a message is above MaxMessage")
	}
	for _, to := range p.network.subscribers[subject] {
		if p.Cut || to.Cut || to == p || slices.Contains(to.Deaf, p) || p.network.chance(to.Loss) {
			continue
		}
		to.enqueue(message, p.now)
		if p.network.chance(to.Duplication) {
			to.enqueue(message, p.now)
		}
	}
}

func (n *Network) chance(p float64) bool { return p > 0 && n.random.Float64() < p }

func (p *Port) enqueue(message []byte, sent time.Time) {
	if p.queued+len(message) > maxQueued {
		return
	}
	delay := p.Latency
	if p.Jitter > 0 {
		delay += time.Duration(p.network.random.Int64N(int64(p.Jitter)))
	}
	p.inbox = append(p.inbox, delivery{message, sent.Add(delay)})
	p.queued += len(message)
}

// Subscribe implements [Bus].
func (p *Port) Subscribe(subject string) {
	if all := p.network.subscribers; !slices.Contains(all[subject], p) {
		all[subject] = append(all[subject], p)
	}
}

// Unsubscribe implements [Bus].
func (p *Port) Unsubscribe(subject string) {
	all := p.network.subscribers
	all[subject] = slices.DeleteFunc(all[subject], func(other *Port) bool { return other == p })
	if len(all[subject]) == 0 {
		delete(all, subject)
	}
}

// Poll implements [Bus].
func (p *Port) Poll(now time.Time, take func(message []byte, age time.Duration)) {
	p.now = now
	waiting := p.inbox[:0]
	for _, d := range p.inbox { // a port never gets its own messages, so take adds none
		if d.due.After(now) {
			waiting = append(waiting, d)
			continue
		}
		p.queued -= len(d.message)
		take(d.message, now.Sub(d.due))
	}
	clear(p.inbox[len(waiting):])
	p.inbox = waiting
}

// Flush implements [Bus].
func (*Port) Flush() {}
