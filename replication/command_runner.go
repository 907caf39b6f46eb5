package replication

import (
	"errors"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/guard"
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
type commandHandler func(c *Conn, target *store.Object, args *bitio.Reader) error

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
	if err := cr.check(c, command, target); err != nil {
		cr.refused++
		cr.log.Warn().Str("address", c.Peer().Address).Str("command", def.Name).Err(err).Msg("refused a command")
		return
	}
	cr.reader.Reset(command.Args)
	var err error
	if panicked := guard.Call("its handler", func() { err = cr.handlers[command.Call](c, target, &cr.reader) }); panicked != nil {
		err = panicked
	}
	switch {
	case err == nil:
	case fault.IsPanic(err):
		cr.log.Report(&Fault{Class: def.Name, Err: err})
	default:
		c.peer.noteMalformed(def.Name, err)
	}
}

func (cr *commandRunner) check(c *Conn, command wire.Command, target *store.Object) error {
	switch class := cr.catalog.Calls[command.Call].Target; {
	case cr.handlers[command.Call] == nil:
		return errors.New("it has no handler")
	case class != nil && (target == nil || target.Class().Def() != class || handleOf(target).Owner() != c):
		return errors.New("the client does not own that actor")
	}
	return nil
}

// noteHandled stores the number of the client's last command in its pawn.
func (c *Conn) noteHandled() {
	if !c.pawn.Alive() {
		return
	}
	if o, l := c.pawn.o, c.pawn.o.Class().Def().Layout; l.HasHandled() && c.pawn.Owner() == c {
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
