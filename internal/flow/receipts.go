package flow

import "encoding/binary"

const (
	// history is how far behind the newest packet a late one is still taken.
	history = 1024
	// ackRounds is the least number of frames in which each ack is repeated.
	ackRounds = 6
)

// receipts remembers which of the peer's packets were accepted, and writes the
// acks for them. While packets come in order it is just one growing run.
type receipts struct {
	newest Seq
	run    Seq // how many in a row, ending at newest, were accepted
	// older has a bit, at seq%history, for each packet of the history that
	// precedes the run. It is nil until the first gap.
	older *[history / 64]uint64

	// Acks cover the last `cover` packets, of which the last `fresh` came in
	// this period of ackRounds. So each is told for between one and two periods.
	cover, fresh uint16
	rounds       uint8
}

// expand returns the packet number that ends in the given bits, and false if
// it is neither in the history nor within an honest sender's lead.
func (r *receipts) expand(low Seq) (Seq, bool) {
	if ahead := (low - r.newest) & seqMask; ahead <= maxLead {
		return r.newest + ahead, true
	}
	behind := (r.newest - low) & seqMask
	return r.newest - behind, behind < r.newest
}

// isNew reports whether seq is sure not to have been accepted before.
func (r *receipts) isNew(seq Seq) bool {
	age := r.newest - seq
	return seq > r.newest || seq > 0 && age >= r.run && age < history && !r.bit(seq)
}

// add records a packet that isNew.
func (r *receipts) add(seq Seq) {
	if seq < r.newest {
		r.addLate(seq)
		return
	}
	step := seq - r.newest
	if step > 1 {
		r.endRun(seq)
	}
	r.newest = seq
	r.run++
	r.cover = uint16(min(Seq(r.cover)+step, maxRun))
	r.fresh = uint16(min(Seq(r.fresh)+step, maxRun))
}

// endRun moves the run, and the gap between it and next, into the bitmap.
func (r *receipts) endRun(next Seq) {
	if r.older == nil {
		r.older = new([history / 64]uint64)
	}
	for seq := max(r.newest+1-r.run, next-min(next, history)); seq < next; seq++ {
		r.setBit(seq, seq <= r.newest)
	}
	r.run = 0
}

func (r *receipts) addLate(seq Seq) {
	r.setBit(seq, true)
	for r.run < min(r.newest, history) && r.bit(r.newest-r.run) {
		r.run++
	}
	reach := uint16(r.newest - seq + 1)
	r.cover, r.fresh = max(r.cover, reach), max(r.fresh, reach)
}

func (r *receipts) bit(seq Seq) bool { return r.older[seq%history/64]>>(seq%64)&1 != 0 }

func (r *receipts) setBit(seq Seq, on bool) {
	word := &r.older[seq%history/64]
	*word &^= 1 << (seq % 64)
	if on {
		*word |= 1 << (seq % 64)
	}
}

// appendHeader appends the header of our packet seq.
func (r *receipts) appendHeader(b []byte, seq Seq) []byte {
	start := len(b)
	b = append(b, byte(seq<<flagBits), byte(seq>>4), byte(seq>>12), byte(r.newest), byte(r.newest>>8))
	b = binary.AppendUvarint(b, min(r.run, max(Seq(r.cover), shortRun)))
	reach := min(Seq(r.cover), history)
	if r.run >= reach {
		return b
	}
	b[start] |= flagBitmap
	b = append(b, byte((reach-r.run+7)/8))
	for age := r.run; age < reach; age += 8 {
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

// told notes one more frame in which the acks were sent.
func (r *receipts) told() {
	if r.rounds++; r.rounds == ackRounds {
		r.cover, r.fresh, r.rounds = r.fresh, 0, 0
	}
}
