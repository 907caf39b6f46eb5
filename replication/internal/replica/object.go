package replica

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/wire"
)

// An Object is a client's copy of an actor or a subobject.
type Object struct {
	class  *Class
	id     layout.ID
	value  reflect.Value // points to its state
	state  layout.Ptr
	mirror mirror.Mirror
	phase  phase
	// unknown says that the client's build lacks its class, or that of an object which it
	// is attached to. It is kept up like any other, but stays deferred.
	unknown bool
	place   int // among its class's, while it has entered
	track   *track

	// These are an actor's.
	channel    wire.Channel // zero once the server has closed it
	autonomous bool
	owned      bool
	stale      bool
	stateFrame uint64                // of its last record
	teleported uint64                // that of the last to tell of a jump
	parts      map[layout.ID]*Object // all its subobjects
	course     *course
	calls      []heldCall
	ride       *ride // nil unless it rides

	root, parent *Object // nil for an actor
	placement    *placement
	key          wire.Key // if the server placed it
	refs         []reference

	// Data is the game's own.
	Data any
}

type phase uint8

const (
	absent   phase = iota // it has not entered, or has left
	deferred              // its state is kept up, but the game has not been told
	entered
)

func (r *Object) actor() *Object {
	if r.root != nil {
		return r.root
	}
	return r
}

// Present reports whether the object has entered and not left, or stands as it was
// placed. It is false of nil.
func (r *Object) Present() bool {
	return r != nil && (r.phase == entered || r.phase == absent && r.placement.isStanding())
}

// sortedParts returns an actor's subobjects, each after its parent.
func (r *Object) sortedParts() []*Object {
	if len(r.parts) == 0 {
		return nil
	}
	parts := make([]*Object, 0, len(r.parts))
	for _, id := range slices.Sorted(maps.Keys(r.parts)) {
		parts = append(parts, r.parts[id])
	}
	return parts
}

// ID returns the number that names the object everywhere, or zero if that is not known yet.
func (r *Object) ID() layout.ID { return r.id }

// Class returns the object's class.
func (r *Object) Class() *Class { return r.class }

// State returns the address of the game's struct.
func (r *Object) State() layout.Ptr { return r.state }

// Value returns the same as a pointer of its type.
func (r *Object) Value() any { return r.value.Interface() }

// Stale reports whether the object is not being updated: it is kept, or placed and not entered.
func (r *Object) Stale() bool { return r.actor().stale || r.placement != nil && r.phase == absent }

// Owned reports whether this client owns the object's actor.
func (r *Object) Owned() bool { return r.actor().owned }

// Autonomous reports whether this client plays the object's actor.
func (r *Object) Autonomous() bool { return r.actor().autonomous }

// Parent returns what a subobject is attached to, and nil for an actor.
func (r *Object) Parent() *Object { return r.parent }

// Children returns the subobjects that are attached directly to the object, oldest first.
func (r *Object) Children() []*Object {
	var children []*Object
	for _, part := range r.actor().parts {
		if part.parent == r && !part.unknown {
			children = append(children, part)
		}
	}
	slices.SortFunc(children, func(a, b *Object) int { return cmp.Compare(a.id, b.id) })
	return children
}
