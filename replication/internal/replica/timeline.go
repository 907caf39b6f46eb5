package replica

import (
	"time"

	"github.com/repgraph/repgraph/internal/wire"
)

// A timeline is the time that a client draws: a delay behind the frame that is arriving.
type timeline struct {
	set   bool
	drawn time.Duration
	delay time.Duration
	at    time.Duration // the client's own time, when it last advanced
}

// advanceTimeline moves the drawn time on, and never back.
func (s *session) advanceTimeline() {
	// A server that is silent for longer than this has stalled, or cannot be heard. To
	// wait for it is better than to run on, and then wait for it to catch up.
	const longestSilence = 600 * time.Millisecond
	const delaySlope = 0.05
	if !s.welcomed || !s.arriving.set {
		return
	}
	t, now := &s.timeline, s.client.now
	if !t.set {
		t.set, t.delay, t.at = true, s.neededDelay(), now
		t.drawn = s.timeAt(s.arriving.frame) - t.delay
	}
	t.delay += time.Duration(clamp(float64(s.neededDelay()-t.delay), delaySlope*float64(now-t.at)))
	t.at = now
	latest := s.timeAt(float64(s.newest)) + longestSilence
	t.drawn = max(t.drawn, min(s.timeAt(s.arriving.frame)-t.delay, latest))
}

// neededDelay is enough for an actor that is sent in every frame: the wait for the
// next one, for those that may be lost, and for one that is late.
func (s *session) neededDelay() time.Duration {
	const jitterMargin, heavyLoss = 3, 0.1
	if fixed := s.client.config.InterpolationDelay; fixed > 0 {
		return fixed
	}
	frames := 2.0
	if s.losses.rate > heavyLoss {
		frames++
	}
	return seconds(frames/float64(s.client.TickRate()) + jitterMargin*s.arriving.jitter)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// setClock takes a tick rate. The frames before it began keep their times.
func (s *session) setClock(clock wire.GameClock) {
	drawn := s.frameAt(s.timeline.drawn)
	if s.welcomed && clock.TickRate != s.clock.TickRate {
		s.earlierClock = s.clock
	}
	s.clock = clock
	if t := &s.timeline; t.set { // the news may come after its frame has been drawn
		t.drawn = max(t.drawn, s.timeAt(drawn))
	}
}

// timeAt returns the game's time in one of the session's frames, or between two.
func (s *session) timeAt(frame float64) time.Duration {
	frame += float64(s.origin)
	if frame < float64(s.clock.Frame) && s.earlierClock.TickRate != 0 {
		return s.earlierClock.At(frame)
	}
	return s.clock.At(frame)
}

// frameAt undoes timeAt.
func (s *session) frameAt(t time.Duration) float64 {
	const slack = 1e-6 // a frame's own time, rounded to the nanosecond, is not before it
	clock := s.clock
	if t < clock.Time && s.earlierClock.TickRate != 0 {
		clock = s.earlierClock
	}
	return float64(clock.Frame) - float64(s.origin) + (t-clock.Time).Seconds()*float64(clock.TickRate) + slack
}

// DrawnTime returns the server's time that the client draws, as of the last Receive.
func (c *Client) DrawnTime() time.Duration { return max(c.session.timeline.drawn, 0) }
