package replica

import (
	"cmp"
	"errors"
	"time"

	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// Config holds a client's settings, with no defaults left to fill in.
type Config struct {
	Timeout, TimeLimit time.Duration
	Now                func() time.Time // that TimeLimit is measured by
	InterpolationDelay time.Duration
	MaxReplicas        int
}

// A Client holds the part of a server's world that is relevant to it. It is the
// [netcore.Handler] of its transport.
type Client struct {
	config   Config
	catalog  *schema.Catalog
	log      *fault.Reporter
	session  *session
	joining  *session // the next, while one whose rejoin was refused ends
	world    world
	decoder  decoder
	notifier notifier
	requests []request       // by number
	samplers map[int]sampler // by call number

	drawnCalls []drawnCall
	skims      bool // see [Client.Skim]

	now  time.Duration
	err  error
	busy bool // the game's callbacks may be running
	// panicked is the first panic among those.
	panicked *guard.Panic
}

// New returns a client with no connection.
func New(catalog *schema.Catalog, config Config, log *fault.Reporter) *Client {
	c := &Client{config: config, catalog: catalog, log: log}
	c.session = &session{client: c}
	c.world.init(c)
	c.notifier.calls = make([][]CallHandler, len(catalog.Calls))
	return c
}

// Connected reports whether the server has welcomed the client, and the
// connection has not ended since.
func (c *Client) Connected() bool { return c.session.link != nil && c.session.welcomed }

// Complete reports whether all that was relevant when the client joined has arrived.
func (c *Client) Complete() bool { return c.session.link != nil && c.session.complete }

// Err returns the [netcore.Reason] for which the last connection ended, or nil
// if there has been none or it goes on.
func (c *Client) Err() error { return c.err }

// ForgetErr is for a client that is about to connect again.
func (c *Client) ForgetErr() { c.err = nil }

// Stats returns the measurements of the present connection or the last, how many
// objects have entered and not left, and how many packets wait to be applied.
func (c *Client) Stats() (stats netcore.Stats, objects, queued int) {
	s := c.session
	stats = s.flow.Stats()
	stats.Malformed += s.malformed
	return stats, c.world.entered, len(s.inbox.packets)
}

// Busy reports whether one of the client's own callbacks is running.
func (c *Client) Busy() bool { return c.busy }

// Receive begins a frame. It runs some tasks, calls poll to have the transport
// deliver, applies what has arrived, and tells the game.
func (c *Client) Receive(now time.Duration, tasks []func(), poll func()) {
	c.busy, c.now = true, now
	defer c.leaveCallbacks()
	c.notifier.forgetEvents()
	c.world.placements.beginFrame()
	for _, task := range tasks {
		c.run("a task given to Do", task)
	}
	poll()
	c.reviewAbsence()
	c.world.resumeDeferred()
	if c.session.reviewView() { // the game has loaded a level
		c.dispatch()
	}
	c.session.applyInbox()
	c.session.sampleInputs()
	c.runDrawnCalls(false)
	c.world.forgetDeparted(false)
	c.finishSession()
	c.expireRequests()
	c.finishSession() // a request's callback may have closed it
}

// Send ends a frame.
func (c *Client) Send(now time.Duration) {
	c.now = now
	c.session.send()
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
	c.log.Report(p) // this has the stack, which the second panic lacks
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

// Close ends the connection, if there is one, and every object leaves.
func (c *Client) Close() {
	c.session.closedByGame = true
	c.session.end(netcore.Reason{Code: netcore.Left})
	if !c.busy {
		c.busy = true
		defer c.leaveCallbacks()
		c.finishSession()
	}
}

// Closing reports whether a closed connection still waits for its last commands to arrive.
func (c *Client) Closing() bool { return c.session.isLingering() }

// finishSession empties the world if the connection has ended.
func (c *Client) finishSession() {
	s := c.session
	if s.link == nil || s.ending == nil {
		return
	}
	why := *s.ending
	s.finish()
	c.err = why
	c.log.Logger().Info().AnErr("reason", why).Msg("disconnected")
	if why.Code != netcore.Left { // a game that leaves wants no more
		c.world.resumeOwed()
		c.runDrawnCalls(true)
	}
	c.cutRequests()
	c.drawnCalls = nil
	c.world.clear()
	c.notifier.note(note{kind: EventDisconnect, reason: wire.Disconnected})
	c.dispatch()
}

// dropSession makes way for another, and so cannot wait for the last commands.
func (c *Client) dropSession(why string) {
	c.session.end(netcore.Reason{Code: netcore.Left, Text: why})
	c.finishSession()
	if s := c.session; s.isLingering() {
		s.uplink.close(*s.ending)
	}
}

// Connect implements [netcore.Handler].
func (c *Client) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	c.log.Logger().Info().Str("address", peer.Address).Msg("connecting")
	if attempt := c.session.resumeOn(link); attempt != nil {
		return attempt
	}
	c.dropSession("the client has a new connection")
	c.startSession(link)
	return c.session
}

func (c *Client) startSession(link netcore.Link) {
	c.world.restartPlacements()
	c.session, c.err = newSession(c, link, c.ownSchema()), nil
	c.session.greet()
}

// greet queues the hello, and the levels that are loaded.
func (s *session) greet() {
	c := s.client
	s.uplink.addMessage(wire.Hello{Version: wire.Version, Hash: s.server.Hash[:], Build: c.catalog.Build().Number}.Message())
	c.tellLoadedLevels()
}

// ErrNotConnected is for a command that a client has no server to send to.
var ErrNotConnected = errors.New("replication: the client is not connected")

// Command queues one for the end of the frame.
func (c *Client) Command(def *schema.Call, target layout.ID, args layout.Ptr) error {
	number, err := c.catalog.NumberOfCall(def)
	if err != nil {
		return err
	}
	s := c.session
	if s.link == nil || s.replayed {
		return ErrNotConnected
	}
	encoded, err := def.Layout.EncodeCommand(args, wire.MaxCommandArguments)
	if err == nil {
		err = s.addCommand(def, wire.Command{Number: s.uplink.lastCommand + 1, Call: number, Target: target, Args: encoded})
	}
	if err != nil {
		return &fault.Fault{Class: def.Name, Err: err}
	}
	return nil
}

// LastCommand returns the number of the last command queued.
func (c *Client) LastCommand() uint64 { return c.session.uplink.lastCommand }
