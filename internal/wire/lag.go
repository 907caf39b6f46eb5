package wire

import (
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Lag says how far behind its drawn time a client draws an actor that it is seldom
// sent. The client draws by it, and a server that rewinds is told it, so the two agree.
// The zero Lag is none.
type Lag struct {
	// Start is the drawn time at which the lag is From. It then glides until it is To.
	Start, From, To time.Duration
	// Slack is how much of the actor's motion the client has in hand at Start. A lag that
	// grows keeps the actor waiting at the end of that, until it has grown enough.
	Slack time.Duration
}

// lagSlope is how much slower or faster an actor is drawn while its lag glides.
const lagSlope = 0.15

// Moment returns the time at which the actor is drawn, given the client's drawn time.
func (l Lag) Moment(drawn time.Duration) time.Duration {
	change := time.Duration(lagSlope * float64(max(drawn-l.Start, 0)))
	if l.To <= l.From {
		return drawn - max(l.From-change, l.To)
	}
	wait := l.Start - l.From + l.Slack
	return max(min(drawn-l.From-change, wait), drawn-l.To)
}

// Since returns the same lag, as from a later drawn time.
func (l Lag) Since(drawn time.Duration) Lag {
	moment := l.Moment(drawn)
	return Lag{Start: drawn, From: drawn - moment, To: l.To, Slack: max(l.Start-l.From+l.Slack-moment, 0)}
}

// MaxLags is the most actors in one [Lags].
const MaxLags = 64

// Lags is a client's report of the actors whose lags have changed. They all have one Start.
type Lags []ActorLag

// An ActorLag is the lag of one actor.
type ActorLag struct {
	Actor layout.ID
	Lag
}

// Message encodes a report that is not empty.
func (l Lags) Message() []byte {
	return message(MessageLags, func(w *bitio.Writer) {
		writeMillis(w, l[0].Start)
		w.Uvarint(uint64(len(l)))
		for _, one := range l {
			layout.WriteID(w, one.Actor)
			writeMillis(w, one.From)
			writeMillis(w, one.To)
			writeMillis(w, one.Slack)
		}
	})
}

// ReadLags reads the body of a [Lags].
func ReadLags(r *bitio.Reader) Lags {
	start, count := readMillis(r), r.Uvarint()
	if count > MaxLags {
		r.Fail(ErrMalformed)
		return nil
	}
	lags := make(Lags, count)
	for i := range lags {
		lags[i] = ActorLag{layout.ReadID(r), Lag{start, readMillis(r), readMillis(r), readMillis(r)}}
	}
	return lags
}

func writeMillis(w *bitio.Writer, d time.Duration) {
	w.Uvarint(uint64(max(d, 0).Round(time.Millisecond).Milliseconds()))
}

func readMillis(r *bitio.Reader) time.Duration {
	const longest = 1 << 40 // sums of a few cannot overflow
	millis := r.Uvarint()
	if millis > longest {
		r.Fail(ErrMalformed)
		return 0
	}
	return time.Duration(millis) * time.Millisecond
}

// Rewound is the number of a class of actors whose lags the server wants to be told.
type Rewound uint64

// Message encodes it.
func (class Rewound) Message() []byte {
	return message(MessageRewound, func(w *bitio.Writer) { w.Uvarint(uint64(class)) })
}

// ReadRewound reads the body of a [Rewound], given how many classes there are.
func ReadRewound(r *bitio.Reader, classes int) Rewound {
	number := r.Uvarint()
	if number >= uint64(classes) {
		r.Fail(ErrMalformed)
	}
	return Rewound(number)
}
