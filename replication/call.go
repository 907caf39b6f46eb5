package replication

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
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

// A Call goes from the server to clients, with arguments A, on no actor.
type Call[A any] struct{ def callDef }

// NewCall declares a call. A is a struct, tagged as a class's would be.
func NewCall[A any](schema *Schema, name string, delivery Delivery) *Call[A] {
	c := &Call[A]{callDef{name: name}}
	schema.addCall(&c.def, reflect.TypeFor[A](), delivery)
	return c
}

// To sends the call to one client. With nil, it goes to none.
func (c *Call[A]) To(conn *Conn, args A) error {
	if conn == nil {
		return nil
	}
	call, err := conn.server.encodeCall(&c.def, layout.PtrTo(&args))
	if err == nil && !conn.ended() {
		conn.sendCall(0, call)
	}
	return err
}

// ToAll sends the call to every client.
func (c *Call[A]) ToAll(s *Server, args A) error {
	call, err := s.encodeCall(&c.def, layout.PtrTo(&args))
	if err != nil {
		return err
	}
	s.taps.takeCall(graph.Conn{}, call)
	for conn := range s.Conns() {
		conn.sendCall(0, call)
	}
	return nil
}

// ToGroup sends the call to the clients in one of the graph's groups.
func (c *Call[A]) ToGroup(s *Server, group string, args A) error {
	members, err := s.driver.Members(group)
	if err != nil {
		return err
	}
	call, err := s.encodeCall(&c.def, layout.PtrTo(&args))
	if err != nil {
		return err
	}
	for member := range members {
		if conn := s.ConnOf(member); conn != nil && !conn.ended() {
			conn.sendCall(0, call)
		}
	}
	return nil
}

// Handle has f called for each of these calls that a client gets.
func (c *Call[A]) Handle(client *Client, f func(args A)) {
	client.handleCall(&c.def, func(_ *replica, args reflect.Value) { f(*args.Interface().(*A)) })
}

// An ActorCall goes from the server to clients, with arguments A, on an actor
// whose state is a T. It reaches only those to which the actor is relevant in
// that frame, with the actor's changes, after its enter and before its leave.
type ActorCall[T, A any] struct{ def callDef }

// NewActorCall declares a call on the actors of a class.
func NewActorCall[A, T any](class *Class[T], name string, delivery Delivery) *ActorCall[T, A] {
	c := &ActorCall[T, A]{callDef{name: name, target: &class.def}}
	class.def.schema.addCall(&c.def, reflect.TypeFor[A](), delivery)
	return c
}

// To sends the call to one client, such as the actor's owner. With nil, it goes to none.
func (c *ActorCall[T, A]) To(conn *Conn, actor Actor[T], args A) error {
	if conn == nil || conn.ended() {
		return actor.check()
	}
	return actor.call(&c.def, layout.PtrTo(&args), recipients{conn: conn})
}

// ToAll sends the call to every client.
func (c *ActorCall[T, A]) ToAll(actor Actor[T], args A) error {
	return actor.call(&c.def, layout.PtrTo(&args), recipients{all: true})
}

// ToGroup sends the call to the clients in one of the graph's groups.
func (c *ActorCall[T, A]) ToGroup(group string, actor Actor[T], args A) error {
	return actor.call(&c.def, layout.PtrTo(&args), recipients{group: group})
}

// Handle has f called for each of these calls that a client gets.
func (c *ActorCall[T, A]) Handle(client *Client, f func(actor Replica[T], args A)) {
	client.handleCall(&c.def, func(r *replica, args reflect.Value) { f(replicaOf[T](r), *args.Interface().(*A)) })
}

// An encodedCall is shared by all the connections that get it.
type encodedCall struct {
	def    *callDef
	number int
	args   []byte
	uses   []uint32
}

func (s *Server) encodeCall(def *callDef, args layout.Ptr) (*encodedCall, error) {
	number, err := s.catalog.numberOfCall(def)
	if err != nil {
		return nil, err
	}
	call := &encodedCall{def: def, number: number}
	var w bitio.Writer
	if err := def.layout.Write(&w, args, &s.world.symbols, &call.uses); err != nil {
		return nil, &Fault{Class: def.name, Err: err}
	}
	call.args = w.Data()
	if size := len(call.args); size > MaxCallArguments {
		return nil, &Fault{Class: def.name, Err: fmt.Errorf("its arguments take %d bytes; the limit is %d", size, MaxCallArguments)}
	}
	return call, nil
}

// A pendingCall waits on its actor until the driver says who has that actor.
type pendingCall struct {
	*encodedCall
	to map[graph.Conn]struct{} // nil for all
}

func (o *object) hasCalls() bool { return o.extras != nil && len(o.extras.calls) > 0 }

// recipients has one of its fields set.
type recipients struct {
	all   bool
	conn  *Conn
	group string
}

func (h AnyActor) call(def *callDef, args layout.Ptr, to recipients) error {
	if err := h.check(); err != nil {
		return err
	}
	s, o := h.server(), h.o
	if o.store.def != def.target {
		return o.faultOf("", fmt.Errorf("call %q is for class %q", def.name, def.target.name))
	}
	encoded, err := s.encodeCall(def, args)
	if err != nil {
		return err
	}
	call := pendingCall{encodedCall: encoded}
	if call.to, err = s.resolve(to); err != nil {
		return err
	}
	open := def.reliable || def.target.openOnMulticast || o.is(newborn)
	if to.all {
		err = s.driver.Call(o.actor, graph.Conn{}, open)
	}
	for conn := range call.to {
		err = errors.Join(err, s.driver.Call(o.actor, conn, open))
	}
	if err != nil {
		return err
	}
	x := o.more()
	if len(x.calls) == 0 {
		s.world.called = append(s.world.called, o)
	}
	x.calls = append(x.calls, call)
	return nil
}

func (s *Server) resolve(to recipients) (map[graph.Conn]struct{}, error) {
	switch {
	case to.all:
		return nil, nil
	case to.conn != nil && to.conn.server != s:
		return nil, errors.New("the connection is another server's")
	case to.conn != nil:
		return map[graph.Conn]struct{}{to.conn.handle: {}}, nil
	}
	members, err := s.driver.Members(to.group)
	if err != nil {
		return nil, err
	}
	conns := map[graph.Conn]struct{}{}
	for conn := range members {
		conns[conn] = struct{}{}
	}
	return conns, nil
}
