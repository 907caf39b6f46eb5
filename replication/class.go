package replication

import (
	"iter"
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Class is a kind of actor or subobject, whose state is the struct T. Its
// methods take the server or the client that they act on.
type Class[T any] struct{ def schema.Class }

// A ClassOption changes how a class replicates.
type ClassOption struct {
	apply    func(*schema.Class)
	defaults reflect.Value
}

// Subobject makes a class's objects parts of actors: see [Class.Attach].
func Subobject() ClassOption { return ClassOption{apply: func(d *schema.Class) { d.Subobject = true }} }

// Polled has the server look for changes in a class's objects, so that writes
// need no [Actor.Edit]. It looks in every frame if the class has a position or the
// actor is dormant, and otherwise once in the actor's period.
func Polled() ClassOption { return ClassOption{apply: func(d *schema.Class) { d.Polled = true }} }

// OpenOnMulticast has an unreliable call reach a connection at which the actor
// still waits to enter, by making it enter first. Reliable calls always do.
func OpenOnMulticast() ClassOption {
	return ClassOption{apply: func(d *schema.Class) { d.OpenOnMulticast = true }}
}

// Defaults gives a class's usual state, a T. Only the fields in which an actor
// differs from it are sent when it enters. Clients know it, so it is no secret.
func Defaults(state any) ClassOption { return ClassOption{defaults: reflect.ValueOf(state)} }

// NewClass declares a class. The policy refers to it by its name.
func NewClass[T any](in *Schema, name string, options ...ClassOption) *Class[T] {
	c := &Class[T]{schema.Class{Name: name}}
	var defaults reflect.Value
	for _, o := range options {
		if o.apply != nil {
			o.apply(&c.def)
		} else {
			defaults = o.defaults
		}
	}
	in.schema.AddClass(&c.def, reflect.TypeFor[T](), defaults)
	return c
}

// Name returns the name that the class was declared with.
func (c *Class[T]) Name() string { return c.def.Name }

// Spawn adds an actor to the world, with a deep copy of state. If that fails,
// the fault is reported and the actor returned is not alive.
func (c *Class[T]) Spawn(s *Server, state T) Actor[T] { return c.spawn(s, nil, &state) }

// Place is [Class.Spawn] for an actor of the level data. Clients make it too,
// with [Class.PlaceReplica] and the same placement and state, and are sent only
// how it has come to differ. One that has placed something else, or nothing, is
// sent all of it.
func (c *Class[T]) Place(s *Server, at Placement, state T) Actor[T] {
	return c.spawn(s, new(at.onWire()), &state)
}

func (c *Class[T]) spawn(s *Server, at *wire.Placement, state *T) Actor[T] {
	defer s.log.Release(s.log.Hold())
	class := s.classOf(&c.def)
	if class == nil {
		return actorOf[T](s, nil)
	}
	o := store.New(class, state)
	if !s.publisher.spawn(o, at) {
		return actorOf[T](s, nil)
	}
	return actorOf[T](s, o)
}

// Attach adds a subobject to an actor or to another subobject. It travels with
// that actor, and is destroyed with its parent.
func (c *Class[T]) Attach(parent ActorHandle, state T) Actor[T] {
	return c.AttachPlaced(parent, "", state)
}

// AttachPlaced is [Class.Attach] for a subobject of a placed actor that is in
// the level data too. Clients make it with [Class.AttachPlacedReplica], and its
// name, unique within its actor, matches the two.
func (c *Class[T]) AttachPlaced(to ActorHandle, name string, state T) Actor[T] {
	if to == nil || to.object().o == nil {
		return Actor[T]{}
	}
	parent := to.object()
	s := parent.server()
	defer s.log.Release(s.log.Hold())
	if err := parent.check(); err != nil {
		s.Report(err)
		return actorOf[T](s, nil)
	}
	class := s.classOf(&c.def)
	if class == nil {
		return actorOf[T](s, nil)
	}
	o := store.New(class, &state)
	if !s.world.Attach(o, parent.o, name) {
		return actorOf[T](s, nil)
	}
	return actorOf[T](s, o)
}

// Pawn returns the actor that a connection possesses. If it has none of this
// class, or the connection is nil, the actor returned is not alive.
func (c *Class[T]) Pawn(conn *Conn) Actor[T] {
	if conn == nil {
		return Actor[T]{}
	}
	if a, ok := c.Of(conn.Pawn()); ok {
		return a
	}
	return actorOf[T](conn.server, nil)
}

// Of gives an object its type, if it is alive and of this class.
func (c *Class[T]) Of(o AnyActor) (Actor[T], bool) {
	if !o.Alive() || o.o.Class().Def() != &c.def {
		return Actor[T]{}, false
	}
	return Actor[T]{o, layout.As[T](o.o.State())}, true
}

// Find returns the actor that was given a key with [AnyActor.SetKey].
func (c *Class[T]) Find(s *Server, key any) (Actor[T], bool) {
	if class := s.classOf(&c.def); class != nil {
		return c.Of(handleOf(class.Find(key)))
	}
	return Actor[T]{}, false
}

// All yields the class's living objects. The loop may spawn and destroy; it
// does not visit those that it spawns, or ghosts.
func (c *Class[T]) All(s *Server) iter.Seq[Actor[T]] { return c.all(s, false) }

func (c *Class[T]) all(s *Server, withGhosts bool) iter.Seq[Actor[T]] {
	return func(yield func(Actor[T]) bool) {
		class := s.classOf(&c.def)
		if class == nil {
			return
		}
		for _, o := range class.Objects() {
			if !o.IsDying() && (withGhosts || !o.IsGhost()) && !yield(actorOf[T](s, o)) {
				return
			}
		}
	}
}

// BeforeReplicate has hook called for an object once a frame, just before its
// changes are looked for: when it has been edited or, in a [Polled] class,
// whenever it is polled.
func (c *Class[T]) BeforeReplicate(s *Server, hook func(Actor[T])) {
	if class := s.classOf(&c.def); class != nil {
		class.AddHook(func(o *store.Object) { hook(actorOf[T](s, o)) })
	}
}

// classOf returns the server's side of a class, or else reports a fault and returns nil.
func (s *Server) classOf(def *schema.Class) *store.Class {
	number, err := s.catalog.NumberOfClass(def)
	if err != nil {
		s.Report(err)
		return nil
	}
	return s.world.Classes()[number]
}
