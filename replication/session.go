package replication

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/netcore"
)

// A session is one connection of a client. Nothing in it outlives the link, so
// nothing from an old server is ever trusted.
type session struct {
	client *Client
	link   netcore.Link // nil before it starts and after it ends
	flow   flow.Conn
	inbox  inbox
	ending *netcore.Reason
	// replayed says that a screen feeds it, so it has no packets and no server.
	replayed bool

	welcomed, complete bool
	origin             graph.Frame // the server's frame before the session's first
	newest             uint64      // these two count from there
	settled            uint64
	clock              gameClock
	arriving           frameClock

	glossary    glossary
	uplink      uplink
	lingerUntil time.Duration
	malformed   uint64
}

func newSession(c *Client, link netcore.Link) *session {
	s := &session{client: c, link: link}
	s.flow.Init(&flow.Config{Timeout: c.config.Timeout, MaxQueue: math.MaxInt32, MaxFragmentedIn: flow.DefaultMaxFragmented}, c.time.now)
	s.uplink = newUplink(link, &s.flow)
	return s
}

// Receive implements [netcore.Receiver].
func (s *session) Receive(packet []byte) {
	if s.link != nil {
		s.inbox.add(packet)
	} else if s.lingers() {
		s.takeAcks(packet)
	}
}

// Closed implements [netcore.Receiver]. What arrived before is still applied.
func (s *session) Closed(why netcore.Reason) {
	s.inbox.closed = &why
	if s.lingers() {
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

func (s *session) open() bool { return s.link != nil && s.ending == nil && !s.replayed }

// finish ends the session for the game. If the client chose to go, the link
// lingers until its last commands have arrived.
func (s *session) finish() {
	leaving := s.ending.Code == netcore.Left && s.inbox.closed == nil
	s.link, s.inbox, s.glossary = nil, inbox{}, glossary{}
	if !leaving {
		s.uplink.close(*s.ending)
		return
	}
	s.lingerUntil = s.client.time.now + lingerTime
	s.send()
}

func (s *session) lingers() bool { return s.link == nil && s.uplink.link != nil }

func (s *session) send() {
	now := s.client.time.now
	if s.open() {
		s.client.tellNewCopies()
		s.uplink.send(now)
	}
	if !s.lingers() {
		return
	}
	err := s.flow.Tick(now)
	s.flow.Release(s.flow.Settled())
	if s.uplink.owesCommands() {
		s.uplink.send(now)
	}
	if err != nil || !s.uplink.owesCommands() || now >= s.lingerUntil {
		s.uplink.close(*s.ending)
	}
}

// takeAcks reads nothing else of a packet that comes while the link lingers.
func (s *session) takeAcks(packet []byte) {
	p, err := s.flow.Open(packet)
	if err == nil && s.flow.Accept(&p, s.client.time.now) != nil {
		s.uplink.close(*s.ending)
	}
}

// takeMessage acts on a reliable message. Since none can be skipped, one that
// is malformed ends the session.
func (s *session) takeMessage(msg []byte) {
	c, r := s.client, bitio.NewReader(msg)
	switch messageKind(r.Bits(8)) {
	case messageClock:
		origin, clock, limits := r.Uvarint(), readGameClock(r), readRateLimits(r)
		if r.Err() == nil {
			if !s.welcomed {
				c.notifier.note(note{kind: EventConnect})
			}
			s.origin, s.clock, s.welcomed = origin, clock, true
			s.uplink.welcome(limits)
		}
	case messageSchema:
		s.refuseSchema(r.Bytes(nil, len(msg)))
	case messageSymbol:
		s.takeSymbol(r)
	case messageForget:
		s.takeForget(r)
	case messageFate:
		s.takeFate(r)
	case messageRefusal:
		c.levelRefused(readText(r, MaxNameLength))
	case messageCall:
		number := r.Uvarint()
		c.decoder.names.reset(&s.glossary)
		if call := c.decoder.call(c, r, number); r.Err() == nil {
			r.Fail(c.world.takeCall(graph.Channel(number), call, len(msg)))
		}
	case messageComplete:
		s.complete = true
		c.notifier.note(note{kind: EventComplete})
	default:
		r.Fail(errMalformed)
	}
	if r.Err() != nil {
		s.end(fmt.Errorf("a message from the server: %w", r.Err()))
	}
}

func (s *session) takeSymbol(r *bitio.Reader) {
	number, sym := readSymbol(r)
	if r.Err() != nil {
		return
	}
	r.Fail(s.glossary.define(number, sym))
	if sym.placed != 0 {
		s.client.world.placements.hear(sym.key, sym.placed, false)
	}
}

// takeForget drops some symbols, and the late packets that may have used them.
func (s *session) takeForget(r *bitio.Reader) {
	s.settled = max(s.settled, r.Uvarint())
	var number uint64
	for left := r.Count(maxSymbols, 1); left > 0 && r.Err() == nil; left-- {
		number += min(r.Uvarint(), maxSymbols)
		s.glossary.forget(uint32(min(number, maxSymbols)))
	}
}

func (s *session) takeFate(r *bitio.Reader) {
	key, id, gone := readPlacedKey(r), layout.ReadID(r), r.Bool()
	if r.Err() != nil || id == 0 {
		r.Fail(errMalformed)
		return
	}
	if referred := s.glossary.placed[key]; referred < id || referred == id && gone {
		delete(s.glossary.placed, key)
	}
	s.client.world.placements.hear(key, id, gone)
}

func (s *session) refuseSchema(description []byte) {
	var theirs schemaDescription
	text := "the schemas differ"
	if json.Unmarshal(description, &theirs) == nil {
		text = "the client's schema (here) is not the server's (there): " + s.client.catalog.description.difference(&theirs)
	}
	s.end(netcore.Reason{Code: netcore.Incompatible, Text: text})
}
