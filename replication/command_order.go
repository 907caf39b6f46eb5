package replication

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
)

// A receivedCommand is one whose arguments have yet to be decoded.
type receivedCommand struct {
	number uint64
	after  uint64 // for an unreliable one, the last reliable one before it
	call   int
	target layout.ID
	args   []byte
}

// A commandOrder has one client's commands run in the order of their numbers.
// So every command up to handled has run or never will, and none after it has.
// An unreliable one that overtakes a reliable one waits for it, and one that has
// been overtaken is dropped.
type commandOrder struct {
	handled      uint64
	lastReliable uint64
	waiting      []receivedCommand // by number
}

// maxWaitingCommands is how many can wait; past it, the oldest is dropped.
const maxWaitingCommands = 256

func (o *commandOrder) hold(command receivedCommand) {
	at, found := slices.BinarySearchFunc(o.waiting, command.number, func(held receivedCommand, number uint64) int {
		return cmp.Compare(held.number, number)
	})
	if found {
		return
	}
	command.args = bytes.Clone(command.args)
	o.waiting = slices.Insert(o.waiting, at, command)
	if len(o.waiting) > maxWaitingCommands {
		o.waiting = slices.Delete(o.waiting, 0, 1)
	}
}

// pop removes the oldest waiting command, if its turn has come.
func (o *commandOrder) pop() (command receivedCommand, ok bool) {
	if len(o.waiting) == 0 || o.waiting[0].after > o.lastReliable {
		return command, false
	}
	command = o.waiting[0]
	o.waiting = slices.Delete(o.waiting, 0, 1)
	return command, true
}

func (c *Conn) takeUnreliable(payload []byte) {
	var r bitio.Reader
	for r.Reset(payload); !atEnd(&r) && !c.ended(); {
		command := c.server.readCommand(&r, false)
		if r.Err() != nil || !c.charge() {
			break
		}
		if command.after > c.commands.lastReliable {
			c.commands.hold(command)
		} else {
			c.runCommand(command)
		}
	}
	if r.Err() != nil {
		c.malformed("packet", r.Err())
	}
}

func (c *Conn) takeReliable(r *bitio.Reader) {
	command := c.server.readCommand(r, true)
	if r.Err() != nil || !c.charge() {
		return
	}
	c.commands.lastReliable = command.number
	for ok := true; ok && !c.ended(); command, ok = c.commands.pop() {
		c.runCommand(command)
	}
}

// readCommand parses a command, whose arguments last until it is next called.
func (s *Server) readCommand(r *bitio.Reader, reliable bool) receivedCommand {
	command := receivedCommand{number: r.Uvarint()}
	if !reliable {
		command.after = r.Uvarint()
		if command.after != 0 {
			command.after = command.number - command.after
		}
	}
	call := r.Uvarint()
	if call >= uint64(len(s.catalog.calls)) || command.after >= command.number {
		r.Fail(errMalformed)
		return command
	}
	def := s.catalog.calls[call]
	if !def.command || def.reliable && !reliable {
		r.Fail(errMalformed)
	}
	if def.target != nil {
		command.target = layout.ReadID(r)
	}
	s.arguments.data = r.Bytes(s.arguments.data[:0], MaxCommandArguments)
	command.call, command.args = int(call), s.arguments.data
	return command
}

// A commandHandler decodes a command's arguments and, if they are sound, hands them on.
// Its error is that of the decoding.
type commandHandler func(c *Conn, target *object, args *bitio.Reader) error

func (c *Conn) runCommand(command receivedCommand) {
	if command.number <= c.commands.handled {
		return
	}
	s := c.server
	def := s.catalog.calls[command.call]
	if target, err := c.mayRun(def, command.call, command.target); err != nil {
		s.stats.RefusedCommands++
		s.log.warn().Str("address", c.peer.Address).Str("command", def.name).Err(err).Msg("refused a command")
	} else {
		c.handleCommand(command, target)
	}
	c.commands.handled = command.number
	c.noteHandled()
}

func (c *Conn) handleCommand(command receivedCommand, target *object) {
	s := c.server
	s.arguments.reader.Reset(command.args)
	var err error
	if panicked := guard.Call("its handler", func() { err = s.hooks.command[command.call](c, target, &s.arguments.reader) }); panicked != nil {
		err = panicked
	}
	switch name := s.catalog.calls[command.call].name; {
	case isPanic(err):
		s.Report(&Fault{Class: name, Err: err})
	case err != nil:
		c.malformed(name, err)
	}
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
