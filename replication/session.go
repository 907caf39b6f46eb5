package replication

import (
	"encoding/json"
	"errors"
	"fmt"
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

	symbols     map[uint32]symbol
	symbolBytes int

	lastCommand uint64
	unreliable  []bitio.Writer
	uplink      uplink
	packet      []byte
	payload     bitio.Writer
	malformed   uint64
}

func newSession(c *Client, link netcore.Link) *session {
	s := &session{client: c, link: link, symbols: map[uint32]symbol{}}
	s.flow.Init(&flow.Config{Timeout: c.config.Timeout, MaxParcelIn: flow.DefaultMaxParcel}, c.now)
	return s
}

// Receive implements [netcore.Receiver].
func (s *session) Receive(packet []byte) {
	if s.link != nil {
		s.inbox.add(packet)
	}
}

// Closed implements [netcore.Receiver]. What arrived before is still applied.
func (s *session) Closed(why netcore.Reason) { s.inbox.closed = &why }

// end has the session finished once the present packet has been dealt with.
func (s *session) end(why error) {
	if s.link == nil || s.ending != nil {
		return
	}
	s.ending = &netcore.Reason{Code: netcore.Broken, Text: why.Error()}
	errors.As(why, s.ending)
}

func (s *session) open() bool { return s.link != nil && s.ending == nil && !s.replayed }

func (s *session) post(msg []byte) {
	if s.open() {
		if _, err := s.flow.Send(msg); err != nil {
			s.end(err)
		}
	}
}

func (s *session) tellLevel(name string, loaded bool) {
	s.post(message(messageLevel, func(w *bitio.Writer) {
		w.Bool(loaded)
		w.Bytes([]byte(name))
	}))
}

// Name implements [layout.Names].
func (s *session) Name(number uint32) (string, bool) {
	sym, ok := s.symbols[number]
	return sym.text, ok
}

// readSymbol reads a symbol's number, and returns the zero symbol if it is unknown.
func (s *session) readSymbol(r *bitio.Reader) symbol {
	return s.symbols[uint32(min(r.Uvarint(), maxSymbols))]
}

// An uplink paces the bytes of reliable commands, so that large ones stay within
// the server's default limits whatever the client's frame rate.
type uplink struct{ busyUntil time.Duration }

const (
	uplinkByteTime = time.Second / 128_000
	uplinkBurst    = 8 * netcore.MaxPacket
)

// room returns the bytes that may leave now: at least a full packet, or none.
func (u *uplink) room(now time.Duration) int {
	u.busyUntil = max(u.busyUntil, now)
	if room := uplinkBurst - int((u.busyUntil-now)/uplinkByteTime); room >= netcore.MaxPacket {
		return room
	}
	return 0
}

func (u *uplink) spend(bytes int) { u.busyUntil += time.Duration(bytes) * uplinkByteTime }

func (s *session) send() {
	now, commands := s.client.now, s.unreliable
	room := s.uplink.room(now)
	if !s.welcomed {
		commands = nil // the server would not yet take them
	}
	for s.open() && (s.flow.Due(now) || s.flow.Writable() && (len(commands) > 0 || s.flow.Waiting() > 0 && room > 0)) {
		s.packet = s.flow.Start(s.packet[:0])
		s.payload.Reset()
		if !s.flow.Writable() {
			commands, room = nil, 0
		}
		for ; len(commands) > 0 && s.payload.Len()+commands[0].Len() <= 8*(netcore.MaxPacket-len(s.packet)); commands = commands[1:] {
			s.payload.Append(commands[0].Data(), commands[0].Len())
		}
		s.packet = append(s.packet, s.payload.Data()...)
		before := len(s.packet)
		s.packet, _ = s.flow.Finish(s.packet, room, now)
		s.link.Send(s.packet)
		chunks := len(s.packet) - before
		s.uplink.spend(chunks)
		if room = s.uplink.room(now); chunks == 0 && s.payload.Len() == 0 {
			break
		}
	}
	clear(s.unreliable)
	s.unreliable = s.unreliable[:0]
}

// takeMessage acts on a reliable message. Since none can be skipped, one that
// is malformed ends the session.
func (s *session) takeMessage(msg []byte) {
	c, r := s.client, bitio.NewReader(msg)
	switch kind := messageKind(r.Bits(8)); kind {
	case messageClock:
		origin, clock := r.Uvarint(), readGameClock(r)
		if r.Err() == nil {
			if !s.welcomed {
				c.notifier.note(note{kind: EventConnect})
			}
			s.origin, s.clock, s.welcomed = origin, clock, true
		}
	case messageSchema:
		s.refuseSchema(r.Bytes(nil, len(msg)))
	case messageName, messagePlaced:
		s.takeSymbol(r, kind)
	case messageGone:
		if sym := s.readSymbol(r); sym.placed != 0 {
			c.world.placedGone(sym)
		} else {
			r.Fail(errMalformed)
		}
	case messageCall:
		number := r.Uvarint()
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

func (s *session) takeSymbol(r *bitio.Reader, kind messageKind) {
	number, sym := r.Uvarint(), symbol{text: readText(r, MaxCallArguments)}
	if kind == messagePlaced {
		sym.placed = layout.ReadID(r)
	}
	if s.symbolBytes += len(sym.text); number >= maxSymbols || s.symbolBytes > maxSymbolBytes {
		r.Fail(errMalformed)
	}
	if r.Err() != nil {
		return
	}
	if s.symbols[uint32(number)] = sym; sym.placed != 0 {
		s.client.world.placedNamed(sym)
	}
}

func (s *session) refuseSchema(description []byte) {
	var theirs schemaDescription
	text := "the schemas differ"
	if json.Unmarshal(description, &theirs) == nil {
		text = "the client's schema (here) is not the server's (there): " + s.client.catalog.description.difference(&theirs)
	}
	s.end(netcore.Reason{Code: netcore.Incompatible, Text: text})
}
