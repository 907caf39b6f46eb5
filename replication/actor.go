package replication

import (
	"errors"
	"fmt"
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// ErrStale is the cause of an error about an actor that has been destroyed, an empty
// handle, or a connection that has gone. The server and its graph share the one error.
var ErrStale = graph.ErrStale

// An AnyActor is a handle to an actor or a subobject of any class. It goes stale
// when that is destroyed, and never comes to mean another.
type AnyActor struct {
	o          *store.Object
	generation uint32
}

// An Actor is an [AnyActor] whose state is a T. A subobject's handle is one too.
// [Class.Of] makes one of the other.
type Actor[T any] struct {
	AnyActor
	state *T
}

// An ActorHandle is an [AnyActor], or an [Actor] of any class.
type ActorHandle interface{ object() AnyActor }

func (h AnyActor) object() AnyActor { return h }

// handleOf returns a living object's handle, or else the zero one.
func handleOf(o *store.Object) AnyActor {
	if o == nil || o.IsDying() {
		return AnyActor{}
	}
	return AnyActor{o, o.Generation()}
}

// actorOf returns o's handle or, for nil, a stale one whose use s reports.
func actorOf[T any](s *Server, o *store.Object) Actor[T] {
	if o == nil {
		return Actor[T]{AnyActor: AnyActor{o: s.world.Nobody()}}
	}
	return Actor[T]{AnyActor{o, o.Generation()}, layout.As[T](o.State())}
}

// isUsable is false of a stale handle, and of one that was put together by hand.
func (a Actor[T]) isUsable() bool { return a.Alive() && a.o.State() == layout.PtrTo(a.state) }

func (h AnyActor) reportUnusable() {
	switch {
	case h.o == nil: // it has no server to report to
	case h.Alive() && !h.o.IsGhost():
		h.server().Report(h.o.Fault("", errors.New("its Actor was put together by hand; get one from Class.Of")))
	default:
		h.server().Report(h.check())
	}
}

// isEditable is isUsable, and false of a ghost.
func (a Actor[T]) isEditable() bool { return a.isUsable() && !a.o.IsGhost() }

// Edit marks the state as changed in this frame, and returns it to be written
// to. Call it again in each frame that writes. Through a stale handle, it
// reports a fault and returns scratch storage.
func (a Actor[T]) Edit() *T {
	if !a.isEditable() {
		a.reportUnusable()
		return new(T)
	}
	a.o.BeforeWrite()
	a.o.Mark()
	return a.state
}

// Get returns a shallow copy of the state, or the zero T through a stale handle.
func (a Actor[T]) Get() (state T) {
	if a.isUsable() {
		state = *a.state
	}
	return state
}

// Set replaces the state with a deep copy of the one given.
func (a Actor[T]) Set(state T) {
	if !a.isEditable() {
		a.reportUnusable()
		return
	}
	a.o.BeforeWrite()
	a.o.Mark()
	a.o.SetState(layout.PtrTo(&state))
}

// Ref returns a reference to the actor, for a field or an argument.
func (a Actor[T]) Ref() Ref[T] { return Ref[T]{a.ID()} }

// Alive reports whether the handle's object has not been destroyed.
func (h AnyActor) Alive() bool { return h.o != nil && h.o.Generation() == h.generation }

// server is for a handle that is not the zero one.
func (h AnyActor) server() *Server { return h.o.World().Host.(*Server) }

func (h AnyActor) check() error {
	switch {
	case h.IsGhost():
		return h.o.Fault("", ErrGhost)
	case h.Alive():
		return nil
	case h.o == nil || h.o.Class().Def() == nil:
		return fmt.Errorf("an empty actor handle: %w", ErrStale)
	}
	return &Fault{Class: h.o.Class().Def().Name, Err: ErrStale}
}

// checkActor is check for what a subobject cannot do.
func (h AnyActor) checkActor() error {
	if h.Alive() && h.o.Class().Def().Subobject {
		return h.o.Fault("", errors.New("it is a subobject; use the actor that it is a part of"))
	}
	return h.check()
}

// ID returns the number that names the object on the server and on every
// client, or zero through a stale handle.
func (h AnyActor) ID() ID {
	if !h.Alive() {
		return 0
	}
	return h.o.ID()
}

// Class returns the name of the object's class, or "" through a stale handle.
func (h AnyActor) Class() string {
	if !h.Alive() {
		return ""
	}
	return h.o.Class().Def().Name
}

// InGraph returns what [Server.Graph] calls the actor, or a subobject's actor.
func (h AnyActor) InGraph() graph.Actor {
	if !h.Alive() {
		return graph.Actor{}
	}
	return graph.Actor(h.o.Root().Handle())
}

// Destroy removes the object and its subobjects. Reliable calls already made on
// an actor arrive before its leave.
func (h AnyActor) Destroy() {
	if !h.Alive() || h.o.IsGhost() {
		h.reportUnusable()
		return
	}
	h.server().publisher.destroy(h.o)
}

// TearOff sends an actor's state one last time, at the end of this frame, and
// leaves each client's copy to that client. The actor lives on, unreplicated,
// until it is destroyed. If it is placed, its name is free from the next frame,
// and the clients that do not get its last state are told that it is destroyed.
func (h AnyActor) TearOff() error {
	return h.drive("TearOff", (*driver).TearOff)
}

// Teleport says that this frame's move is a jump, which clients should not smooth.
func (h AnyActor) Teleport() error {
	if err := h.checkActor(); err != nil {
		return err
	}
	h.o.Teleport()
	return nil
}

// SetKey lets [Class.Find] find the object by a key of the game's own, such as
// an entity of its ECS. A nil key removes it.
func (h AnyActor) SetKey(key any) error {
	if err := h.check(); err != nil {
		return err
	}
	return h.o.SetKey(key)
}

// Key returns what [AnyActor.SetKey] was given, or nil. After a restore, a key whose type
// is the game's own is nil until [Class.Find] has been given it.
func (h AnyActor) Key() any {
	if !h.Alive() || h.o.HasSavedKey() {
		return nil
	}
	return h.o.Key()
}

// Parent returns what a subobject is attached to. For an actor, it is not alive.
func (h AnyActor) Parent() AnyActor {
	if !h.Alive() {
		return AnyActor{}
	}
	return handleOf(h.o.Parent())
}

// Subobjects yields those attached directly to the object, newest first. The
// loop may destroy the one it is given.
func (h AnyActor) Subobjects() iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		if !h.Alive() {
			return
		}
		for child := range h.o.Children() {
			if !yield(handleOf(child)) {
				return
			}
		}
	}
}

// Actor returns the living object with an ID.
func (s *Server) Actor(id ID) (AnyActor, bool) {
	h := handleOf(s.world.Find(id))
	return h, h.Alive()
}

// ActorOf returns the living actor that [Server.Graph] knows by a handle.
func (s *Server) ActorOf(a graph.Actor) (AnyActor, bool) {
	h := handleOf(s.world.Actor(store.Handle(a)))
	return h, h.Alive()
}
