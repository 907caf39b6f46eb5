package replication

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/replica"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Delivery says what a call or a command is promised.
type Delivery uint8

const (
	// Reliable ones arrive exactly once. Commands, and the calls on one actor or on
	// none, arrive in order.
	Reliable Delivery = iota
	// Unreliable ones arrive at most once, and are dropped if the budget is short.
	// One that is too large for a packet is sent reliably.
	Unreliable
)

// declare adds a call or a command to a schema.
func declare[A any](in *schema.Schema, def *schema.Call, delivery Delivery) {
	var mistake error
	if delivery > Unreliable {
		mistake = fmt.Errorf("its delivery is %d; use Reliable or Unreliable", delivery)
	}
	def.Reliable = delivery == Reliable
	in.AddCall(def, reflect.TypeFor[A](), mistake)
}

// A Call goes from the server to clients, with arguments A, on no actor.
type Call[A any] struct{ def schema.Call }

// NewCall declares a call. A is a struct, tagged as a class's would be.
func NewCall[A any](in *Schema, name string, delivery Delivery) *Call[A] {
	c := &Call[A]{schema.Call{Name: name}}
	declare[A](&in.schema, &c.def, delivery)
	return c
}

// To sends the call to one client. With nil, it goes to none. It returns
// [ErrStale] if the connection has been kicked, or has ended in any other way.
func (c *Call[A]) To(conn *Conn, args A) error {
	if conn == nil {
		return nil
	}
	if err := conn.checkOpen(&c.def); err != nil {
		return err
	}
	call, err := conn.server.encodeCall(&c.def, layout.PtrTo(&args))
	if err == nil {
		conn.sendCall(call)
	}
	return err
}

// ToAll sends the call to every client.
func (c *Call[A]) ToAll(s *Server, args A) error {
	call, err := s.encodeCall(&c.def, layout.PtrTo(&args))
	if err != nil {
		return err
	}
	s.world.NoteCall(call, store.Handle{})
	for conn := range s.Conns() {
		conn.peer.sendCall(call)
	}
	if s.shard != nil {
		s.shard.broadcast(call, "")
	}
	return nil
}

// ToGroup sends the call to the clients in one of the graph's groups.
func (c *Call[A]) ToGroup(s *Server, group string, args A) error {
	members, err := s.driver.Members(group)
	if err != nil {
		return fmt.Errorf("call %q: %w", c.def.Name, withGroupHint(err))
	}
	call, err := s.encodeCall(&c.def, layout.PtrTo(&args))
	if err != nil {
		return err
	}
	for member := range members {
		if conn := s.ConnOf(member); conn != nil && !conn.peer.isEnded() {
			conn.sendCall(call)
		}
	}
	if s.shard != nil {
		s.shard.broadcast(call, group)
	}
	return nil
}

// Handle has f called for each of these calls that a client gets.
func (c *Call[A]) Handle(client *Client, f func(args A)) {
	client.core.HandleCall(&c.def, func(_ *replica.Object, args reflect.Value) { f(*args.Interface().(*A)) })
}

// checkOpen returns an error if the connection takes no more calls.
func (c *Conn) checkOpen(def *schema.Call) error {
	if c.peer.isEnded() {
		return fmt.Errorf("call %q: %w", def.Name, c.errorOf(ErrStale))
	}
	return nil
}

func (c *Conn) sendCall(call *store.Call) {
	c.server.world.NoteCall(call, store.Handle(c.InGraph()))
	c.peer.sendCall(call)
}

func (s *Server) encodeCall(def *schema.Call, args layout.Ptr) (*store.Call, error) {
	number, err := s.catalog.NumberOfCall(def)
	if err != nil {
		return nil, err
	}
	return s.world.EncodeCall(def, number, args)
}

// An ActorCall goes from the server to clients, with arguments A, on an actor
// whose state is a T. It reaches only those to which the actor is relevant in
// that frame, with the actor's changes, after its enter and before its leave.
//
// On a subobject, it keeps its order with the calls on that subobject's actor, and
// does not reach a client from which the subobject is hidden.
type ActorCall[T, A any] struct{ def schema.Call }

// NewActorCall declares a call on the actors or the subobjects of a class.
func NewActorCall[A, T any](class *Class[T], name string, delivery Delivery) *ActorCall[T, A] {
	c := &ActorCall[T, A]{schema.Call{Name: name, Target: &class.def}}
	declare[A](class.def.Schema(), &c.def, delivery)
	return c
}

// To sends the call to one client, such as the actor's owner. With nil, it goes to none.
// It returns [ErrStale] if the connection has been kicked, or has ended in any other way.
func (c *ActorCall[T, A]) To(conn *Conn, actor Actor[T], args A) error {
	if err := actor.check(); err != nil || conn == nil {
		return err
	}
	if conn.server != actor.server() {
		return errors.New("the connection is another server's")
	}
	if err := conn.checkOpen(&c.def); err != nil {
		return err
	}
	return actor.call(&c.def, layout.PtrTo(&args), store.Recipients{store.Handle(conn.InGraph())}, "")
}

// ToAll sends the call to every client.
func (c *ActorCall[T, A]) ToAll(actor Actor[T], args A) error {
	return actor.call(&c.def, layout.PtrTo(&args), nil, "")
}

// ToGroup sends the call to the clients in one of the graph's groups.
func (c *ActorCall[T, A]) ToGroup(group string, actor Actor[T], args A) error {
	if err := actor.check(); err != nil {
		return err
	}
	members, err := actor.server().driver.Members(group)
	if err != nil {
		return fmt.Errorf("call %q: %w", c.def.Name, withGroupHint(err))
	}
	to := store.Recipients{}
	for member := range members {
		to = append(to, store.Handle(member))
	}
	return actor.call(&c.def, layout.PtrTo(&args), to, group)
}

// Handle has f called for each of these calls that a client gets.
func (c *ActorCall[T, A]) Handle(client *Client, f func(actor Replica[T], args A)) {
	client.core.HandleCall(&c.def, func(r *replica.Object, args reflect.Value) { f(replicaOf[T](r), *args.Interface().(*A)) })
}

func (h AnyActor) call(def *schema.Call, args layout.Ptr, to store.Recipients, group string) error {
	if err := h.check(); err != nil {
		return err
	}
	s, o := h.server(), h.o
	if o.Class().Def() != def.Target {
		return o.Fault("", fmt.Errorf("call %q is for class %q", def.Name, def.Target.Name))
	}
	call, err := s.encodeCall(def, args)
	if err != nil {
		return err
	}
	if s.shard == nil { // it has all of the group's members
		group = ""
	}
	return s.publisher.call(o, store.AddressedCall{Call: call, To: to, Group: group})
}
