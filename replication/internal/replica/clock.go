package replica

import (
	"math"
	"time"
)

// A frameClock is a client's smooth estimate of which frame is arriving now.
type frameClock struct {
	set      bool
	frame    float64
	target   float64 // where the packets put it; frame glides toward it
	lastTick time.Duration
	late     int // packets in a row that were far behind the estimate
}

// advance moves the estimate on to now. It runs up to a tenth fast or slow to
// meet its target, so it never goes back unless it is reset.
func (c *frameClock) advance(now time.Duration, tickRate int) {
	elapsed := (now - c.lastTick).Seconds() * float64(tickRate)
	c.lastTick, c.target = now, c.target+elapsed
	c.frame += elapsed + min(max(c.target-c.frame-elapsed, -elapsed/10), elapsed/10)
}

// observe takes the newest frame of the packets that have just arrived. Delay
// only ever makes a packet late, so an early one is believed more readily.
func (c *frameClock) observe(frame uint64, tickRate int) {
	const lateToReset = 3
	miss, far := float64(frame)-c.target, math.Max(float64(tickRate)/4, 2)
	c.late++
	if miss > -far {
		c.late = 0
	}
	switch {
	case !c.set || miss > far || c.late >= lateToReset: // a start, or a stall on either side
		c.set, c.frame, c.target, c.late = true, float64(frame), float64(frame), 0
	case miss > 0:
		c.target += miss / 4
	default:
		c.target += miss / 16
	}
}

// Frame returns the newest server frame that the client has heard from, or zero.
func (c *Client) Frame() uint64 {
	if s := c.session; s.welcomed && s.newest > 0 {
		return s.origin + s.newest
	}
	return 0
}

// TickRate returns the server's frames a second, or 30 until that is known.
func (c *Client) TickRate() int {
	if !c.session.welcomed {
		return 30
	}
	return c.session.clock.TickRate
}

// Time returns an estimate of the server's time as of the last Receive, allowing for
// the trip from the server. It runs smoothly, and jumps only after a stall.
func (c *Client) Time() time.Duration {
	s := c.session
	if !s.welcomed || !s.arriving.set {
		return 0
	}
	return s.clock.At(float64(s.origin)+s.arriving.frame) + s.flow.RTT()/2
}
