package replication

import (
	"fmt"
	"math"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/bucket"
	"github.com/repgraph/repgraph/netcore"
)

// rateLimits are how much a client may send in a second. The server tells them
// to the client, which keeps to [rateLimits.paced], and drops one that breaks
// [rateLimits.enforced]. The gap between the two allows for all that a path can
// do to the client's timing. Zero means no limit.
type rateLimits struct{ packets, bytes, commands int }

var (
	// leastLimits are what any server allows, and so hold until the welcome.
	leastLimits = rateLimits{packets: 20, bytes: 4000, commands: 1}
	// slack is how far a client may always get ahead of its rates.
	slack = rateLimits{packets: 32, bytes: 16 << 10, commands: 1024}
)

func limitsOf(config *ServerConfig) rateLimits {
	limit := func(given, least int) int {
		if given >= graph.Unlimited {
			return 0
		}
		return max(given, least)
	}
	return rateLimits{
		packets:  limit(config.PacketsPerSecond, leastLimits.packets),
		bytes:    limit(config.BytesPerSecond, leastLimits.bytes),
		commands: limit(config.CommandsPerSecond, leastLimits.commands),
	}
}

func (l rateLimits) write(w *bitio.Writer) {
	w.Uvarint(uint64(l.packets))
	w.Uvarint(uint64(l.bytes))
	w.Uvarint(uint64(l.commands))
}

func readRateLimits(r *bitio.Reader) rateLimits {
	read := func(least int) int {
		limit := r.Uvarint()
		if limit != 0 && limit < uint64(least) || limit >= graph.Unlimited {
			r.Fail(errMalformed)
		}
		return int(limit)
	}
	return rateLimits{read(leastLimits.packets), read(leastLimits.bytes), read(leastLimits.commands)}
}

// bucketLimits are rate limits, each with its burst.
type bucketLimits struct{ packets, bytes, commands bucket.Limit }

// bucketLimit returns a rate whose burst is so much time's worth, and so many more.
func bucketLimit(perSecond int, burst time.Duration, more int) bucket.Limit {
	if perSecond == 0 {
		return bucket.Limit{}
	}
	return bucket.Limit{PerSecond: perSecond, Burst: burst + time.Duration(more)*time.Second/time.Duration(perSecond)}
}

// paced is what a client sends at most. It leaves half of the packets and bytes
// unused, since the path may deliver any packet twice.
func (l rateLimits) paced() bucketLimits {
	const burst = time.Second / 4
	return bucketLimits{
		packets:  bucketLimit(l.packets/2, burst, slack.packets),
		bytes:    bucketLimit(l.bytes/2, burst, slack.bytes),
		commands: bucketLimit(l.commands, burst, slack.commands),
	}
}

// window is how many of a client's messages may be unacked. A loss holds them
// all back, and the server then takes them at once.
func (l rateLimits) window() uint64 {
	if l.commands == 0 {
		return math.MaxUint64
	}
	return uint64(l.commands) + uint64(slack.commands)
}

// enforced is what a server takes. Its burst covers a pause of a whole time-out,
// the client's bursts before and after the welcome, and its window. Commands get
// an eighth more, as the two clocks may run at different speeds.
func (l rateLimits) enforced(timeout time.Duration) bucketLimits {
	burst := min(timeout, time.Hour) + 2*time.Second
	commands := int(min(int64(l.commands)+(int64(l.commands)+7)/8, graph.Unlimited))
	return bucketLimits{
		packets:  bucketLimit(l.packets, burst, 4*slack.packets),
		bytes:    bucketLimit(l.bytes, burst, 4*slack.bytes),
		commands: bucketLimit(commands, burst, 3*slack.commands),
	}
}

// buckets hold what one client has sent of late.
type buckets struct{ packets, bytes, commands bucket.Bucket }

// A meter holds a server's clients to its limits.
type meter struct {
	told     rateLimits
	enforced bucketLimits
	timeout  time.Duration
	now      time.Duration
	// lenient is for the frame after a stall longer than any burst. What piled up
	// meanwhile is bounded by the transports' queues.
	lenient bool
}

func newMeter(config *ServerConfig) meter {
	limits := limitsOf(config)
	return meter{told: limits, enforced: limits.enforced(config.Timeout), timeout: config.Timeout}
}

func (m *meter) beginFrame(now time.Duration) { m.now, m.lenient = now, now-m.now > m.timeout }

// chargePacket counts a packet. An error is the reason for dropping its sender.
func (m *meter) chargePacket(b *buckets, size int) error {
	switch {
	case m.lenient:
	case !b.packets.Take(m.enforced.packets, 1, m.now):
		return flooding(m.told.packets, "packets")
	case !b.bytes.Take(m.enforced.bytes, size, m.now):
		return flooding(m.told.bytes, "bytes")
	}
	return nil
}

// chargeCommand is chargePacket for a command, or any other message.
func (m *meter) chargeCommand(b *buckets) error {
	if m.lenient || b.commands.Take(m.enforced.commands, 1, m.now) {
		return nil
	}
	return flooding(m.told.commands, "commands")
}

func flooding(limit int, what string) error {
	return netcore.Reason{Code: netcore.Flooding, Text: fmt.Sprintf("more than %d %s a second", limit, what)}
}
