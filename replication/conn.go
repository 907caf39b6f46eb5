package replication

import (
	"errors"
	"iter"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
)

// A Conn is one client, as the server sees it.
type Conn struct {
	// What every frame reads comes first.
	server   *Server
	link     netcore.Link
	handle   graph.Conn
	origin   graph.Frame // the frame before its first
	stage    stage
	isJoined bool
	greeted  bool
	lingers  bool // it was ended on purpose, and is still served
	firstView
	buckets       buckets
	lastPayloadAt time.Duration
	ledger        ledger
	channelTable
	parcels    parcelTable
	unreliable []unreliableCall
	lanes      callLanes
	flow       flow.Conn

	vocabulary  vocabulary
	commands    commandOrder
	levels      loadedLevels
	siteNews    siteNews
	lastCall    uint64 // the message of its last reliable call
	pawn        AnyActor
	maxQueue    int
	peer        netcore.Peer
	connectedAt time.Duration
	reason      netcore.Reason
	lastFrame   graph.Frame // in which it gets calls on actors, if it lingers
	lingerUntil time.Duration
	hungUp      bool // the reason is the client's word, not the server's

	// Data is the game's own, to keep what it likes with the connection.
	Data any
}

type stage uint8

const (
	live    stage = iota
	failed        // it has a reason, but is not yet listed to be reaped
	reaping       // it is listed
	reaped        // the game and the driver know that it has gone
)

// InGraph returns what [Server.Graph] calls the connection.
func (c *Conn) InGraph() graph.Conn { return c.handle }

// Peer returns the client's address, and the identity that admission gave it.
func (c *Conn) Peer() netcore.Peer { return c.peer }

// Stats returns the connection's round trip, loss, bytes and queue.
func (c *Conn) Stats() netcore.Stats { return c.flow.Stats() }

// Possess makes an actor the connection's pawn: the connection owns it, plays
// it in the [Autonomous] role, and sees from it unless it is given viewers. A nil
// or stale actor leaves the connection without a pawn, as does another's
// possessing the same one. The pawn before stays the connection's only if
// [AnyActor.SetOwner] gave it.
func (c *Conn) Possess(actor ActorHandle) {
	s := c.server
	var pawn AnyActor
	if actor != nil && actor.object().Alive() {
		if pawn = actor.object(); pawn.server() != s {
			s.Report(errors.New("the pawn is an actor of another server"))
			return
		}
		if s.report(pawn.checkActor()) != nil {
			return
		}
	}
	if previous := pawn.Owner(); previous != nil && previous != c && previous.pawn == pawn {
		previous.Possess(nil)
	}
	if s.report(s.driver.SetPawn(c.handle, pawn.InGraph())) != nil {
		return
	}
	c.setPawn(pawn)
	c.noteHandled()
}

// setPawn follows the driver's SetPawn. A pawn is owned even with a driver that
// has no owners.
func (c *Conn) setPawn(pawn AnyActor) {
	s, old := c.server, c.pawn
	c.pawn = pawn
	if old.Alive() {
		old.o.more().owner = s.driver.Owner(old.o.actor)
		s.audienceChanged(old.o)
	}
	if pawn.Alive() {
		pawn.o.more().owner = c.handle
		s.audienceChanged(pawn.o)
	}
}

// Pawn returns the actor that the connection possesses, which may not be alive.
func (c *Conn) Pawn() AnyActor { return c.pawn }

// Owned yields the actors that the connection owns, through any chain, its pawn
// among them. The loop may destroy them. With a custom [Driver] it yields only
// the pawn.
func (c *Conn) Owned() iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		g := c.server.Graph()
		if g == nil {
			if c.pawn.Owner() == c {
				yield(c.pawn)
			}
			return
		}
		for a := range g.Owned(c.handle) {
			if o, ok := c.server.ActorOf(a); ok && !yield(o) {
				return
			}
		}
	}
}

// Kick disconnects the client, which is shown the text. The game hears of its
// leave within the frame, and nothing more from it. Reliable calls that were
// already made get two seconds to arrive first.
func (c *Conn) Kick(text string) { c.dismiss(netcore.Reason{Code: netcore.Kicked, Text: text}) }

// dismiss ends the connection on purpose.
func (c *Conn) dismiss(why netcore.Reason) {
	if c.ended() {
		return
	}
	c.end(why)
	c.lingers = c.isJoined
	if s := c.server; len(s.world.called) > 0 {
		c.lastFrame = s.frame // only the driver's step can say which of those are its
	}
}

// ended reports whether the connection is over, as far as the game is concerned.
func (c *Conn) ended() bool { return c.stage != live }

// served reports whether packets still go both ways.
func (c *Conn) served() bool { return c.stage == live || c.lingers }

// owesCalls reports whether any call has yet to be sent or, if it is reliable, to arrive.
func (c *Conn) owesCalls() bool {
	return len(c.unreliable) > 0 || len(c.lanes.all) > 0 || c.lastCall > c.flow.Delivered() || c.parcels.essential > 0
}

// replan has the driver plan a channel's update again, and reports whether it will.
func (c *Conn) replan(number graph.Channel) bool {
	return c.stage != reaped && c.server.driver.Lost(c.handle, number, graph.UpdatePart)
}

// fail records why the connection must end. Unlike end, a worker may call it.
func (c *Conn) fail(why error) {
	c.lingers = false
	if c.stage == live {
		c.stage = failed
		if !errors.As(why, &c.reason) {
			c.reason = netcore.Reason{Code: netcore.Broken, Text: why.Error()}
		}
	}
}

// end has the connection reaped before or after the frame's sending.
func (c *Conn) end(why error) {
	if c.fail(why); c.stage == failed {
		c.stage = reaping
		c.server.ending = append(c.server.ending, c)
	}
}

// release lets go of a reaped connection's memory, as the game may keep the Conn.
func (c *Conn) release() {
	c.ledger, c.channelTable, c.parcels, c.vocabulary = ledger{}, channelTable{}, parcelTable{}, vocabulary{}
	c.unreliable, c.lanes, c.commands, c.levels, c.siteNews = nil, callLanes{}, commandOrder{}, loadedLevels{}, siteNews{}
}

// post queues a reliable message and returns its number. If the queue is full,
// the connection fails with a reason that says what did not fit.
func (c *Conn) post(msg []byte, what string) uint64 {
	if !c.served() {
		return 0
	}
	number, err := c.flow.Send(msg)
	if err != nil {
		why := netcore.Reason{Code: netcore.Overflow}
		errors.As(err, &why)
		why.Text = "no room for " + what + ": " + why.Text
		c.fail(why)
	}
	return number
}

func (c *Conn) tellClock() {
	clock := c.server.clock
	c.post(message(messageClock, func(w *bitio.Writer) {
		w.Uvarint(c.origin)
		clock.write(w)
		c.server.meter.told.write(w)
	}), "the clock")
}

// firstView tracks the actors that were relevant when a connection joined.
type firstView struct {
	unconfirmed int32
	complete    bool
}

// checkFirstView tells the client once it has all of its first view.
func (c *Conn) checkFirstView() {
	const recheckFrames = 32
	s := c.server
	for number := 1; s.frame%recheckFrames == 0 && c.unconfirmed > 0 && number < len(c.channels); number++ {
		if ch := &c.channels[number]; ch.is(inFirstView) && c.isStranded(graph.Channel(number)) {
			c.leaveFirstView(ch)
		}
	}
	if c.unconfirmed == 0 && len(c.siteNews.owed) == 0 {
		c.complete = true
		c.post(message(messageComplete, nil), "the end of the first view")
	}
}

func (c *Conn) leaveFirstView(ch *channel) {
	if ch.is(inFirstView) {
		ch.flags &^= inFirstView
		c.unconfirmed--
	}
}
