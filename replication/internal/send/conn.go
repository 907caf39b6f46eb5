package send

import (
	"errors"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Conn is what is known to have been sent to one client, and to have arrived.
// Call [Sender.Open] first. It must not be copied.
type Conn struct {
	// What every packet from the client touches comes first.
	failure error
	flow    flow.Conn

	// Every frame reads these, and they are prefetched with those.
	sender    *Sender
	link      netcore.Link
	handle    graph.Conn
	origin    uint64 // the frame before its first
	joined    bool
	left      bool // the driver no longer knows it
	hasClock  bool // it has acked a payload
	owesSites bool // siteNews has some left to send
	firstView
	renewal       *renewal // nil unless its view is being renewed
	delivered     uint64   // the last message that the vocabulary knows to be acked
	lastPayloadAt time.Duration
	history       history
	channelTable
	snapshots  snapshotTable
	unreliable []unreliableCall
	lanes      callLanes

	// A steady frame reads none of these.
	vocabulary  vocabulary
	levels      loadedLevels
	siteNews    siteNews
	ackedCloses ackedCloses
	posted      postedCalls
	maxQueue    int
	pawn        layout.ID
	resumable   bool
	timedOut    *netcore.Reason
	namedPawn   layout.ID // the last actor that was opened as the pawn
}

// Open starts a connection on a link. Until it joins, it carries only messages.
func (s *Sender) Open(c *Conn, link netcore.Link, config *flow.Config, now time.Duration) {
	c.sender, c.link, c.maxQueue = s, link, config.MaxQueue
	c.flow.Init(config, now)
}

// Join has the connection take the plans for a handle, from this frame on.
func (c *Conn) Join(handle graph.Conn) {
	s := c.sender
	for int(handle.Index) >= len(s.conns) {
		s.conns, s.resting.until = append(s.conns, nil), append(s.resting.until, 0)
	}
	s.conns[handle.Index] = c
	c.handle, c.joined = handle, true
	c.origin = s.world.Frame() - 1
	c.history.settled = c.origin
	c.Wake()
}

// Leave ends its plans. It can still be served, for the sake of its last calls.
func (c *Conn) Leave() {
	c.sender.conns[c.handle.Index], c.left = nil, true
	c.restUntil(0)
	for number := range c.extras {
		c.abandonSnapshot(graph.Channel(number))
	}
}

// Close tells the client why the link ends, and lets go of the connection's memory.
func (c *Conn) Close(why netcore.Reason) {
	c.Fail(why)
	c.link.Close(why)
	c.history, c.channelTable, c.snapshots, c.vocabulary = history{}, channelTable{}, snapshotTable{}, vocabulary{}
	c.unreliable, c.lanes, c.levels, c.siteNews = nil, callLanes{}, loadedLevels{}, siteNews{}
	c.posted.onChannel, c.renewal = nil, nil
}

// Flow returns the packet layer, to which the caller gives what the client sends.
func (c *Conn) Flow() *flow.Conn { return &c.flow }

// Fail stops all sending, unless that has stopped already.
func (c *Conn) Fail(why error) {
	if c.failure == nil {
		c.failure = why
		c.Wake()
	}
}

// Err returns why sending has stopped, or nil if it goes on.
func (c *Conn) Err() error { return c.failure }

// SetPawn names the actor that the client possesses, or with zero none.
func (c *Conn) SetPawn(id layout.ID) { c.pawn = id }

// Traits returns what the connection is to an actor.
func (c *Conn) Traits(o *store.Object) layout.Traits {
	traits, audience := layout.Simulated, o.Audience()
	if audience.Owner == store.Handle(c.handle) && !o.IsBare() {
		traits |= layout.Owner
		if c.pawn == o.ID() {
			traits |= store.Possessing
		}
		if c.pawn == o.ID() || audience.Autonomous {
			traits ^= layout.Simulated | layout.Autonomous
		}
	}
	if audience.Group != "" && c.sender.driver.IsMember(c.handle, audience.Group) {
		traits |= layout.Group
	}
	return traits
}

// Recipient returns what decides how much of an actor the connection sees.
func (c *Conn) Recipient(o *store.Object) store.Recipient {
	return store.Recipient{Traits: c.Traits(o), Conn: store.Handle(c.handle)}
}

// Post queues a reliable message and returns its number. If the queue is full,
// the connection fails with a reason that says what did not fit.
func (c *Conn) Post(msg []byte, what string) uint64 {
	if c.failure != nil {
		return 0
	}
	c.Wake()
	number, err := c.flow.Send(msg)
	if err != nil {
		c.overflow(what, err)
	}
	return number
}

// overflow fails the connection for something that the flow has refused.
func (c *Conn) overflow(what string, err error) {
	why := netcore.Reason{Code: netcore.Overflow}
	errors.As(err, &why)
	why.Text = "no room for " + what + ": " + why.Text
	c.Fail(why)
}

// TellClock sends the welcome, or news of another tick rate.
func (c *Conn) TellClock(clock wire.GameClock, limits wire.RateLimits) {
	c.Post(wire.Clock{Origin: c.origin, GameClock: clock, Limits: limits}.Message(), "the clock")
}

// replan has the driver plan a channel's update again, and reports whether it will.
func (c *Conn) replan(number graph.Channel) bool {
	return !c.left && c.sender.driver.Lost(c.handle, number, graph.UpdatePart)
}
