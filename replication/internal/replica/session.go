package replica

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// A session is one connection of a client, or its time with one gateway. Nothing in it passes
// to another connection, so nothing from an old server is ever trusted.
type session struct {
	client *Client
	link   netcore.Link // nil before it starts and after it ends
	flow   flow.Conn
	inbox  inbox
	ending *netcore.Reason
	// replayed says that a playback feeds it, so it has no packets and no server.
	replayed bool

	standing
	settled uint64 // counts from the origin
	losses  lossLog
	lags    lagReport

	ticket       wire.Ticket // with the proofs that it has yet to use
	absence      *absence    // nil unless it is away
	closedByGame bool
	hasRejoined  bool

	server      serverSchema
	early       []earlyCommand
	glossary    glossary
	uplink      uplink
	levelsTold  uint64 // counts its Level messages
	view        view
	lingerUntil time.Duration
	malformed   uint64
}

// A standing is the part of a session that outlives a gateway.
type standing struct {
	welcomed, complete bool
	origin             uint64 // the server's frame before the connection's first
	newest             uint64 // counts from there
	newestPayload      uint64 // the same, without snapshots
	clock              wire.GameClock
	earlierClock       wire.GameClock // before the last change of tick rate
	arriving           frameClock
	timeline           timeline

	pass  wire.Ticket // with the proofs that it has yet to use
	calls uint64      // counts the reliable ones on no actor
	tags  tagLog
}

func newSession(c *Client, link netcore.Link, server serverSchema) *session {
	s := &session{client: c, link: link, server: server}
	s.flow.Init(&flow.Config{Timeout: c.config.Timeout, MaxQueue: math.MaxInt32, MaxFragmentedIn: flow.DefaultMaxFragmented}, c.now)
	s.uplink = newUplink(link, &s.flow)
	return s
}

// Receive implements [netcore.Receiver].
func (s *session) Receive(packet []byte) {
	if s.link != nil {
		s.inbox.add(packet)
	} else if s.isLingering() {
		s.takeAcks(packet)
	}
}

// Closed implements [netcore.Receiver]. What arrived before is still applied.
func (s *session) Closed(why netcore.Reason) {
	s.inbox.closed = &why
	if s.isLingering() {
		s.uplink.close(why)
	}
}

// end has the session finished once the present packet has been dealt with.
func (s *session) end(why error) {
	if s.link == nil || s.ending != nil {
		return
	}
	s.ending = &netcore.Reason{Code: netcore.Broken, Text: why.Error()}
	errors.As(why, s.ending)
}

func (s *session) isOpen() bool { return s.link != nil && s.ending == nil && !s.replayed }

// finish ends the session for the game. If the client chose to go, the link
// lingers until its last commands have arrived.
func (s *session) finish() {
	leaving := s.ending.Code == netcore.Left && s.inbox.closed == nil && s.absence == nil
	s.link, s.inbox, s.glossary = nil, inbox{}, glossary{}
	s.uplink.inputs = inputOutbox{}
	if !leaving {
		s.uplink.close(*s.ending)
		return
	}
	s.lingerUntil = s.client.now + wire.LingerTime
	s.send()
}

func (s *session) isLingering() bool { return s.link == nil && s.uplink.link != nil }

func (s *session) send() {
	now := s.client.now
	if s.isOpen() {
		s.client.tellNewCopies()
		s.uplink.send(now)
		s.ask()
		s.tellLags()
	}
	if !s.isLingering() {
		return
	}
	err := s.flow.Tick(now)
	s.flow.Release(s.flow.Settled())
	if s.owesCommands() {
		s.uplink.send(now)
	}
	if err != nil || !s.owesCommands() || now >= s.lingerUntil {
		s.uplink.close(*s.ending)
	}
}

// owesCommands counts those that a server has acked, but may ignore for being in another schema.
func (s *session) owesCommands() bool { return s.uplink.owesCommands() || len(s.early) > 0 }

// takeAcks is for a packet that comes while the link lingers. All else in it is ignored,
// but for the answer to the hello if commands wait for that.
func (s *session) takeAcks(packet []byte) {
	p, err := s.flow.Open(packet)
	if err == nil && s.flow.Accept(&p, s.client.now) != nil {
		s.uplink.close(*s.ending)
		return
	}
	for len(s.early) > 0 {
		msg, ok := s.flow.Next()
		if !ok {
			return
		}
		switch r := bitio.NewReader(msg); wire.ReadMessageKind(r) {
		case wire.MessageSchema:
			s.takeDescription(r)
			s.early = nil
		case wire.MessageClock:
			s.early = nil
		}
	}
}

// takeMessage acts on a reliable message. Since none can be skipped, one that
// is malformed ends the session.
func (s *session) takeMessage(msg []byte) {
	c, r := s.client, bitio.NewReader(msg)
	kind := wire.ReadMessageKind(r)
	if c.skims && isAboutTheWorld(kind) {
		return
	}
	switch kind {
	case wire.MessageClock:
		s.takeClock(r)
	case wire.MessageTicket:
		s.ticket = refilled(s.ticket, wire.ReadTicket(r))
	case wire.MessagePass:
		s.pass = refilled(s.pass, wire.ReadTicket(r))
	case wire.MessageRejoined:
		if !s.hasRejoined {
			r.Fail(wire.ErrMalformed)
		}
	case wire.MessageConfirmed:
		s.uplink.kept.confirm(wire.ReadConfirmed(r).Command)
	case wire.MessageTag:
		if tag := wire.ReadTag(r); r.Err() == nil {
			c.world.channels.at(tag.Channel).tag = tag.Number
		}
	case wire.MessageRollback:
		c.notifier.note(note{kind: EventRollback})
	case wire.MessageSchema:
		s.takeDescription(r)
	case wire.MessageSymbol:
		s.takeSymbol(r)
	case wire.MessageForget:
		s.takeForget(wire.ReadForget(r))
	case wire.MessageFate:
		s.takeFate(r)
	case wire.MessageRefusal:
		c.levelRefused(wire.ReadRefusal(r))
	case wire.MessageCall:
		s.takeCall(r, len(msg))
	case wire.MessageState:
		s.takeFragmented(msg[1:])
	case wire.MessageRewound:
		s.takeRewound(r)
	case wire.MessageComplete:
		s.completeFirstView()
	case wire.MessageView:
		s.takeView(r)
	default:
		r.Fail(wire.ErrMalformed)
	}
	if r.Err() != nil {
		s.end(fmt.Errorf("a message from the server: %w", r.Err()))
	}
}

func (s *session) takeClock(r *bitio.Reader) {
	clock := wire.ReadClock(r)
	if r.Err() != nil {
		return
	}
	if !s.welcomed {
		s.client.notifier.note(note{kind: EventConnect})
	}
	s.setClock(clock.GameClock)
	s.origin, s.welcomed = clock.Origin, true
	s.uplink.welcome(clock.Limits)
	s.early = nil
}

func (s *session) takeSymbol(r *bitio.Reader) {
	symbol := wire.ReadSymbol(r)
	if r.Err() != nil {
		return
	}
	r.Fail(s.glossary.define(symbol))
	if symbol.Placed != 0 {
		s.client.world.placements.hear(symbol.Key, symbol.Placed, false)
	}
}

// takeForget drops some symbols, and the late packets that may have used them.
func (s *session) takeForget(f wire.Forget) {
	s.settled = max(s.settled, f.Frame)
	for _, number := range f.Numbers {
		s.glossary.forget(number)
	}
}

func (s *session) takeFate(r *bitio.Reader) {
	fate := wire.ReadFate(r)
	if r.Err() != nil {
		return
	}
	if referred := s.glossary.placed[fate.Key]; referred < fate.ID || referred == fate.ID && fate.Gone {
		delete(s.glossary.placed, fate.Key)
	}
	s.client.world.placements.hear(fate.Key, fate.ID, fate.Gone)
}

func (s *session) takeCall(r *bitio.Reader, size int) {
	c, number := s.client, wire.ReadCallChannel(r)
	c.decoder.begin(&s.glossary, size)
	call := c.decoder.call(c, r, number)
	if r.Err() == nil {
		r.Fail(s.takeOrderedCall(number, call, size))
	}
}

// takeOrderedCall is for one that came in a message, or as a fragmented one.
func (s *session) takeOrderedCall(number wire.Channel, call receivedCall, size int) error {
	if number == 0 && call.reliable {
		s.calls++
	}
	w := &s.client.world
	if call.tag = w.channels.peek(number).tag; call.tag != 0 {
		w.channels.at(number).tag = 0
		if !s.tags.add(call.tag) { // it came through an earlier gateway
			return nil
		}
	}
	return w.takeCall(number, call, size)
}
