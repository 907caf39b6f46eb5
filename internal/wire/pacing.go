package wire

import (
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/bucket"
)

// RateLimits are how much a client may send in a second. The server tells them
// to the client, which keeps to [RateLimits.Paced], and drops one that breaks
// [RateLimits.Enforced]. The gap between the two allows for all that a path can
// do to the client's timing. Zero means no limit.
type RateLimits struct{ Packets, Bytes, Commands int }

var (
	// LeastLimits are what any server allows, and so hold until the welcome.
	LeastLimits = RateLimits{Packets: 20, Bytes: 4000, Commands: 1}
	// slack is how far a client may always get ahead of its rates.
	slack = RateLimits{Packets: 32, Bytes: 16 << 10, Commands: 1024}
)

// NewRateLimits returns limits that are at least [LeastLimits]. One of
// math.MaxInt32 or more means none.
func NewRateLimits(packets, bytes, commands int) RateLimits {
	limit := func(given, least int) int {
		if given >= math.MaxInt32 {
			return 0
		}
		return max(given, least)
	}
	return RateLimits{limit(packets, LeastLimits.Packets), limit(bytes, LeastLimits.Bytes), limit(commands, LeastLimits.Commands)}
}

func (l RateLimits) write(w *bitio.Writer) {
	w.Uvarint(uint64(l.Packets))
	w.Uvarint(uint64(l.Bytes))
	w.Uvarint(uint64(l.Commands))
}

func readRateLimits(r *bitio.Reader) RateLimits {
	read := func(least int) int {
		limit := r.Uvarint()
		if limit != 0 && limit < uint64(least) || limit >= math.MaxInt32 {
			r.Fail(ErrMalformed)
		}
		return int(limit)
	}
	return RateLimits{read(LeastLimits.Packets), read(LeastLimits.Bytes), read(LeastLimits.Commands)}
}

// BucketLimits are rate limits, each with its burst.
type BucketLimits struct{ Packets, Bytes, Commands bucket.Limit }

// BucketLimit returns a rate whose burst is so much time's worth, and so many more.
func BucketLimit(perSecond int, burst time.Duration, more int) bucket.Limit {
	if perSecond == 0 {
		return bucket.Limit{}
	}
	return bucket.Limit{PerSecond: perSecond, Burst: burst + time.Duration(more)*time.Second/time.Duration(perSecond)}
}

// Paced is what a client sends at most. It leaves half of the packets and bytes
// unused, since the path may deliver any packet twice.
func (l RateLimits) Paced() BucketLimits {
	const burst = time.Second / 4
	return BucketLimits{
		Packets:  BucketLimit(l.Packets/2, burst, slack.Packets),
		Bytes:    BucketLimit(l.Bytes/2, burst, slack.Bytes),
		Commands: BucketLimit(l.Commands, burst, slack.Commands),
	}
}

// Window is how many of a client's messages may be unacked. A loss holds them
// all back, and the server then takes them at once.
func (l RateLimits) Window() uint64 {
	if l.Commands == 0 {
		return math.MaxUint64
	}
	return uint64(l.Commands) + uint64(slack.Commands)
}

// Enforced is what a server takes. Its burst covers a pause of a whole time-out,
// the client's bursts before and after the welcome, and its window. Commands get
// an eighth more, as the two clocks may run at different speeds.
func (l RateLimits) Enforced(timeout time.Duration) BucketLimits {
	burst := min(timeout, time.Hour) + 2*time.Second
	commands := int(min(int64(l.Commands)+(int64(l.Commands)+7)/8, math.MaxInt32))
	return BucketLimits{
		Packets:  BucketLimit(l.Packets, burst, 4*slack.Packets),
		Bytes:    BucketLimit(l.Bytes, burst, 4*slack.Bytes),
		Commands: BucketLimit(commands, burst, 3*slack.Commands),
	}
}

// Buckets hold what one client has sent of late.
type Buckets struct{ Packets, Bytes, Commands bucket.Bucket }

// LingerTime is how long a side that ends a connection on purpose waits for what
// it has already sent to arrive.
const LingerTime = 2 * time.Second
