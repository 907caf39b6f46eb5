package replication

import (
	"errors"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/netcore"
)

// An inlet is a connection as its transport sees it.
type inlet Conn

// Closed implements [netcore.Receiver].
func (in *inlet) Closed(why netcore.Reason) {
	c := (*Conn)(in)
	c.hungUp = !c.ended()
	c.end(why)
}

// Receive implements [netcore.Receiver].
func (in *inlet) Receive(packet []byte) {
	c := (*Conn)(in)
	if c.ended() {
		return
	}
	now := c.server.now
	if err := c.flow.Admit(len(packet), now); err != nil {
		c.end(err)
		return
	}
	p, err := c.flow.Open(packet)
	if err != nil {
		if !errors.Is(err, flow.ErrDuplicate) {
			c.malformed("packet", err)
		}
		return
	}
	if err := c.flow.Accept(&p, now); err != nil {
		c.end(err)
		return
	}
	for msg, ok := c.flow.Next(); ok && !c.ended(); msg, ok = c.flow.Next() {
		c.takeMessage(msg)
	}
	if len(p.Payload) > 0 && c.isJoined {
		c.takeUnreliable(p.Payload)
	}
}

func (c *Conn) malformed(what string, err error) {
	c.server.stats.Malformed++
	c.server.noisyLog.Warn().Str("address", c.peer.Address).Str("in", what).Err(err).Msg("dropped malformed input")
}

func (c *Conn) takeMessage(msg []byte) {
	var r bitio.Reader
	r.Reset(msg)
	switch kind := messageKind(r.Bits(8)); {
	case kind == messageHello && !c.greeted:
		c.hello(&r)
	case !c.isJoined && c.greeted:
	case kind == messageLevel && c.isJoined:
		c.takeLevel(&r)
	case kind == messageCommand && c.isJoined:
		c.takeCommand(&r, true)
	default:
		r.Fail(errMalformed)
	}
	if r.Err() != nil {
		c.malformed("message", r.Err())
	}
}

func (c *Conn) takeUnreliable(payload []byte) {
	var r bitio.Reader
	for r.Reset(payload); !atEnd(&r) && !c.ended(); {
		c.takeCommand(&r, false)
	}
	if r.Err() != nil {
		c.malformed("packet", r.Err())
	}
}

func (c *Conn) takeLevel(r *bitio.Reader) {
	loaded, name := r.Bool(), readText(r, MaxNameLength)
	if name == "" {
		r.Fail(errMalformed)
	}
	if r.Err() != nil || !c.charge() {
		return
	}
	if delete(c.levels, name); loaded {
		if len(c.levels) == MaxLevels {
			c.end(netcore.Reason{Code: netcore.Flooding, Text: fmt.Sprintf("a client can have %d levels loaded", MaxLevels)})
			return
		}
		if c.levels == nil {
			c.levels = map[string]struct{}{}
		}
		c.levels[name] = struct{}{}
	}
	_ = c.server.report(c.server.driver.SetLevelLoaded(c.handle, name, loaded))
}

// A commandGate limits and orders one client's commands.
type commandGate struct {
	debt           float64 // in seconds of its allowance
	chargedAt      time.Duration
	handled        uint64 // the highest number
	lastUnreliable uint64
}

// charge counts one command against the client's limit, and reports whether it may go on.
func (c *Conn) charge() bool {
	const burst = 6 // seconds
	g, s := &c.commands, c.server
	g.debt = max(0, g.debt-(s.now-g.chargedAt).Seconds()) + 1/float64(s.config.CommandsPerSecond)
	if g.chargedAt = s.now; g.debt > burst {
		c.end(netcore.Reason{Code: netcore.Flooding, Text: fmt.Sprintf("over %d commands a second", s.config.CommandsPerSecond)})
	}
	return !c.ended()
}

// A commandHandler decodes a command's arguments and, if they are sound, hands them on.
type commandHandler func(c *Conn, target *object, args *bitio.Reader)

func (c *Conn) takeCommand(r *bitio.Reader, reliable bool) {
	s := c.server
	number, call := r.Uvarint(), r.Uvarint()
	if call >= uint64(len(s.catalog.calls)) || !s.catalog.calls[call].command || !reliable && s.catalog.calls[call].reliable {
		r.Fail(errMalformed)
		return
	}
	def := s.catalog.calls[call]
	var id layout.ID
	if def.target != nil {
		id = layout.ReadID(r)
	}
	s.arguments.data = r.Bytes(s.arguments.data[:0], MaxCommandArguments)
	if r.Err() != nil || !c.charge() {
		return
	}
	if !reliable {
		if number <= c.commands.lastUnreliable {
			return // a later one has overtaken it
		}
		c.commands.lastUnreliable = number
	}
	if target, err := c.mayRun(def, int(call), id); err != nil {
		s.stats.RefusedCommands++
		s.noisyLog.Warn().Str("address", c.peer.Address).Str("command", def.name).Err(err).Msg("refused a command")
	} else {
		args := &s.arguments.reader
		args.Reset(s.arguments.data)
		if s.hooks.command[call](c, target, args); args.Err() != nil {
			c.malformed(def.name, args.Err())
		}
	}
	c.commands.handled = max(c.commands.handled, number)
	c.noteHandled()
}

func (c *Conn) mayRun(def *callDef, call int, id layout.ID) (target *object, err error) {
	switch target = c.server.world.byID[id]; {
	case c.server.hooks.command[call] == nil:
		return nil, errors.New("it has no handler")
	case def.target != nil && (target == nil || target.store.def != def.target || target.handle().Owner() != c):
		return nil, errors.New("the client does not own that actor")
	}
	return target, nil
}

// noteHandled stores the number of the client's last command in its pawn.
func (c *Conn) noteHandled() {
	if o := c.pawn.o; c.pawn.Alive() && o.store.def.layout.HasHandled() && c.pawn.Owner() == c {
		o.store.def.layout.SetHandled(o.state, c.commands.handled)
		o.mark()
	}
}

// keepHandled mends a pawn whose game has written over that number, as a respawn might.
func keepHandled(o *object) {
	if owner := o.handle().Owner(); owner != nil && owner.pawn.o == o {
		owner.noteHandled()
	}
}
