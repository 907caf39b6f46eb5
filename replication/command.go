package replication

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/replica"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// ErrNotConnected is returned for a command that a client has no server to send to.
var ErrNotConnected = replica.ErrNotConnected

// ErrServerLacks is the cause of the error for a command that the server's build does
// not have. The command is skipped, and the connection goes on.
var ErrServerLacks = replica.ErrServerLacks

// A Command goes from a client to the server, with arguments A.
type Command[A any] struct{ def schema.Call }

// NewCommand declares a command. A is a struct, tagged as a class's would be,
// and the server checks every range and limit in those tags. Commands run in
// the order sent, so an unreliable one that a later one has overtaken is dropped.
func NewCommand[A any](in *Schema, name string, delivery Delivery) *Command[A] {
	c := &Command[A]{schema.Call{Name: name, Command: true}}
	declare[A](&in.schema, &c.def, delivery)
	return c
}

// Send queues the command for the end of the client's frame. [Client.LastCommand]
// then gives its number.
func (c *Command[A]) Send(client *Client, args A) error {
	return client.core.Command(&c.def, 0, layout.PtrTo(&args))
}

// Handle sets the function that runs the command on a server.
func (c *Command[A]) Handle(s *Server, f func(conn *Conn, args A)) {
	handleCommand(s, &c.def, func(from origin, _ *store.Object, args A) { f(from.conn, args) })
}

// An ActorCommand is a [Command] on an actor whose state is a T. The server
// refuses it, and counts that, unless the sender owns the actor. On a subobject,
// the sender must own the subobject's actor, and the subobject must be shown to it.
type ActorCommand[T, A any] struct{ def schema.Call }

// NewActorCommand declares a command on the actors or the subobjects of a class.
func NewActorCommand[A, T any](class *Class[T], name string, delivery Delivery) *ActorCommand[T, A] {
	c := &ActorCommand[T, A]{schema.Call{Name: name, Target: &class.def, Command: true}}
	declare[A](class.def.Schema(), &c.def, delivery)
	return c
}

// Send queues the command for the end of the client's frame.
func (c *ActorCommand[T, A]) Send(actor Replica[T], args A) error {
	if !actor.Present() {
		return &Fault{Class: c.def.Name, Err: ErrStale}
	}
	return actor.r.Class().Client().Command(&c.def, actor.ID(), layout.PtrTo(&args))
}

// Handle sets the function that runs the command on a server.
func (c *ActorCommand[T, A]) Handle(s *Server, f func(conn *Conn, actor Actor[T], args A)) {
	handleCommand(s, &c.def, func(from origin, o *store.Object, args A) { f(from.conn, actorOf[T](s, o), args) })
}

func handleCommand[A any](s *Server, def *schema.Call, f func(origin, *store.Object, A)) {
	number, err := s.catalog.NumberOfCall(def)
	if err != nil {
		s.Report(err)
		return
	}
	var args, zero A // kept, so that a command allocates nothing
	s.commands.handlers[number] = func(from origin, target *store.Object, r *bitio.Reader) error {
		err := def.Layout.ReadCommand(r, layout.PtrTo(&args))
		decoded := args
		args = zero
		if err == nil {
			f(from, target, decoded)
		}
		return err
	}
}

// LastCommand returns the number of the last command sent. Numbers count from 1
// on each connection, and the server runs commands in that order. In a pawn's
// field tagged handled, it keeps a number up to which each has run or never will,
// and after which none has. So the commands after it are the ones to predict.
func (c *Client) LastCommand() uint64 { return c.core.LastCommand() }
