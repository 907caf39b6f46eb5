package flow

const (
	// firstAckTimeout applies until a round trip has been measured.
	firstAckTimeout millis = 1500
	maxAckTimeout   millis = 8000
	// ackDelay allows for the peer's next frame, and for its repeat of an ack.
	ackDelay millis = 150
)

// roundTrip estimates the round-trip time by moving averages, as TCP does.
type roundTrip struct {
	mean, deviation int32  // in 256ths of a millisecond
	ackTimeout      millis // how long a packet may wait for its ack
}

func (r *roundTrip) sample(rtt millis) {
	scaled := max(int32(rtt)<<8, 1)
	if r.mean == 0 {
		r.mean, r.deviation = scaled, scaled/8
	}
	diff := scaled - r.mean
	r.mean += diff / 8
	r.deviation += (max(diff, -diff) - r.deviation) / 4
	r.ackTimeout = min(millis(r.mean+4*r.deviation)>>8+ackDelay, maxAckTimeout)
}

// backOff waits longer after a time-out, in case the path has become so slow
// that no ack would otherwise come in time to be measured.
func (r *roundTrip) backOff() { r.ackTimeout = min(2*r.ackTimeout, maxAckTimeout) }

func (r *roundTrip) smoothed() millis { return millis(r.mean >> 8) }
