package replica

import (
	"math"
	"time"
)

// A frameClock is a client's smooth estimate of which frame is arriving now. It is a
// phase-locked loop: each packet corrects both where the server is and how fast it runs.
type frameClock struct {
	set    bool
	frame  float64
	target float64 // where the packets put it; frame glides toward it
	speed  float64 // the server's true rate, as a share of its tick rate
	jitter float64 // the mean distance of packets from the estimate, in seconds

	lastTick, lastPacket time.Duration
	late                 int // packets in a row that were far behind the estimate
}

const (
	// The loop's gains, for each second between packets. They damp it critically.
	phaseGain, speedGain = 2.0, 1.0

	slowestServer, fastestServer = 0.05, 4.0

	glideTime = 0.25 // in seconds
	maxGlide  = 0.5  // as a share of the clock's speed
)

// advance moves the estimate on to now. It never goes back unless it is reset.
func (c *frameClock) advance(now time.Duration, tickRate int) {
	seconds := (now - c.lastTick).Seconds()
	frames := seconds * float64(tickRate) * c.speed
	glide := (c.target - c.frame) * min(seconds/glideTime, 1)
	c.lastTick = now
	c.target += frames
	c.frame += frames + clamp(glide, frames*maxGlide)
}

// observe takes the newest frame of the packets that have just arrived.
func (c *frameClock) observe(frame uint64, tickRate int) {
	const lateToReset, longestPause, jitterGain = 3, 0.25, 1.0 / 16
	if !c.set {
		*c = frameClock{set: true, frame: float64(frame), target: float64(frame), speed: 1, lastTick: c.lastTick, lastPacket: c.lastTick}
		return
	}
	rate := float64(tickRate)
	miss, far := (float64(frame)-c.target)/rate, max(0.25, 2/rate)
	c.late++
	if miss > -far {
		c.late = 0
	}
	if c.late > 0 && c.late < lateToReset {
		return // it may only have been held up
	}
	pause := min((c.lastTick - c.lastPacket).Seconds(), longestPause)
	c.lastPacket = c.lastTick
	c.speed = min(max(c.speed+speedGain*pause*clamp(miss, far), slowestServer), fastestServer)
	if math.Abs(miss) >= far { // a stall on either side
		c.frame, c.target, c.late = float64(frame), float64(frame), 0
		return
	}
	c.target += phaseGain * pause * miss * rate
	c.jitter += jitterGain * (math.Abs(miss) - c.jitter)
}

func clamp(v, limit float64) float64 { return min(max(v, -limit), limit) }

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
	return s.timeAt(s.arriving.frame) + s.flow.RTT()/2
}
