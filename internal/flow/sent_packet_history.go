package flow

// A shortTime is the low bits of a clock's time. That is enough, since a packet is
// settled long before 65 s have passed.
type shortTime uint16

// A sentPacket is what we remember of a packet sent. Sixteen fill a cache line.
type sentPacket struct {
	sent shortTime
	bits uint16 // the size, under the flags below
}

const (
	packetAcked     = 1 << (15 - iota) // acked before it was settled
	packetAckOnly                      // nothing in it can be lost
	packetHasChunks                    // the reliable state awaits its verdict
	packetSizeMask  = 1<<13 - 1
)

func (r sentPacket) is(flags uint16) bool { return r.bits&flags != 0 }

const inlinePackets = 16

// A sentPacketHistory is the ring of packets sent and not yet released.
type sentPacketHistory struct {
	released, settled, last Seq // in rising order

	inline [inlinePackets]sentPacket
	spill  []sentPacket // used in place of inline once that is outgrown
}

func (l *sentPacketHistory) ring() []sentPacket {
	if l.spill != nil {
		return l.spill
	}
	return l.inline[:]
}

func (l *sentPacketHistory) at(seq Seq) *sentPacket {
	ring := l.ring()
	return &ring[seq&Seq(len(ring)-1)]
}

// remembers reports whether a packet sent is sure to be there.
// The latest ones outlive their release.
func (l *sentPacketHistory) remembers(seq Seq) bool {
	return seq > l.released || l.last-seq < inlinePackets
}

func (l *sentPacketHistory) push(r sentPacket) {
	if l.last-l.released == Seq(len(l.ring())) {
		l.grow()
	}
	l.last++
	*l.at(l.last) = r
}

// grow doubles the ring. Two copies end to end keep each packet at its index.
func (l *sentPacketHistory) grow() {
	ring := l.ring()
	l.spill = append(append(make([]sentPacket, 0, 2*len(ring)), ring...), ring...)
}
