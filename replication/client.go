package replication

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/bitio"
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
	// Logger gets connections and faults. The zero value logs nothing.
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
	levels   map[string]struct{}

	epoch         time.Time
	now           time.Duration
	err           error
	busy          bool
	tasks         taskQueue
	log, noisyLog zerolog.Logger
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
		config: config, catalog: catalog, levels: map[string]struct{}{},
		log: config.Logger, noisyLog: sampled(config.Logger),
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
func (c *Client) Receive(now time.Time, transport netcore.Transport) {
	if c.busy {
		return
	}
	c.busy = true
	defer func() { c.busy = false }()
	c.setTime(now)
	c.notifier.forgetEvents()
	c.tasks.run()
	transport.Poll(now, (*dialler)(c))
	c.world.resumeDeferred()
	c.session.applyInbox()
	c.finishSession()
}

// Send ends a frame: it sends the commands and the acks.
func (c *Client) Send(now time.Time, transport netcore.Transport) {
	c.setTime(now)
	c.session.send()
	transport.Flush()
}

func (c *Client) setTime(now time.Time) {
	if c.epoch.IsZero() {
		c.epoch = now
	}
	c.now = max(c.now, now.Sub(c.epoch))
}

// Close ends the connection, if there is one, and every replica leaves. The
// transport is the caller's to close. The client can connect again.
func (c *Client) Close() {
	c.session.end(netcore.Reason{Code: netcore.Left})
	if !c.busy {
		c.busy = true
		defer func() { c.busy = false }()
		c.finishSession()
	}
}

// finishSession empties the world if the connection has ended.
func (c *Client) finishSession() {
	s := c.session
	if s.link == nil || s.ending == nil {
		return
	}
	why := *s.ending
	s.link.Close(why)
	s.link, s.inbox, s.unreliable, c.err = nil, inbox{}, nil, why
	c.log.Info().AnErr("reason", why).Msg("disconnected")
	c.world.clear()
	c.notifier.note(note{kind: EventDisconnect, reason: Disconnected})
	c.dispatch()
}

// A dialler is the client as its transport sees it.
type dialler Client

// Connect implements [netcore.Handler].
func (d *dialler) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	c := (*Client)(d)
	c.session.end(netcore.Reason{Code: netcore.Left, Text: "the client has a new connection"})
	c.finishSession()
	forgetIDs(c.world.placements)
	c.session, c.err = newSession(c, link), nil
	c.log.Info().Str("address", peer.Address).Msg("connecting")
	c.session.post(message(messageHello, func(w *bitio.Writer) {
		w.Uvarint(protocolVersion)
		w.Append(c.catalog.hash[:], 8*schemaHashSize)
	}))
	for _, level := range slices.Sorted(maps.Keys(c.levels)) {
		c.session.tellLevel(level, true)
	}
	return c.session
}

// LoadLevel tells the server, now and on each later connection, that the client
// is ready for a streaming level's actors. Place its replicas first.
func (c *Client) LoadLevel(name string) error {
	if _, loaded := c.levels[name]; loaded {
		return nil
	}
	if name == "" || len(name) > MaxNameLength || len(c.levels) == MaxLevels {
		return fmt.Errorf("replication: a client loads up to %d levels, with names of 1 to %d bytes", MaxLevels, MaxNameLength)
	}
	c.levels[name] = struct{}{}
	c.world.setLevelLoaded(name, true)
	c.session.tellLevel(name, true)
	return nil
}

// UnloadLevel undoes [Client.LoadLevel]. The level's actors leave, with the
// reason [LevelUnloaded], once the server has heard.
func (c *Client) UnloadLevel(name string) {
	if _, loaded := c.levels[name]; loaded {
		delete(c.levels, name)
		c.world.setLevelLoaded(name, false)
		c.session.tellLevel(name, false)
	}
}
