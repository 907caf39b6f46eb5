// Package receive has the server's rules for what clients send: how much, in what
// order their commands run, and which input each frame gets.
package receive

import (
	"fmt"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// A Meter holds a server's clients to its limits.
type Meter struct {
	told     wire.RateLimits
	enforced wire.BucketLimits
	timeout  time.Duration
	now      time.Duration
	// lenient is for the frame after a stall longer than any burst. What piled up
	// meanwhile is bounded by the transports' queues.
	lenient bool
}

// NewMeter returns one for clients that may be silent for up to timeout.
func NewMeter(limits wire.RateLimits, timeout time.Duration) Meter {
	return Meter{told: limits, enforced: limits.Enforced(timeout), timeout: timeout}
}

// Limits returns what clients are told.
func (m *Meter) Limits() wire.RateLimits { return m.told }

// BeginFrame takes the time, with every stall counted in full.
func (m *Meter) BeginFrame(now time.Duration) { m.now, m.lenient = now, now-m.now > m.timeout }

// ChargePacket counts a packet. An error is the reason for dropping its sender.
func (m *Meter) ChargePacket(b *wire.Buckets, size int) error {
	switch {
	case m.lenient:
	case !b.Packets.Take(m.enforced.Packets, 1, m.now):
		return flooding(m.told.Packets, "packets")
	case !b.Bytes.Take(m.enforced.Bytes, size, m.now):
		return flooding(m.told.Bytes, "bytes")
	}
	return nil
}

// ChargeCommand is ChargePacket for a command, or any other message.
func (m *Meter) ChargeCommand(b *wire.Buckets) error {
	if m.lenient || b.Commands.Take(m.enforced.Commands, 1, m.now) {
		return nil
	}
	return flooding(m.told.Commands, "commands")
}

func flooding(limit int, what string) error {
	return netcore.Reason{Code: netcore.Flooding, Text: fmt.Sprintf("more than %d %s a second", limit, what)}
}
