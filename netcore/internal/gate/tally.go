package gate

import (
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
)

// logInterval is the least time between two log lines about one cause.
const logInterval = 10 * time.Second

// A Tally counts rejections and logs a few of them. It is safe for concurrent
// use. A nil Tally, which clients have, ignores them.
type Tally struct {
	log    zerolog.Logger
	start  time.Time
	counts map[netcore.Cause]*count // fixed once made
}

type count struct {
	total      atomic.Uint64
	quietUntil atomic.Int64 // a duration since start
}

// NewTally returns a tally with every cause at zero.
func NewTally(log zerolog.Logger) *Tally {
	t := &Tally{log: log, start: time.Now(), counts: map[netcore.Cause]*count{}}
	for _, cause := range []netcore.Cause{
		netcore.CauseMalformed, netcore.CauseOversized, netcore.CauseUnknownLink, netcore.CauseUnauthentic,
		netcore.CauseReplayed, netcore.CauseRateLimited, netcore.CauseBusy, netcore.CauseAbandoned,
		netcore.CauseOrigin, netcore.CauseRefused, netcore.CauseFull, netcore.CauseInboxFull, netcore.CauseUnsent,
	} {
		t.counts[cause] = new(count)
	}
	return t
}

// Reject counts one rejection of something from, or for, a peer.
func (t *Tally) Reject(cause netcore.Cause, peer netip.AddrPort) { t.Explain(cause, peer, nil) }

// Explain is Reject with a detail for the log.
func (t *Tally) Explain(cause netcore.Cause, peer netip.AddrPort, detail error) {
	if t == nil {
		return
	}
	c := t.counts[cause]
	total := c.total.Add(1)
	now, quietUntil := time.Since(t.start), c.quietUntil.Load()
	if int64(now) >= quietUntil && c.quietUntil.CompareAndSwap(quietUntil, int64(now+logInterval)) {
		t.log.Warn().Str("cause", string(cause)).Str("peer", peer.String()).Uint64("total", total).Err(detail).Msg("rejected")
	}
}

// Rejections returns the counts so far.
func (t *Tally) Rejections() netcore.Rejections {
	counts := make(netcore.Rejections, len(t.counts))
	for cause, c := range t.counts {
		counts[cause] = c.total.Load()
	}
	return counts
}
