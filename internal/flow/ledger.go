package flow

// A stamp is the low bits of a clock's time. That is enough, since a packet is
// settled long before 65 s have passed.
type stamp uint16

// A record is what we remember of a packet sent. Sixteen fill a cache line.
type record struct {
	sent stamp
	bits uint16 // the size, under the flags below
}

const (
	recordAcked   = 1 << (15 - iota) // acked before it was settled
	recordAckOnly                    // nothing in it can be lost
	recordChunks                     // the mail awaits its verdict
	recordSize    = 1<<13 - 1
)

func (r record) is(flags uint16) bool { return r.bits&flags != 0 }

const inlineRecords = 16

// A ledger is the ring of records of packets sent and not yet released.
type ledger struct {
	released, settled, last Seq // in rising order

	inline [inlineRecords]record
	spill  []record // used in place of inline once that is outgrown
}

func (l *ledger) ring() []record {
	if l.spill != nil {
		return l.spill
	}
	return l.inline[:]
}

func (l *ledger) at(seq Seq) *record {
	ring := l.ring()
	return &ring[seq&Seq(len(ring)-1)]
}

// remembers reports whether the record of a packet sent is sure to be there.
// The latest ones outlive their release.
func (l *ledger) remembers(seq Seq) bool { return seq > l.released || l.last-seq < inlineRecords }

func (l *ledger) push(r record) {
	if l.last-l.released == Seq(len(l.ring())) {
		l.grow()
	}
	l.last++
	*l.at(l.last) = r
}

// grow doubles the ring. Two copies end to end keep each record at its index.
func (l *ledger) grow() {
	ring := l.ring()
	l.spill = append(append(make([]record, 0, 2*len(ring)), ring...), ring...)
}
