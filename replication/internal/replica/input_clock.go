package replica

import (
	"cmp"
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
)

// An inputClock says which frame a client is making inputs for. It runs ahead of the frame
// that is arriving by a lead, which glides towards the one that the server asks for.
//
//	 arriving              + trip         + lead
//	─────┬───────────────────┬──────────────┬────▶
//	        too late to send   repeated      now
type inputClock struct {
	now       float64 // it never goes back
	arriving  float64
	lead      float64
	steering  wire.Steering
	steeredIn uint64 // the frame of that receipt
}

// These are in seconds.
const (
	// firstMargin is added to the round trip until the server steers, and stands for one
	// that has not been measured.
	firstMargin = 0.2
	// A lead that is too short loses inputs, and one that is too long only delays them.
	lengthenTime, shortenTime = 0.5, 2
	// maxSilence is how long the clock runs on with no word from the server.
	maxSilence = 0.5
)

// advance follows the frame that is arriving. Inputs are due for the frames from first to until,
// and the caller moves now along as it makes them.
func (c *inputClock) advance(arriving float64, newest uint64, roundTrip time.Duration, tickRate float64) (first uint64, until float64) {
	if c.steeredIn == 0 {
		c.steering = wire.Steering{Lead: (cmp.Or(roundTrip.Seconds(), firstMargin) + firstMargin) * tickRate, Repeat: true}
	}
	c.steering.Lead = min(c.steering.Lead, wire.MaxLead.Seconds()*tickRate)
	c.steering.Trip = min(c.steering.Trip, c.steering.Lead)
	c.glide(max(arriving-c.arriving, 0), tickRate)
	c.arriving = arriving
	until = max(c.now, min(arriving, float64(newest)+maxSilence*tickRate+2)+c.lead)
	if c.now == 0 {
		return uint64(until), until
	}
	// After a hitch, it skips those that would come too late.
	timely := min(math.Ceil(arriving+c.steering.Trip), until)
	return max(uint64(c.now)+1, uint64(timely)), until
}

// glide moves the lead over some frames, by no more than a tenth of them.
func (c *inputClock) glide(elapsed, tickRate float64) {
	miss := c.steering.Lead - c.lead
	switch {
	case c.now == 0 || c.lead < c.steering.Trip: // every input would be late
		c.lead = c.steering.Lead
	case miss > 0:
		c.lead += min(elapsed*min(miss/(lengthenTime*tickRate), 0.1), miss)
	default:
		c.lead -= min(elapsed*min(-miss/(shortenTime*tickRate), 0.1), -miss)
	}
}

// isTimely reports whether an input that left now might still come in time for its frame.
func (c *inputClock) isTimely(frame uint64) bool {
	return float64(frame+1) >= c.arriving+c.steering.Trip
}
