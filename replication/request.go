package replication

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/replica"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Refusal is a handler's reason for turning a request down. It is the only error
// whose text reaches the client, which gets an equal Refusal. So both sides can share
// one as a constant, and test for it with [errors.Is].
type Refusal string

func (r Refusal) Error() string { return string(r) }

// These are the causes, besides a [Refusal], of a request's error.
var (
	// ErrFailed is for a handler that panicked, or gave an error that is no [Refusal] or
	// a reply that breaks its tags. The server reports the cause as a fault.
	ErrFailed = errors.New("it failed on the server")
	// ErrNoHandler is for a request that the server does not handle.
	ErrNoHandler = errors.New("it has no handler")
	// ErrNotOwner is for a request on an actor that is gone, or is not the client's.
	ErrNotOwner = errors.New("the client does not own that actor")
	// ErrBusy is for a request made while [MaxRequests] others wait.
	ErrBusy = replica.ErrBusy
	// ErrTimedOut is for a request that had no reply in time. It may have run, or may yet.
	ErrTimedOut = errors.New("its time is up")
	// ErrDisconnected is for a request whose connection has ended. It may have run. The
	// error also wraps [Client.Err].
	ErrDisconnected = errors.New("the connection has ended")
)

const longestReplyTime = 24 * time.Hour

// A RequestOption changes how a request is made.
type RequestOption struct{ timeout time.Duration }

// ReplyWithin sets how long a request waits for its reply, from a millisecond to a
// day. Without it, that is 10 s.
func ReplyWithin(timeout time.Duration) RequestOption { return RequestOption{timeout} }

// declareRequest adds a reliable command to a schema, with the call that answers it.
func declareRequest[A, R any](in *schema.Schema, def *schema.Call, options []RequestOption) {
	def.Command, def.Reliable, def.Timeout = true, true, 10*time.Second
	def.Reply = &schema.Call{Name: def.Name + ".reply", Reliable: true, Answers: def}
	for _, o := range options {
		def.Timeout = o.timeout
	}
	var mistake error
	if def.Timeout < time.Millisecond || def.Timeout > longestReplyTime {
		mistake = fmt.Errorf("its time-out is %v; give ReplyWithin 1ms to 24h", def.Timeout)
	}
	in.AddCall(def, reflect.TypeFor[A](), mistake)
	in.AddCall(def.Reply, reflect.TypeFor[R](), nil)
}

// A Request is a reliable [Command] with arguments A, to which the server replies
// with an R or an error.
type Request[A, R any] struct{ def schema.Call }

// NewRequest declares a request. A and R are structs, tagged as a class's would be.
func NewRequest[A, R any](in *Schema, name string, options ...RequestOption) *Request[A, R] {
	q := &Request[A, R]{schema.Call{Name: name}}
	declareRequest[A, R](&in.schema, &q.def, options)
	return q
}

// Send queues the request for the end of the client's frame. Either it returns an error
// and sends nothing, or done is later called exactly once, as the client's callbacks are.
func (q *Request[A, R]) Send(client *Client, args A, done func(reply R, err error)) error {
	return sendRequest(client.core, &q.def, 0, layout.PtrTo(&args), done)
}

// Handle sets the function that answers the request on a server. To tell the client
// why it will not, f returns a [Refusal]. Any other error is a fault, as a panic is.
func (q *Request[A, R]) Handle(s *Server, f func(conn *Conn, args A) (R, error)) {
	q.HandleLater(s, func(conn *Conn, args A, reply Reply[R]) { _ = reply.Send(f(conn, args)) }) // f may have kicked it
}

// HandleLater is [Request.Handle] for a function that may reply in a later frame.
func (q *Request[A, R]) HandleLater(s *Server, f func(conn *Conn, args A, reply Reply[R])) {
	handleCommand(s, &q.def, func(from origin, _ *store.Object, args A) { f(from.conn, args, Reply[R]{from}) })
}

// An ActorRequest is a [Request] on an actor whose state is a T. It fails with
// [ErrNotOwner] unless the sender owns the actor.
type ActorRequest[T, A, R any] struct{ def schema.Call }

// NewActorRequest declares a request on the actors or the subobjects of a class.
func NewActorRequest[A, R, T any](class *Class[T], name string, options ...RequestOption) *ActorRequest[T, A, R] {
	q := &ActorRequest[T, A, R]{schema.Call{Name: name, Target: &class.def}}
	declareRequest[A, R](class.def.Schema(), &q.def, options)
	return q
}

// Send is as [Request.Send]. The outcome comes even if the actor has left by then.
func (q *ActorRequest[T, A, R]) Send(actor Replica[T], args A, done func(reply R, err error)) error {
	if !actor.Present() {
		return &Fault{Class: q.def.Name, Err: ErrStale}
	}
	return sendRequest(actor.r.Class().Client(), &q.def, actor.ID(), layout.PtrTo(&args), done)
}

// Handle is as [Request.Handle].
func (q *ActorRequest[T, A, R]) Handle(s *Server, f func(conn *Conn, actor Actor[T], args A) (R, error)) {
	q.HandleLater(s, func(conn *Conn, actor Actor[T], args A, reply Reply[R]) {
		_ = reply.Send(f(conn, actor, args)) // f may have kicked it
	})
}

// HandleLater is as [Request.HandleLater].
func (q *ActorRequest[T, A, R]) HandleLater(s *Server, f func(conn *Conn, actor Actor[T], args A, reply Reply[R])) {
	handleCommand(s, &q.def, func(from origin, o *store.Object, args A) { f(from.conn, actorOf[T](s, o), args, Reply[R]{from}) })
}

func sendRequest[R any](client *replica.Client, def *schema.Call, target layout.ID, args layout.Ptr, done func(R, error)) error {
	if done == nil {
		return &Fault{Class: def.Name, Err: errors.New("the function for its reply is nil")}
	}
	return client.Request(def, target, args, func(outcome wire.Outcome, value reflect.Value) {
		var reply R
		switch outcome.Code {
		case wire.Answered:
			done(*value.Interface().(*R), nil)
		case wire.Refused:
			done(reply, Refusal(outcome.Text))
		default:
			done(reply, fmt.Errorf("request %q: %w", def.Name, causeOf(outcome.Code, client)))
		}
	})
}

// causeOf returns the error for an outcome that is neither an answer nor a refusal.
func causeOf(code wire.OutcomeCode, client *replica.Client) error {
	switch code {
	case wire.Unhandled:
		return ErrNoHandler
	case wire.NotOwner:
		return ErrNotOwner
	case wire.Busy:
		return ErrBusy
	case wire.TimedOut:
		return ErrTimedOut
	case wire.Cut:
		return fmt.Errorf("%w: %w", ErrDisconnected, client.Err())
	}
	return ErrFailed
}
