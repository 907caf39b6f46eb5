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
	firstView
	lastGrave     uint64
	lastPayloadAt time.Duration
	ledger        ledger
	channelTable
	parcels    parcelTable
	unreliable []unreliableCall
	flow       flow.Conn

	vocabulary  vocabulary
	commands    commandGate
	levels      map[string]struct{}
	pawn        AnyActor
	maxQueue    int
	peer        netcore.Peer
	connectedAt time.Duration
	reason      netcore.Reason
	hungUp      bool // the reason is the client's word, not the server's

	// Data is the game's own, to keep what it likes with the connection.
	Data any
}

type stage uint8

const (
	live    stage = iota
	failed        // it has a reason, but is not yet listed to be reaped
	reaping       // it is, or has been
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
// possessing the same one.
func (c *Conn) Possess(actor ActorHandle) {
	s, old := c.server, c.pawn
	var pawn AnyActor
	if actor != nil && actor.object().Alive() {
		if pawn = actor.object(); pawn.server() != s {
			_ = s.report(errors.New("the pawn is an actor of another server"))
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
	c.pawn = pawn
	for _, changed := range []AnyActor{old, pawn} {
		if changed.Alive() {
			s.audienceChanged(changed.o)
		}
	}
	c.noteHandled()
}

// Pawn returns the actor that the connection possesses, which may not be alive.
func (c *Conn) Pawn() AnyActor { return c.pawn }

// Owned yields the actors that the connection owns, through any chain, its pawn
// among them. The loop may destroy them. With a custom [Driver] it yields none.
func (c *Conn) Owned() iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		g := c.server.Graph()
		if g == nil {
			return
		}
		for a := range g.Owned(c.handle) {
			if o, ok := c.server.ActorOf(a); ok && !yield(o) {
				return
			}
		}
	}
}

// Kick disconnects the client, which is shown the text.
func (c *Conn) Kick(text string) { c.end(netcore.Reason{Code: netcore.Kicked, Text: text}) }

func (c *Conn) ended() bool { return c.stage != live }

// fail records why the connection must end. Unlike end, a worker may call it.
func (c *Conn) fail(why error) {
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
	c.unreliable, c.levels = nil, nil
}

// post queues a reliable message and returns its number. If the queue is full,
// the connection fails with a reason that says what did not fit.
func (c *Conn) post(msg []byte, what string) uint64 {
	if c.ended() {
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
	if c.unconfirmed == 0 && c.lastGrave == s.world.placements.lastGrave {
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
