package replication

import (
	"errors"
	"reflect"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/layout"
)

// ErrNotConnected is returned for a command that a client has no server to send to.
var ErrNotConnected = errors.New("replication: the client is not connected")

// A Command goes from a client to the server, with arguments A.
type Command[A any] struct{ def callDef }

// NewCommand declares a command. A is a struct, tagged as a class's would be,
// and the server checks every range and limit in those tags. Commands run in
// the order sent, so an unreliable one that a later one has overtaken is dropped.
func NewCommand[A any](schema *Schema, name string, delivery Delivery) *Command[A] {
	c := &Command[A]{callDef{name: name, command: true}}
	schema.addCall(&c.def, reflect.TypeFor[A](), delivery)
	return c
}

// Send queues the command for the end of the client's frame. [Client.LastCommand]
// then gives its number.
func (c *Command[A]) Send(client *Client, args A) error {
	return client.command(&c.def, 0, layout.PtrTo(&args))
}

// Handle sets the function that runs the command on a server.
func (c *Command[A]) Handle(s *Server, f func(conn *Conn, args A)) {
	handleCommand(s, &c.def, func(conn *Conn, _ *object, args A) { f(conn, args) })
}

// An ActorCommand is a [Command] on an actor whose state is a T. The server
// refuses it, and counts that, unless the sender owns the actor.
type ActorCommand[T, A any] struct{ def callDef }

// NewActorCommand declares a command on the actors of a class.
func NewActorCommand[A, T any](class *Class[T], name string, delivery Delivery) *ActorCommand[T, A] {
	c := &ActorCommand[T, A]{callDef{name: name, target: &class.def, command: true}}
	class.def.schema.addCall(&c.def, reflect.TypeFor[A](), delivery)
	return c
}

// Send queues the command for the end of the client's frame.
func (c *ActorCommand[T, A]) Send(actor Replica[T], args A) error {
	if !actor.Present() {
		return &Fault{Class: c.def.name, Err: ErrStale}
	}
	return actor.r.class.client.command(&c.def, layout.ID(actor.ID()), layout.PtrTo(&args))
}

// Handle sets the function that runs the command on a server.
func (c *ActorCommand[T, A]) Handle(s *Server, f func(conn *Conn, actor Actor[T], args A)) {
	handleCommand(s, &c.def, func(conn *Conn, o *object, args A) { f(conn, actorOf[T](s, o), args) })
}

func handleCommand[A any](s *Server, def *callDef, f func(*Conn, *object, A)) {
	number, err := s.catalog.numberOfCall(def)
	if s.report(err) != nil {
		return
	}
	var args, zero A
	s.hooks.command[number] = func(conn *Conn, target *object, r *bitio.Reader) error {
		err := def.layout.ReadCommand(r, layout.PtrTo(&args))
		decoded := args
		args = zero
		if err == nil {
			f(conn, target, decoded)
		}
		return err
	}
}

// LastCommand returns the number of the last command sent. Numbers count from 1
// on each connection, and the server runs commands in that order. In a pawn's
// field tagged handled, it keeps a number up to which each has run or never will,
// and after which none has. So the commands after it are the ones to predict.
func (c *Client) LastCommand() uint64 { return c.session.uplink.lastCommand }

func (c *Client) command(def *callDef, target layout.ID, args layout.Ptr) error {
	number, err := c.catalog.numberOfCall(def)
	if err != nil {
		return err
	}
	s := c.session
	if s.link == nil || s.replayed {
		return ErrNotConnected
	}
	encoded, err := def.layout.EncodeCommand(args, MaxCommandArguments)
	if err != nil {
		return &Fault{Class: def.name, Err: err}
	}
	reliable := def.reliable || len(encoded) > flow.MaxPayload-3*callOverhead
	err = s.uplink.addCommand(reliable, func(w *bitio.Writer) {
		w.Uvarint(uint64(number))
		if def.target != nil {
			layout.WriteID(w, target)
		}
		w.Bytes(encoded)
	})
	if err != nil {
		return &Fault{Class: def.name, Err: err}
	}
	return nil
}
