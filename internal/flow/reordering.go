package flow

import "math/bits"

const (
	maxAllowance = 400  // ms
	suspectLife  = 1000 // ms after the last loss in which late acks are watched for
)

// reordering learns by how much packets overtake each other, from acks that
// come for packets already given up as overtaken.
type reordering struct {
	suspects  uint64    // bit i: packet newest-i was given up
	allowance shortTime // how much later a packet must have left to prove a loss
	since     millis    // when newest was given up
	newest    Seq
}

func (r *reordering) suspect(seq Seq, now millis) {
	r.suspects = r.suspects<<(seq-r.newest) | 1
	r.newest, r.since = seq, now
}

// review widens the allowance if p acks any suspects.
func (r *reordering) review(p *Packet, now millis) {
	before := r.suspects
	for rest := before; rest != 0; rest &= rest - 1 {
		if i := bits.TrailingZeros64(rest); p.acks(r.newest - Seq(i)) {
			r.suspects &^= 1 << i
		}
	}
	if r.suspects != before {
		r.allowance = shortTime(min(millis(r.allowance)+max(now-r.since, 10), maxAllowance))
	}
	if now-r.since > suspectLife {
		r.suspects = 0
	}
}

// relax lets the allowance fade, so that one bad spell does not last for ever.
func (r *reordering) relax() { r.allowance -= min(r.allowance, 1) }
