package flow

import (
	"math"
	"time"
)

// millis is a time or a duration in milliseconds. Times wrap after 49 days, so
// they are only ever subtracted.
type millis uint32

// toMillis converts a duration, saturating at about 24 days.
func toMillis(d time.Duration) millis {
	return millis(min(max(d.Milliseconds(), 1), math.MaxInt32))
}

func (m millis) duration() time.Duration { return time.Duration(m) * time.Millisecond }

// A clock follows the caller's time, but skips the stalls of our own process,
// for which the peer is not to blame.
type clock struct {
	seen    time.Duration // the caller's time, less what now has yet to count
	now     millis
	maxStep millis
}

func (c *clock) advance(to time.Duration) millis {
	if d := to - c.seen; d >= time.Millisecond {
		step := d / time.Millisecond
		c.seen += step * time.Millisecond
		c.now += millis(min(step, time.Duration(c.maxStep)))
	}
	return c.now
}
