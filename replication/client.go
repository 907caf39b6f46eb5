package replication

import (
	"cmp"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/netcore"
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
	// InterpolationDelay is how far in the past [Replica.Smooth] shows actors.
	// About three of their periods rides out a lost packet. Zero turns it off.
	InterpolationDelay time.Duration
	// MaxReplicas is how many actors and subobjects the client will hold. A server
	// that sends more is left, with [netcore.Overflow]. Zero means 4,194,304.
	MaxReplicas int
	// Logger gets connections, warnings and faults. With the zero value, warnings
	// and faults go to standard error, unless [Client.OnFault] takes them.
	Logger zerolog.Logger
}

// ClientStats are a client's counts for its present connection, or its last.
type ClientStats struct {
	_ struct{}

	netcore.Stats
	// Replicas is how many actors and subobjects have entered and not left.
	Replicas int
	// Queued is how many packets wait to be applied.
	Queued int
}

// A Client holds the part of a server's world that is relevant to it.
type Client struct {
	config   ClientConfig
	catalog  *catalog
	session  *session
	world    replicaWorld
	decoder  decoder
	notifier notifier

	time  steadyClock
	err   error
	busy  bool
	tasks taskQueue
	log   reporter
	// panicked is the first panic in a callback of the Receive under way.
	panicked *guard.Panic
}

// NewClient returns a client with no connection; it takes the one that its
// transport yields. It fails if the schema has a mistake.
func NewClient(schema *Schema, config ClientConfig) (*Client, error) {
	catalog, err := schema.catalog()
	if err != nil {
		return nil, err
	}
	return newClient(catalog, config)
}

func newClient(catalog *catalog, config ClientConfig) (*Client, error) {
	if min(config.Timeout, config.TimeLimit, config.InterpolationDelay) < 0 || config.MaxReplicas < 0 {
		return nil, errors.New("replication: a time or a limit in ClientConfig is negative; use zero for its default")
	}
	config.MaxReplicas = cmp.Or(config.MaxReplicas, 1<<maxChannelBits)
	if config.Timeout = cmp.Or(config.Timeout, 10*time.Second); config.Now == nil {
		config.Now = time.Now
	}
	c := &Client{
		config: config, catalog: catalog, log: newReporter(config.Logger), time: newSteadyClock(config.Timeout),
	}
	c.session = &session{client: c}
	c.world.init(c)
	c.notifier.calls = make([][]callHandler, len(catalog.calls))
	return c, nil
}

// Connected reports whether the server has welcomed the client, and the
// connection has not ended since.
func (c *Client) Connected() bool { return c.session.link != nil && c.session.welcomed }

// Complete reports whether all that was relevant when the client joined has arrived.
func (c *Client) Complete() bool { return c.session.link != nil && c.session.complete }

// Err returns the [netcore.Reason] for which the last connection ended, or nil
// if there has been none or it goes on.
func (c *Client) Err() error { return c.err }

// Stats returns the client's counts.
func (c *Client) Stats() ClientStats {
	s := c.session
	stats := ClientStats{Stats: s.flow.Stats(), Replicas: c.world.entered, Queued: len(s.inbox.packets)}
	stats.Malformed += s.malformed
	return stats
}

// Do has f run at the start of the next frame. It is the one method that any
// goroutine may call.
func (c *Client) Do(f func()) { c.tasks.add(f) }

// Receive begins a frame. It runs what was given to [Client.Do], applies what
// has arrived on the transport, and calls the callbacks. When the transport
// yields a new link, every replica from the old one leaves first.
//
// If a callback panics, Receive reports a fault, finishes its work, and then
// panics with the same value. A game that recovers can go on.
func (c *Client) Receive(now time.Time, transport netcore.Transport) {
	if c.busy {
		return
	}
	c.busy = true
	defer c.leaveCallbacks()
	c.time.set(now)
	c.notifier.forgetEvents()
	c.world.placements.beginFrame()
	for _, task := range c.tasks.take() {
		c.run("a task given to Do", task)
	}
	transport.Poll(now, (*dialler)(c))
	c.world.resumeDeferred()
	c.session.applyInbox()
	c.finishSession()
}

// run calls the game's code. If that panics, the client goes on to the end of its
// Receive, so that no other callback is lost or run twice.
func (c *Client) run(what string, f func()) {
	defer c.catch(what)
	f()
}

// catch is for deferring.
func (c *Client) catch(what string) {
	value := recover()
	if value == nil {
		return
	}
	p := guard.Recovered(what, value)
	c.log.fault(p) // this has the stack, which the second panic lacks
	c.panicked = cmp.Or(c.panicked, p)
}

// leaveCallbacks ends a call that may have run some, and passes on their panic.
func (c *Client) leaveCallbacks() {
	p := c.panicked
	c.busy, c.panicked = false, nil
	if p != nil {
		panic(p.Value)
	}
}

// Send ends a frame: it sends the commands and the acks, as fast as the server
// allows. What does not fit waits for a later Send.
func (c *Client) Send(now time.Time, transport netcore.Transport) {
	c.time.set(now)
	c.session.send()
	transport.Flush()
}

// Close ends the connection, if there is one, and every replica leaves. Commands
// that were accepted are sent at once. To have them resent if they are lost, go on
// stepping while [Client.Closing]. The transport is the caller's to close. The
// client can connect again.
func (c *Client) Close() {
	c.session.end(netcore.Reason{Code: netcore.Left})
	if !c.busy {
		c.busy = true
		defer c.leaveCallbacks()
		c.finishSession()
	}
}

// Closing reports whether a closed connection still waits for its last commands
// to arrive. It waits for two seconds at most.
func (c *Client) Closing() bool { return c.session.lingers() }

// finishSession empties the world if the connection has ended.
func (c *Client) finishSession() {
	s := c.session
	if s.link == nil || s.ending == nil {
		return
	}
	why := *s.ending
	s.finish()
	c.err = why
	c.log.info().AnErr("reason", why).Msg("disconnected")
	c.world.clear()
	c.notifier.note(note{kind: EventDisconnect, reason: Disconnected})
	c.dispatch()
}

// dropSession makes way for another, and so cannot wait for the last commands.
func (c *Client) dropSession(why string) {
	c.session.end(netcore.Reason{Code: netcore.Left, Text: why})
	c.finishSession()
	if s := c.session; s.lingers() {
		s.uplink.close(*s.ending)
	}
}

// A dialler is the client as its transport sees it.
type dialler Client

// Connect implements [netcore.Handler].
func (d *dialler) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	c := (*Client)(d)
	c.dropSession("the client has a new connection")
	c.world.restartPlacements()
	c.session, c.err = newSession(c, link), nil
	c.log.info().Str("address", peer.Address).Msg("connecting")
	c.session.uplink.addMessage(message(messageHello, func(w *bitio.Writer) {
		w.Uvarint(protocolVersion)
		w.Append(c.catalog.hash[:], 8*schemaHashSize)
	}))
	c.tellLoadedLevels()
	return c.session
}
