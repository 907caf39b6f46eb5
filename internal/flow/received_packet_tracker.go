package flow

import "encoding/binary"

const (
	// receiveWindow is how far behind the newest packet a late one is still taken.
	receiveWindow = 1024
	// ackRounds is the least number of frames in which each ack is repeated.
	ackRounds = 6
)

// receivedPacketTracker remembers which of the peer's packets were accepted, and writes the
// acks for them. While packets come in order it is just one growing range.
type receivedPacketTracker struct {
	newest      Seq
	rangeLength Seq // how many in a row, ending at newest, were accepted
	// older has a bit, at seq%receiveWindow, for each packet of the window that
	// precedes the range. It is nil until the first gap.
	older *[receiveWindow / 64]uint64

	// Acks cover the last `cover` packets, of which the last `fresh` came in
	// this period of ackRounds. So each is told for between one and two periods.
	cover, fresh uint16
	rounds       uint8
}

// expand returns the packet number that ends in the given bits, and false if
// it is neither in the window nor within an honest sender's lead.
func (r *receivedPacketTracker) expand(low Seq) (Seq, bool) {
	if ahead := (low - r.newest) & seqMask; ahead <= maxLead {
		return r.newest + ahead, true
	}
	behind := (r.newest - low) & seqMask
	return r.newest - behind, behind < r.newest
}

// isNew reports whether seq is sure not to have been accepted before.
func (r *receivedPacketTracker) isNew(seq Seq) bool {
	age := r.newest - seq
	return seq > r.newest || seq > 0 && age >= r.rangeLength && age < receiveWindow && !r.bit(seq)
}

// add notes a packet that isNew.
func (r *receivedPacketTracker) add(seq Seq) {
	if seq < r.newest {
		r.addLate(seq)
		return
	}
	step := seq - r.newest
	if step > 1 {
		r.endRange(seq)
	}
	r.newest = seq
	r.rangeLength++
	r.cover = uint16(min(Seq(r.cover)+step, maxRange))
	r.fresh = uint16(min(Seq(r.fresh)+step, maxRange))
}

// endRange moves the range, and the gap between it and next, into the bitmap.
func (r *receivedPacketTracker) endRange(next Seq) {
	if r.older == nil {
		r.older = new([receiveWindow / 64]uint64)
	}
	for seq := max(r.newest+1-r.rangeLength, next-min(next, receiveWindow)); seq < next; seq++ {
		r.setBit(seq, seq <= r.newest)
	}
	r.rangeLength = 0
}

func (r *receivedPacketTracker) addLate(seq Seq) {
	r.setBit(seq, true)
	for r.rangeLength < min(r.newest, receiveWindow) && r.bit(r.newest-r.rangeLength) {
		r.rangeLength++
	}
	reach := uint16(r.newest - seq + 1)
	r.cover, r.fresh = max(r.cover, reach), max(r.fresh, reach)
}

func (r *receivedPacketTracker) bit(seq Seq) bool {
	return r.older[seq%receiveWindow/64]>>(seq%64)&1 != 0
}

func (r *receivedPacketTracker) setBit(seq Seq, on bool) {
	word := &r.older[seq%receiveWindow/64]
	*word &^= 1 << (seq % 64)
	if on {
		*word |= 1 << (seq % 64)
	}
}

// appendHeader appends the header of our packet seq.
func (r *receivedPacketTracker) appendHeader(b []byte, seq Seq) []byte {
	start := len(b)
	b = append(b, byte(seq<<flagBits), byte(seq>>4), byte(seq>>12), byte(r.newest), byte(r.newest>>8))
	b = binary.AppendUvarint(b, min(r.rangeLength, max(Seq(r.cover), shortRange)))
	reach := min(Seq(r.cover), receiveWindow)
	if r.rangeLength >= reach {
		return b
	}
	b[start] |= flagBitmap
	b = append(b, byte((reach-r.rangeLength+7)/8))
	for age := r.rangeLength; age < reach; age += 8 {
		var bits byte
		for i := range min(8, reach-age) {
			if r.bit(r.newest - age - i) {
				bits |= 1 << i
			}
		}
		b = append(b, bits)
	}
	return b
}

// countAckRound notes one more frame in which the acks were sent.
func (r *receivedPacketTracker) countAckRound() {
	r.rounds++
	if r.rounds == ackRounds {
		r.cover, r.fresh, r.rounds = r.fresh, 0, 0
	}
}
