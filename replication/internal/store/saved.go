package store

import (
	"iter"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/spatial"
)

// This file lets a save read, and a restore put back, what the rest of the package keeps to itself.

// LastID returns an ID of this server's that is below all that it will give, and at or above all that it has.
func (w *World) LastID() layout.ID { return w.lastID }

// SkipIDs has the world's later IDs come after one, which may be another server's.
func (w *World) SkipIDs(through layout.ID) {
	const serverMask = 1<<layout.ServerBits - 1
	w.lastID = max(w.lastID, through&^serverMask|w.lastID&serverMask)
}

// Restore is [New] for an object that has had a life before, under an ID that no living one has.
// The object takes over what the state points to.
func (c *Class) Restore(id layout.ID, state layout.Ptr) *Object {
	o := c.newUntyped(layout.PtrOf(c.def.Defaults))
	o.id = id
	o.TakeState(state)
	c.world.SkipIDs(id)
	return o
}

// NoteReturn is for a restored actor whose ID some client may still hold from its life before.
func (o *Object) NoteReturn() {
	w := o.World()
	frame := w.frame
	if w.HasCalls() { // an actor that was destroyed with calls to deliver leaves a frame later
		frame++
	}
	o.flags |= returned
	o.class.returns.set(o.row, frame)
}

// ReturnedAt returns the frame by which an earlier life of such an actor has left the driver,
// and zero for any other actor.
func (o *Object) ReturnedAt() uint64 {
	if !o.is(returned) {
		return 0
	}
	return o.class.returns.get(o.row)
}

// TakeState is [Object.SetState] with no copy of what the state points to, since a copy
// through a type's own codec need not be exact.
func (o *Object) TakeState(state layout.Ptr) {
	o.class.def.Layout.Whole.Assign(o.State().Addr(), state.Addr())
}

// Placement returns where an object was placed, and with what state. That is nil if it was not.
func (o *Object) Placement() (wire.Placement, layout.Ptr) {
	if o.extras == nil || o.extras.placed == nil {
		return wire.Placement{}, layout.Ptr{}
	}
	return o.extras.placed.at, o.extras.placed.state
}

// PlacedNames returns, in order, the keys of the names under which an actor has, or has had, placed subobjects.
func (o *Object) PlacedNames() []wire.Key {
	if o.extras == nil || len(o.extras.names) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(o.extras.names))
}

// RestorePlacedName has an actor count as having had a subobject placed under a name.
func (o *Object) RestorePlacedName(key wire.Key) {
	x := o.more()
	if x.names == nil {
		x.names = map[wire.Key]struct{}{}
	}
	x.names[key] = struct{}{}
}

// OwnCondition returns that of a whole subobject, without its parents'.
func (o *Object) OwnCondition() layout.Condition { return o.extras.part.condition }

// FieldCondition returns the condition that a field has in this object, and whether it is switched on.
func (o *Object) FieldCondition(field int) (condition layout.Condition, on bool) {
	if !o.HasOwnConditions() {
		return o.class.def.Layout.Fields[field].Condition, true
	}
	return o.extras.conditions.byField[field], !o.extras.conditions.off.Has(field)
}

// HasOwnConditions reports whether any field's condition may differ from its tag's.
func (o *Object) HasOwnConditions() bool { return o.extras != nil && o.extras.conditions != nil }

// A Tombstone is all that is left of a placed actor.
type Tombstone struct {
	wire.Placement
	ID    layout.ID
	Class string
	Home  spatial.Vec3
	Reach float64
}

// Tombstone returns what the site is or will be, once its actor has gone.
func (s *Site) Tombstone() Tombstone { return Tombstone{s.Placement, s.id, s.class, s.home, s.reach} }

// Actor returns the one that holds the site, or nil.
func (s *Site) Actor() *Object { return s.actor }

// Vacant yields, in no order, the sites whose actors are gone and will not be forgotten.
// It may yield one twice.
func (ss *Sites) Vacant() iter.Seq[*Site] {
	return func(yield func(*Site) bool) {
		lists := []iter.Seq[*Site]{slices.Values(ss.vacated)}
		for level := range ss.tombstones.levels {
			lists = append(lists, ss.tombstones.in(level))
		}
		for _, list := range lists {
			for site := range list {
				if site.isGone() && site.id > ss.forgetting[site.Level] && !yield(site) {
					return
				}
			}
		}
	}
}

// ExpectPlaced comes before a restore makes any object, for each placed actor that it will. An older
// object is committed before that exists, and its reference must lead to the clients' copies all the same.
func (w *World) ExpectPlaced(id layout.ID, at wire.Placement) {
	w.sites.makeMaps()
	w.sites.living[id] = &Site{Placement: at, key: at.Key(), id: id}
}

// RestoreTombstone leaves one at a name that has no actor. A tombstone that is there already stays.
func (w *World) RestoreTombstone(t Tombstone) {
	ss := &w.sites
	if ss.Find(t.Key()) != nil {
		return
	}
	site := ss.add(t.Placement)
	site.id, site.class, site.home, site.reach = t.ID, t.Class, t.Home, t.Reach
	ss.vacated = append(ss.vacated, site)
	w.SkipIDs(t.ID)
}
