package replication

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/repgraph/repgraph/internal/layout"
)

// An ID names one actor or subobject for ever. It fits 53 bits, of which the low
// 10 are [ServerConfig.ServerID]. Zero names nothing. A field of this type is a
// reference to an object of any class.
type ID = layout.ID

// A Ref is a field or an argument that refers to an actor or a subobject whose
// state is a T. It reveals its target's ID and nothing more. The zero Ref
// refers to nothing.
//
// A Ref survives encoding/json and encoding/gob, also as the key of a map. As
// with a [time.Time], give it a field name in a struct that you save: a struct
// that embeds it inherits its way of being saved.
type Ref[T any] struct {
	id ID `layout:"ref"` // the tag makes it travel as a reference
}

// ID returns the target's ID.
func (r Ref[T]) ID() ID { return r.id }

// Actor returns the target on the server, if it is alive.
func (r Ref[T]) Actor(s *Server) (Actor[T], bool) {
	if o := s.world.Find(r.id); o != nil && o.Class().Def().Layout.Type == reflect.TypeFor[T]() {
		return actorOf[T](s, o), true
	}
	return actorOf[T](s, nil), false
}

// Replica returns the target on a client, if it is present there.
func (r Ref[T]) Replica(c *Client) (Replica[T], bool) {
	if target := c.core.Find(r.id); target != nil && target.Class().Def().Layout.Type == reflect.TypeFor[T]() {
		return replicaOf[T](target), true
	}
	return Replica[T]{}, false
}

// MarshalText returns the target's ID in decimal.
func (r Ref[T]) MarshalText() ([]byte, error) { return strconv.AppendUint(nil, uint64(r.id), 10), nil }

// UnmarshalText reads what [Ref.MarshalText] wrote.
func (r *Ref[T]) UnmarshalText(text []byte) error {
	id, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil || layout.ID(id) > layout.MaxID {
		return fmt.Errorf("replication: %.40q is not a Ref, which is a whole number from 0 to %d", text, layout.MaxID)
	}
	r.id = layout.ID(id)
	return nil
}

// GobEncode is [Ref.MarshalText] for encoding/gob. MarshalBinary would serve gob
// too, but would pass for a custom codec in a struct that embeds a Ref.
func (r Ref[T]) GobEncode() ([]byte, error) { return r.MarshalText() }

// GobDecode reads what [Ref.GobEncode] wrote.
func (r *Ref[T]) GobDecode(data []byte) error { return r.UnmarshalText(data) }
