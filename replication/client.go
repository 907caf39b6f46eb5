package replication

import (
	"cmp"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/replica"
)

// ClientConfig configures a [Client]. The zero value is a good one.
type ClientConfig struct {
	_ [0]func()

	// Timeout is how long the server may be silent. Zero means 10 s.
	Timeout time.Duration
	// TimeLimit is how long one Receive may spend applying packets, callbacks
	// included. The rest wait, unacked, for the next. Zero means no limit.
	TimeLimit time.Duration
	// Now is the clock that TimeLimit is measured by. Nil means [time.Now].
	Now func() time.Time
	// InterpolationDelay fixes how far behind the arriving state [Replica.Smooth] shows
	// all actors. Zero has it adapt to the link, and to how often each actor comes.
	InterpolationDelay time.Duration
	// MaxReplicas is how many actors and subobjects the client will hold. A server
	// that sends more is left, with [netcore.Overflow]. Zero means 4,194,304.
	MaxReplicas int
	// Logger gets connections, warnings and faults. With the zero value, warnings
	// and faults go to standard error, unless [Client.OnFault] takes them.
	Logger zerolog.Logger
}

// A Client holds the part of a server's world that is relevant to it.
type Client struct {
	core    *replica.Client
	catalog *schema.Catalog
	time    steadyClock
	tasks   taskQueue
	log     fault.Reporter

	redialer *Redialer // nil unless it has one that is not closed
}

// NewClient returns a client with no connection; it takes the one that its
// transport yields. It fails if the schema has a mistake.
func NewClient(schema *Schema, config ClientConfig) (*Client, error) {
	catalog, err := schema.catalog()
	if err != nil {
		return nil, err
	}
	if min(config.Timeout, config.TimeLimit, config.InterpolationDelay) < 0 || config.MaxReplicas < 0 {
		return nil, errors.New("replication: a time or a limit in ClientConfig is negative; use zero for its default")
	}
	settings := replica.Config{
		Timeout: cmp.Or(config.Timeout, 10*time.Second), TimeLimit: config.TimeLimit, Now: config.Now,
		InterpolationDelay: config.InterpolationDelay, MaxReplicas: cmp.Or(config.MaxReplicas, 1<<wire.MaxChannelBits),
	}
	if settings.Now == nil {
		settings.Now = time.Now
	}
	c := &Client{catalog: catalog, time: newSteadyClock(settings.Timeout), log: fault.NewReporter(config.Logger)}
	c.core = replica.New(catalog, settings, &c.log)
	return c, nil
}

// Receive begins a frame. It runs what was given to [Client.Do], applies what
// has arrived on the transport, and calls the callbacks. When the transport
// yields a new link, the client resumes its connection there if it can. Otherwise
// every replica from the old one leaves first.
//
// If a callback panics, Receive reports a fault, finishes its work, and then
// panics with the same value. A game that recovers can go on.
func (c *Client) Receive(now time.Time, transport netcore.Transport) {
	if c.core.Busy() {
		return
	}
	c.time.set(now)
	c.core.Receive(c.time.now, c.tasks.take(), func() { transport.Poll(now, c.core) })
}

// Send ends a frame: it sends the commands and the acks, as fast as the server
// allows. What does not fit waits for a later Send.
func (c *Client) Send(now time.Time, transport netcore.Transport) {
	c.time.set(now)
	c.core.Send(c.time.now)
	transport.Flush()
}

// Do has f run at the start of the next frame. It is the one method that any
// goroutine may call.
func (c *Client) Do(f func()) { c.tasks.add(f) }

// Close ends the connection, if there is one, and every replica leaves. Commands
// that were accepted are sent at once. To have them resent if they are lost, go on
// stepping while [Client.Closing]. The transport is the caller's to close. The
// client can connect again.
func (c *Client) Close() {
	if c.redialer != nil {
		c.redialer.stop(netcore.Reason{Code: netcore.Left})
	}
	c.core.Close()
}

// Closing reports whether a closed connection still waits for its last commands
// to arrive. It waits for two seconds at most.
func (c *Client) Closing() bool { return c.core.Closing() }

// Connected reports whether the server has welcomed the client, and the
// connection has not ended since.
func (c *Client) Connected() bool { return c.core.Connected() }

// Complete reports whether all that was relevant when the client joined has arrived.
func (c *Client) Complete() bool { return c.core.Complete() }

// Err returns the [netcore.Reason] for which the last connection ended, or nil
// if there has been none or it goes on.
func (c *Client) Err() error { return c.core.Err() }

// ServerBuild returns the number that the server's schema has from [Schema.SetBuild].
// It is zero unless the client is connected.
func (c *Client) ServerBuild() uint32 { return c.core.ServerBuild() }

// Frame returns the newest server frame that the client has heard from, or zero.
func (c *Client) Frame() uint64 { return c.core.Frame() }

// TickRate returns the server's frames a second, or 30 until that is known.
func (c *Client) TickRate() int { return c.core.TickRate() }

// Time returns an estimate of [Server.Time] as of the last Receive, allowing for
// the trip from the server. It runs smoothly, and jumps only after a stall.
func (c *Client) Time() time.Duration { return c.core.Time() }
