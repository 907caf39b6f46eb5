package flow

import (
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// burst covers what piles up during a stall of five seconds on either side.
const burst = 6 * time.Second

// A bucket leaks at a steady rate. It holds when it will be empty.
type bucket time.Duration

// fill adds n units, and reports whether they fit.
func (b *bucket) fill(n, perSecond int, now time.Duration) bool {
	if perSecond <= 0 {
		return true
	}
	empty := max(time.Duration(*b), now) + time.Duration(n)*time.Second/time.Duration(perSecond)
	if empty-now > burst {
		return false
	}
	*b = bucket(empty)
	return true
}

// Admit charges a packet of size bytes to the inbound limits. Call it for
// every packet, before [Conn.Open]. An error is a Flooding reason.
func (c *Conn) Admit(size int, now time.Duration) error {
	if !c.packetLimit.fill(1, c.cfg.PacketsPerSecond, now) {
		return reason(netcore.Flooding, "more than %d packets a second", c.cfg.PacketsPerSecond)
	}
	if !c.byteLimit.fill(size, c.cfg.BytesPerSecond, now) {
		return reason(netcore.Flooding, "more than %d bytes a second", c.cfg.BytesPerSecond)
	}
	return nil
}
