package replication

import (
	"errors"
	"fmt"
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// ErrStale is the cause of an error about an actor that has been destroyed, or
// about an empty handle. The server and its graph share the one error.
var ErrStale = graph.ErrStale

const lastGeneration = math.MaxUint32

// An object is an actor or a subobject on the server.
type object struct {
	store      *store
	state      layout.Ptr
	extras     *objectExtras
	actor      graph.Actor // zero for a subobject
	id         layout.ID
	generation uint32
	row        shadow.Row
	place      uint32 // in its store's objects
	flags      objectFlags
	cost       uint16 // of an update, as the driver knows it
	enterCost  uint16
}

type objectFlags uint16

const (
	dirty    objectFlags = 1 << iota
	stirred              // it has news besides its own fields
	dying                // it is destroyed, and goes at the end of the frame
	removed              // the driver has been told so
	newborn              // it was spawned in this frame
	suspect              // an unmarked write to it has been reported
	offLimit             // the driver's refusal of its position has been reported
)

func (o *object) is(anyOf objectFlags) bool { return o.flags&anyOf != 0 }

// objectExtras holds what most objects do without.
type objectExtras struct {
	audience
	subobjects
	// extendedAt is the last frame with news that a plain update cannot carry.
	extendedAt, teleportedAt graph.Frame

	conditions *conditions
	placed     *placed
	part       *part // if it is a subobject
	calls      []pendingCall
	key        any
}

func (o *object) more() *objectExtras {
	if o.extras == nil {
		o.extras = new(objectExtras)
	}
	return o.extras
}

// root returns the actor that an object is, or is a part of.
func (o *object) root() *object {
	if o.extras != nil && o.extras.part != nil {
		return o.extras.part.root
	}
	return o
}

func (o *object) mark() {
	if !o.is(dirty) {
		o.flags |= dirty
		w := o.store.world
		w.dirty = append(w.dirty, o)
	}
}

// stir has an actor published in this frame even if no field of its own changes.
func (o *object) stir() {
	o.flags |= stirred
	o.mark()
}

func (o *object) handle() AnyActor {
	if o == nil || o.is(dying) {
		return AnyActor{}
	}
	return AnyActor{o, o.generation}
}

// An AnyActor is a handle to an actor or a subobject of any class. It goes stale
// when that is destroyed, and never comes to mean another.
type AnyActor struct {
	o          *object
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

// actorOf returns o's handle or, for nil, a stale one whose use s reports.
func actorOf[T any](s *Server, o *object) Actor[T] {
	if o == nil {
		return Actor[T]{AnyActor: AnyActor{o: &s.world.nobody}}
	}
	return Actor[T]{AnyActor{o, o.generation}, layout.As[T](o.state)}
}

// typed is false of a stale handle, and of one that was put together by hand.
func (a Actor[T]) typed() bool { return a.Alive() && a.o.state == layout.PtrTo(a.state) }

func (h AnyActor) reportUntyped() {
	if !h.Alive() {
		h.reportStale()
		return
	}
	h.server().fault(h.o, "", errors.New("its Actor was put together by hand; get one from Class.Of"))
}

// Edit marks the state as changed in this frame, and returns it to be written
// to. Call it again in each frame that writes. Through a stale handle, it
// reports a fault and returns scratch storage.
func (a Actor[T]) Edit() *T {
	if !a.typed() {
		a.reportUntyped()
		return new(T)
	}
	a.o.mark()
	return a.state
}

// Get returns a shallow copy of the state, or the zero T through a stale handle.
func (a Actor[T]) Get() (state T) {
	if a.typed() {
		state = *a.state
	}
	return state
}

// Set replaces the state with a deep copy of the one given.
func (a Actor[T]) Set(state T) {
	if dst := a.Edit(); a.typed() {
		a.server().copyState(a.o, layout.PtrTo(dst), layout.PtrTo(&state))
	}
}

// Ref returns a reference to the actor, for a field or an argument.
func (a Actor[T]) Ref() Ref[T] { return Ref[T]{layout.ID(a.ID())} }

// Alive reports whether the handle's object has not been destroyed.
func (h AnyActor) Alive() bool { return h.o != nil && h.o.generation == h.generation }

// is reports whether the handle is o's, which it stays through o's last frame.
func (h AnyActor) is(o *object) bool {
	return h.o == o && (h.Alive() || o.is(dying) && h.generation+1 == o.generation)
}

func (h AnyActor) server() *Server {
	if h.o == nil {
		return nil
	}
	return h.o.store.world.server
}

func (h AnyActor) check() error {
	switch {
	case h.Alive():
		return nil
	case h.o == nil || h.o.store.def == nil:
		return fmt.Errorf("an empty actor handle: %w", ErrStale)
	}
	return &Fault{Class: h.o.store.def.name, Err: ErrStale}
}

// checkActor is check for what a subobject cannot do.
func (h AnyActor) checkActor() error {
	if h.Alive() && h.o.store.def.subobject {
		return h.o.faultOf("", errors.New("it is a subobject; use the actor that it is a part of"))
	}
	return h.check()
}

func (h AnyActor) reportStale() {
	if s := h.server(); s != nil {
		s.Report(h.check())
	}
}

// ID returns the number that names the object on the server and on every
// client, or zero through a stale handle.
func (h AnyActor) ID() ID {
	if !h.Alive() {
		return 0
	}
	return ID(h.o.id)
}

// Class returns the name of the object's class, or "" through a stale handle.
func (h AnyActor) Class() string {
	if !h.Alive() {
		return ""
	}
	return h.o.store.def.name
}

// InGraph returns what [Server.Graph] calls the actor, or a subobject's actor.
func (h AnyActor) InGraph() graph.Actor {
	if !h.Alive() {
		return graph.Actor{}
	}
	return h.o.root().actor
}

// Destroy removes the object and its subobjects. Reliable calls already made on
// an actor arrive before its leave.
func (h AnyActor) Destroy() {
	if !h.Alive() {
		h.reportStale()
		return
	}
	h.server().destroy(h.o)
}

// TearOff sends an actor's state one last time, at the end of this frame, and
// leaves each client's copy to that client. The actor lives on, unreplicated,
// until it is destroyed.
func (h AnyActor) TearOff() error {
	if err := h.checkActor(); err != nil {
		return err
	}
	return h.server().driver.TearOff(h.o.actor)
}

// Teleport says that this frame's move is a jump, which clients should not smooth.
func (h AnyActor) Teleport() error {
	if err := h.checkActor(); err != nil {
		return err
	}
	x := h.o.more()
	x.teleportedAt, x.extendedAt = h.server().frame, h.server().frame
	h.o.stir()
	return nil
}

// SetKey lets [Class.Find] find the object by a key of the game's own, such as
// an entity of its ECS. A nil key removes it.
func (h AnyActor) SetKey(key any) error {
	if err := h.check(); err != nil {
		return err
	}
	st := h.o.store
	switch {
	case key == nil:
	case !validKey(key):
		return h.o.faultOf("", fmt.Errorf("a key of type %T cannot be compared; use a number, a string or a plain struct", key))
	case st.byKey[key] != nil && st.byKey[key] != h.o:
		return h.o.faultOf("", fmt.Errorf("key %v already finds actor %d", key, st.byKey[key].id))
	}
	x := h.o.more()
	delete(st.byKey, x.key)
	if x.key = key; key != nil {
		if st.byKey == nil {
			st.byKey = map[any]*object{}
		}
		st.byKey[key] = h.o
	}
	return nil
}

// Key returns what [AnyActor.SetKey] was given, or nil.
func (h AnyActor) Key() any {
	if !h.Alive() || h.o.extras == nil {
		return nil
	}
	return h.o.extras.key
}
