package shadow

// A churn is a run of frames in each of which a collection has changed by about as much.
// Once that has lasted a round trip, one more such change leaves its updates the same size.
type churn struct {
	first, last uint64 // frames
	bits        int    // of the first change
}

func (c *churn) note(bits int, frame uint64) {
	if frame != c.last+1 || max(bits, c.bits)-min(bits, c.bits) > c.bits/4 {
		c.first, c.bits = frame, bits
	}
	c.last = frame
}

func (c *churn) isSteady() bool {
	const longRoundTrip = 16 // frames
	return c.last-c.first > longRoundTrip
}
