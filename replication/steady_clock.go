package replication

import "time"

// A steadyClock turns the times that the game gives into one that starts at zero
// and never goes back, whatever happens to the machine's clock.
type steadyClock struct {
	last time.Time
	// now counts at most maxStep of any one step. A jump of the clock cannot be
	// told from a stall of this process, and the peer is to blame for neither.
	now     time.Duration
	maxStep time.Duration
	// elapsed counts steps forward in full, since a peer goes on sending in a stall.
	elapsed time.Duration
}

func newSteadyClock(timeout time.Duration) steadyClock {
	return steadyClock{maxStep: min(timeout/4+1, time.Second)}
}

func (c *steadyClock) set(to time.Time) {
	const (
		// A time this little before the last is two readings given out of order,
		// and not a step back.
		disorder = 100 * time.Millisecond
		longest  = 24 * time.Hour
	)
	step := to.Sub(c.last)
	switch {
	case c.last.IsZero() || step < -disorder:
		c.last = to
	case step > 0:
		c.last = to
		c.now += min(step, c.maxStep)
		c.elapsed += min(step, longest)
	}
}
