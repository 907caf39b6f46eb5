package replication

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A commandRunner gives clients' commands to the game's handlers.
type commandRunner struct {
	catalog  *schema.Catalog
	world    *store.World
	log      *fault.Reporter
	handlers []commandHandler // by call number
	refused  uint64

	// These are room for one command's arguments.
	args   []byte
	reader bitio.Reader
}

// A commandHandler decodes a command's arguments and, if they are sound, hands them on.
// Its error is that of the decoding.
type commandHandler func(from origin, target *store.Object, args *bitio.Reader) error

func newCommandRunner(s *Server) commandRunner {
	for _, class := range s.world.Classes() {
		if class.Def().Layout.HasHandled() {
			class.AddHook(keepHandled)
		}
	}
	return commandRunner{catalog: s.catalog, world: s.world, log: &s.log, handlers: make([]commandHandler, len(s.catalog.Calls))}
}

// read parses a command, whose arguments last until it is next called.
func (cr *commandRunner) read(r *bitio.Reader, reliable bool) wire.Command {
	command := wire.ReadCommand(r, cr.catalog, reliable, cr.args)
	cr.args = command.Args
	return command
}

func (cr *commandRunner) run(c *Conn, command wire.Command) {
	if c.peer.isEnded() {
		return // by the command before
	}
	def, target := cr.catalog.Calls[command.Call], cr.world.Find(command.Target)
	from := origin{conn: c, def: def, number: command.Number, deadline: c.server.time.now + def.Timeout}
	switch handler := cr.handlers[command.Call]; {
	case !from.admit():
		cr.noteRefused(from, ErrBusy)
	case handler == nil:
		from.fail(wire.Unhandled)
		cr.noteRefused(from, ErrNoHandler)
	case def.Target != nil && !c.mayCommand(target, def.Target):
		from.fail(wire.NotOwner)
		cr.noteRefused(from, ErrNotOwner)
	default:
		cr.handle(handler, from, target, command.Args)
	}
}

// mayCommand reports whether an object is of a class, is the connection's, and is shown to it.
func (c *Conn) mayCommand(o *store.Object, class *schema.Class) bool {
	if o == nil || o.Class().Def() != class || handleOf(o).Owner() != c {
		return false
	}
	return !class.Subobject || o.IsShownTo(c.peer.out.Recipient(o.Root()).With(layout.Initial))
}

func (cr *commandRunner) noteRefused(from origin, why error) {
	cr.refused++
	cr.log.Warn().Str("address", from.conn.Peer().Address).Str("command", from.def.Name).Err(why).Msg("refused a command")
}

func (cr *commandRunner) handle(handler commandHandler, from origin, target *store.Object, args []byte) {
	cr.reader.Reset(args)
	var err error
	if panicked := guard.Call("its handler", func() { err = handler(from, target, &cr.reader) }); panicked != nil {
		err = panicked
	}
	if err == nil {
		return
	}
	from.fail(wire.Failed)
	if fault.IsPanic(err) {
		cr.log.Report(&Fault{Class: from.def.Name, Err: err})
	} else {
		from.conn.peer.noteMalformed(from.def.Name, err)
	}
}

// noteHandled stores the number of the client's last command in its pawn.
func (c *Conn) noteHandled() {
	if !c.pawn.Alive() || c.server.upstream != nil { // a gateway has it from the game server
		return
	}
	if o, l := c.pawn.o, c.pawn.o.Class().Def().Layout; l.HasHandled() && c.pawn.Owner() == c {
		o.BeforeWrite()
		l.SetHandled(o.State(), c.peer.order.Handled())
		o.Mark()
	}
}

// keepHandled mends a pawn whose game has written over that number, as a respawn might.
func keepHandled(o *store.Object) {
	if owner := handleOf(o).Owner(); owner != nil && owner.pawn.o == o {
		owner.noteHandled()
	}
}
