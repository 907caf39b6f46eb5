package wire

import (
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A GameClock turns the server's frames into the game's time.
type GameClock struct {
	TickRate int
	Frame    uint64 // in which that rate began
	Time     time.Duration
}

// At returns the game's time in a frame, or between two.
func (c GameClock) At(frame float64) time.Duration {
	if c.TickRate == 0 {
		return 0
	}
	return c.Time + time.Duration((frame-float64(c.Frame))*float64(time.Second)/float64(c.TickRate))
}

// A Clock welcomes a client, and follows each change of tick rate.
type Clock struct {
	Origin uint64 // the server's frame before the connection's first
	GameClock
	Limits RateLimits
}

// Message encodes it.
func (c Clock) Message() []byte {
	return message(MessageClock, func(w *bitio.Writer) {
		w.Uvarint(c.Origin)
		w.Uvarint(uint64(c.TickRate))
		w.Uvarint(c.Frame)
		w.Uvarint(uint64(c.Time.Microseconds()))
		c.Limits.write(w)
	})
}

// ReadClock reads the body of a [Clock].
func ReadClock(r *bitio.Reader) Clock {
	origin, rate, frame, micros := r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Uvarint()
	if rate == 0 || rate > MaxTickRate {
		r.Fail(ErrMalformed)
	}
	return Clock{origin, GameClock{int(rate), frame, time.Duration(micros) * time.Microsecond}, readRateLimits(r)}
}
