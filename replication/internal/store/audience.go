package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
)

// conditionTraits is the number of combinations of the traits that a condition can test.
const conditionTraits = int(layout.Group) << 1

// These go with a connection's traits, since an open depends on them, but no
// condition can test them.
const (
	Possessing   = layout.Group << 1 // the actor is its pawn
	HasLevelData = layout.Group << 2 // it has placed the actor as the server did
)

// An Audience is what decides which of an actor's fields a connection sees. When
// that changes for a connection, its channel opens again.
type Audience struct {
	Owner      Handle // a connection's
	Group      string // that sees its to=group fields
	Autonomous bool
}

type audience struct {
	Audience
	choices
	version   uint32 // counts changes of conditions, its subobjects' included
	changedAt uint64 // the frame by which the last change to any of these is in force
}

// Audience returns an actor's.
func (o *Object) Audience() Audience {
	if o.extras == nil {
		return Audience{}
	}
	return o.extras.Audience
}

// SetAudience changes an actor's. Call [Object.Republish] if clients may have it.
func (o *Object) SetAudience(to Audience) {
	o.BeforeWrite()
	w := o.World()
	if to.Group != o.Audience().Group {
		w.unshare(o)
		w.share(o, to.Group)
	}
	o.more().Audience = to
	w.feed.publish(AudienceChanged, o)
}

// A Version changes with what decides, besides its traits, how much of an actor one connection
// sees: the conditions of the actor and of its subobjects, and the lists that have the connection.
type Version struct{ conditions, choice uint32 }

// IsChosen reports whether any list has the connection. If none has, it sees what all with its traits do.
func (v Version) IsChosen() bool { return v.choice != 0 }

// VersionFor returns an actor's for a connection.
func (o *Object) VersionFor(conn Handle) Version {
	if o.extras == nil {
		return Version{}
	}
	return Version{o.extras.version, o.extras.chosen[conn].version}
}

// Republish is for an actor whose audience or conditions have changed, so that each of its
// channels must be looked at. It marks the actor, and reports whether any client can have it yet.
func (o *Object) Republish() (isOut bool) {
	// A change can come after the frame's packets, as when a torn-off owner goes.
	o.more().changedAt = o.World().frame + 1
	if o.is(removed) {
		return false
	}
	o.markNews()
	return !o.is(newborn)
}

// Visible returns the fields that a connection with those traits sees.
func (o *Object) Visible(traits layout.Traits) layout.Mask {
	if o.extras != nil && o.extras.conditions != nil {
		return o.extras.conditions.masks[int(traits)%conditionTraits]
	}
	return o.class.def.Layout.Visible(traits)
}

// SharedWith returns the actors whose to=group fields a group sees, oldest first.
func (w *World) SharedWith(group string) []*Object {
	return slices.SortedFunc(maps.Keys(w.sharedWith[group]), func(a, b *Object) int { return cmp.Compare(a.id, b.id) })
}

func (w *World) share(o *Object, group string) {
	if group == "" {
		return
	}
	if w.sharedWith[group] == nil {
		w.sharedWith[group] = map[*Object]struct{}{}
	}
	w.sharedWith[group][o] = struct{}{}
}

func (w *World) unshare(o *Object) {
	group := o.Audience().Group
	if group == "" {
		return
	}
	delete(w.sharedWith[group], o)
	if len(w.sharedWith[group]) == 0 {
		delete(w.sharedWith, group)
	}
}
