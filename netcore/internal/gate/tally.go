package gate

import (
	"net/netip"
	"os"
	"reflect"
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
	alerts zerolog.Logger // the same, or standard error if there is none
	start  time.Time
	counts map[netcore.Cause]*count // fixed once made
}

type count struct {
	total      atomic.Uint64
	quietUntil atomic.Int64 // a duration since start
}

// NewTally returns a tally with every cause at zero.
func NewTally(log zerolog.Logger) *Tally {
	t := &Tally{log: log, alerts: log, start: time.Now(), counts: map[netcore.Cause]*count{}}
	if reflect.ValueOf(log).IsZero() {
		t.alerts = zerolog.New(os.Stderr).With().Timestamp().Logger()
	}
	for _, cause := range []netcore.Cause{
		netcore.CauseMalformed, netcore.CauseOversized, netcore.CauseUnknownLink, netcore.CauseUnauthentic,
		netcore.CauseReplayed, netcore.CauseRateLimited, netcore.CauseBusy, netcore.CauseAbandoned,
		netcore.CauseOrigin, netcore.CauseRefused, netcore.CauseHookFailed, netcore.CauseFull,
		netcore.CauseInboxFull, netcore.CauseUnsent,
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
		t.line(cause).Str("cause", string(cause)).Str("peer", peer.String()).Uint64("total", total).Err(detail).Msg("rejected")
	}
}

func (t *Tally) line(cause netcore.Cause) *zerolog.Event {
	if cause == netcore.CauseHookFailed { // the server's own fault, unlike the others
		return t.Alert()
	}
	return t.log.Warn()
}

// Alert starts a log line that the server's operator must see. If the listener
// has no logger, it goes to standard error.
func (t *Tally) Alert() *zerolog.Event {
	if t == nil {
		return nil
	}
	return t.alerts.Warn()
}

// Rejections returns the counts so far.
func (t *Tally) Rejections() netcore.Rejections {
	counts := make(netcore.Rejections, len(t.counts))
	for cause, c := range t.counts {
		counts[cause] = c.total.Load()
	}
	return counts
}
