package replication

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
)

// An ID names one actor or subobject for ever. It fits 53 bits, of which the low
// 10 are [ServerConfig.ServerID]. Zero names nothing. A field of this type is a
// reference to an object of any class.
type ID uint64

// A Ref is a field or an argument that refers to an actor or a subobject whose
// state is a T. It reveals its target's ID and nothing more. The zero Ref
// refers to nothing.
type Ref[T any] struct{ id layout.ID }

// ID returns the target's ID.
func (r Ref[T]) ID() ID { return ID(r.id) }

// Actor returns the target on the server, if it is alive.
func (r Ref[T]) Actor(s *Server) (Actor[T], bool) {
	if o := s.world.byID[r.id]; o != nil && o.store.def.layout.Type == reflect.TypeFor[T]() {
		return actorOf[T](s, o), true
	}
	return actorOf[T](s, nil), false
}

// Replica returns the target on a client, if it is present there.
func (r Ref[T]) Replica(c *Client) (Replica[T], bool) {
	if target := c.world.present(r.id); target != nil && target.class.def.layout.Type == reflect.TypeFor[T]() {
		return replicaOf[T](target), true
	}
	return Replica[T]{}, false
}
