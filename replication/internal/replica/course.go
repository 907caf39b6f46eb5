package replica

import (
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/spatial"
)

// A course is the timing of an actor's recent records. Its subobjects share it, so all
// of the actor is drawn at one moment.
type course struct {
	legs    []leg // oldest first, and never empty
	cadence cadence
	lag     wire.Lag

	lastJump float64   // the frame of its last teleport
	handover *handover // nil unless it has ridden

	position, velocity spatial.Vec3 // as last received, and for each frame
	speedup            float64      // the last speed over the one before, or zero if either is
	ahead              float64      // how many frames the position is extrapolated by
	aheadAt            float64      // the moment at which that was worked out
}

// A leg is the way from one record to the next.
type leg struct {
	start, end float64
	jump       bool         // it is a teleport, so the actor waits until the end
	setsOff    bool         // the actor was at rest, and so moved only toward the end
	afterLoss  bool         // a record that was due on the way may have been lost
	guess      spatial.Vec3 // what extrapolation had added to the position at the start
}

// steadiness is the share of its speed that an actor must keep, or be taken to be stopping.
const steadiness = 0.7

// maxLegs bounds an actor's buffers whatever a server sends. It is over 2 s at any tick rate.
const maxLegs = 2048

func newCourse(frame float64) *course {
	return &course{legs: []leg{{start: frame, end: frame, jump: true}}, cadence: newCadence(frame)}
}

// restart forgets where the actor has been, but not how it is paced.
func (c *course) restart(frame float64) {
	c.legs = append(c.legs[:0], leg{start: frame, end: frame, jump: true})
	c.cadence.lastMove, c.ahead, c.handover = frame, 0, nil
}

func (c *course) last() *leg { return &c.legs[len(c.legs)-1] }

// moment returns the frame at which the actor is drawn. A nil course has no lag.
func (c *course) moment(s *session) float64 { return s.frameAt(c.drawnTime(s)) }

func (c *course) drawnTime(s *session) time.Duration {
	if c == nil {
		return s.timeline.drawn
	}
	return c.lag.Moment(s.timeline.drawn)
}

// extendTo adds the leg that ends with a record, unless it has been added. If the record is
// late, the leg starts from where the actor is drawn, so that it does not jump.
func (c *course) extendTo(s *session, frame float64) {
	previous := c.last().end
	if frame <= previous {
		return
	}
	moment := c.moment(s)
	next := leg{start: min(max(previous, moment), frame), end: frame, guess: c.extrapolate(s, moment)}
	next.afterLoss = s.losses.mayHaveLost(previous+c.cadence.usual, c.cadence.spread)
	next.setsOff = frame-previous > 2*c.cadence.longest && !next.afterLoss
	spent := 0
	for spent < len(c.legs) && (c.legs[spent].end <= moment || len(c.legs)-spent >= maxLegs) {
		spent++
	}
	c.legs = append(slices.Delete(c.legs, 0, spent), next)
	c.ahead = 0
}

// notePosition takes that of the last record, and how many frames it came after the one before.
func (c *course) notePosition(position spatial.Vec3, frames float64) {
	before := c.velocity.Length()
	c.velocity, c.speedup = spatial.Vec3{}, 0
	if frames > 0 {
		c.velocity = position.Sub(c.position).Scale(1 / frames)
	}
	if before > 0 {
		c.speedup = c.velocity.Length() / before
	}
	c.position = position
}

// noteMove is for a record that changed something that is blended. If the actor kept its
// speed, then it did not rest before, however long the record took to come.
func (c *course) noteMove(s *session) {
	last := c.last()
	steady := c.speedup > steadiness && c.speedup < 1/steadiness
	last.setsOff = last.setsOff && !steady
	c.cadence.noteMove(last.end, s.client.TickRate(), steady && !last.afterLoss)
}

// adaptLag aims at the lag that the actor's cadence calls for, and reports whether that is news.
func (c *course) adaptLag(s *session) bool {
	lag := c.lag.Since(s.timeline.drawn)
	lag.To = seconds(c.cadence.lag(s.client.TickRate()))
	if lag.To == c.lag.To && lag.From >= lag.To {
		return false
	}
	lag.Slack = max(s.timeAt(c.last().end)-c.drawnTime(s), 0)
	c.lag = lag
	return true
}

// at returns the frame of the record that the actor is on its way to, how far it has
// come, and what to add to its position. After the last record, the share is zero.
func (c *course) at(s *session, moment float64) (next, share float64, guess spatial.Vec3) {
	for _, leg := range c.legs {
		if leg.end <= moment {
			continue
		}
		start := leg.start
		if leg.setsOff {
			start = max(start, leg.end-c.cadence.longest)
		}
		if moment > start && !leg.jump {
			share = (moment - start) / (leg.end - start)
		}
		return leg.end, share, leg.guess.Scale(1 - share)
	}
	return 0, 0, c.extrapolate(s, moment)
}

// extrapolate returns how far the actor has probably gone since its last record. It goes on
// briefly while its updates seem to be lost, and comes back if it turns out to have stopped.
func (c *course) extrapolate(s *session, moment float64) spatial.Vec3 {
	last := c.last()
	if moment <= last.end || last.jump || c.speedup <= steadiness {
		return spatial.Vec3{}
	}
	step := max(moment-max(c.aheadAt, last.end), 0)
	if !s.losses.hidesUpdates(last.end, &c.cadence) {
		step = -step
	}
	c.ahead = min(max(c.ahead+step, 0), c.cadence.reach(s.client.TickRate()))
	c.aheadAt = moment
	return c.velocity.Scale(c.ahead)
}
