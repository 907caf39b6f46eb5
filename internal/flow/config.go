package flow

import (
	"cmp"
	"time"
)

// Config holds the limits of a [Conn]. Many connections may share one, and it
// must not change while they do. Each side's outbound sizes must be no larger
// than its peer's inbound ones.
type Config struct {
	// Timeout is how long the peer may be silent. Zero means 10 s.
	Timeout time.Duration
	// KeepAlive is how long this side may be silent. Zero means 250 ms.
	KeepAlive time.Duration

	// MaxQueue bounds the bytes of unacked messages. Zero means 4 MiB.
	MaxQueue int
	// MaxMessageIn and MaxMessageOut bound one message. Zero means 1 MiB.
	MaxMessageIn, MaxMessageOut int
	// MaxFragmentedIn bounds one fragmented message from the peer. Zero accepts none.
	MaxFragmentedIn int
	// MaxFragmentedOut bounds one fragmented message to the peer. Zero means
	// [DefaultMaxFragmented].
	MaxFragmentedOut int
}

// DefaultMaxFragmented is the largest fragmented message sent by default, and so the
// [Config.MaxFragmentedIn] that a client needs.
const DefaultMaxFragmented = 16 << 20

func (c *Config) timeout() millis       { return toMillis(cmp.Or(c.Timeout, 10*time.Second)) }
func (c *Config) keepAlive() millis     { return toMillis(cmp.Or(c.KeepAlive, 250*time.Millisecond)) }
func (c *Config) maxQueue() int         { return cmp.Or(c.MaxQueue, 4<<20) }
func (c *Config) maxMessageIn() int     { return cmp.Or(c.MaxMessageIn, 1<<20) }
func (c *Config) maxMessageOut() int    { return cmp.Or(c.MaxMessageOut, 1<<20) }
func (c *Config) maxFragmentedOut() int { return cmp.Or(c.MaxFragmentedOut, DefaultMaxFragmented) }
