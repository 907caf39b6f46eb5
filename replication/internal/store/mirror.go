package store

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
)

// This file lets a world hold some of the actors of one in another process.

// NewBlank is [New] for an object with a zero state, under an ID that no living one has.
func (c *Class) NewBlank(id layout.ID) *Object {
	o := c.newUntyped(layout.PtrAt(c.def.Layout.Zero))
	o.id = id
	c.world.SkipIDs(id)
	return o
}

// MakeGhost is for a new object that is a copy of a neighbouring game server's.
func (o *Object) MakeGhost() { o.flags |= ghost }

// IsGhost reports whether it is such a copy. The game may only read it, and no save or feed has it.
func (o *Object) IsGhost() bool { return o.is(ghost) }

// HandOver is for an actor that is about to be destroyed here, and lives on with another game server.
func (o *Object) HandOver() {
	o.BeforeWrite()
	o.LeaveSite()
	o.flags |= handedOver
}

// IsHandedOver reports whether that is why it is destroyed, or it is a ghost. Its ID may soon be another object's here.
func (o *Object) IsHandedOver() bool { return o.is(handedOver | ghost) }

// SetServer has the world's later IDs end in a number, and come after one.
func (w *World) SetServer(number int, after layout.ID) {
	w.lastID = layout.ID(number)
	w.SkipIDs(after)
}

// Discard takes back an object that was never given to [World.Spawn] or [World.Attach].
func (o *Object) Discard() { o.class.recycle(o) }

// PlacedRow returns the row of the state that an object was placed with, if it was.
func (o *Object) PlacedRow() (row shadow.Row, ok bool) {
	if o.extras == nil || o.extras.placed == nil {
		return 0, false
	}
	return o.extras.placed.row, true
}

// A Sight says who sees a field or a subobject.
type Sight struct {
	Condition layout.Condition
	Chosen    []Handle
	Off       bool // only a field can be
}

// SetSights replaces those of a whole subobject and of the object's fields. A field that is
// not among them is as its tag says. It reports whether clients may have to be told.
func (o *Object) SetSights(whole Sight, fields map[int]Sight) (changed bool) {
	return o.editConditions(func() (changed bool) {
		for i, f := range o.class.def.Layout.Fields {
			sight, differs := fields[i]
			if !differs && !o.HasOwnConditions() {
				continue
			} else if !differs {
				sight.Condition = f.Condition
			}
			changed = o.setFieldSight(i, sight.Condition, newChosenList(sight.Chosen)) || changed
			changed = o.switchField(i, !sight.Off) || changed
		}
		if o.class.isSubobject {
			changed = o.setPartSight(whole.Condition, newChosenList(whole.Chosen)) || changed
		}
		return changed
	}) && !o.isUnseenPart()
}

// RecodeCall returns a call whose arguments were encoded with another world's symbols.
func (w *World) RecodeCall(def *schema.Call, number int, encoded []byte, names layout.Names) (*Call, error) {
	r, args := bitio.NewReader(encoded), layout.PtrOf(reflect.New(def.Layout.Type))
	var out bitio.Writer
	if def.Answers != nil {
		wire.ReadOutcome(r).Write(&out)
	}
	if err := def.Layout.Read(r, args, names); err != nil {
		return nil, err
	}
	return w.encodeCall(&out, def, number, args)
}

// Living returns the site of the placed actor with an ID, or nil.
func (ss *Sites) Living(id layout.ID) *Site { return ss.living[id] }

// MeetSite notes a name whose actor lives elsewhere, unless more is known of it.
func (w *World) MeetSite(t Tombstone) {
	if w.sites.Find(t.Key()) == nil {
		w.MirrorSite(t, false)
	}
}

// LeaveSite is for a placed actor that this world is to let go of, and that lives on elsewhere.
func (o *Object) LeaveSite() {
	if o.HoldsSite() {
		site := o.Site()
		site.actor, site.elsewhere = nil, true
	}
}

// MirrorSite brings a name to what has become of it in the world that has its actor.
func (w *World) MirrorSite(t Tombstone, gone bool) {
	ss := &w.sites
	site := ss.Find(t.Key())
	switch {
	case site == nil:
		site = ss.add(t.Placement)
	case site.id == t.ID && site.isGone() == gone:
		return
	case !site.isGone():
		w.vacate(site, t.Reach)
	}
	ss.tombstones.remove(site)
	isNews := site.id != 0 || gone
	site.id, site.class, site.home, site.reach, site.elsewhere = t.ID, t.Class, t.Home, t.Reach, !gone
	if gone {
		ss.tombstones.add(site)
	} else {
		ss.living[t.ID] = site
	}
	if isNews {
		ss.noteChange(site)
	}
}

// ForgetSite drops a tombstone as the frame ends, unless its name has had another actor.
func (w *World) ForgetSite(t Tombstone) {
	if site := w.sites.Find(t.Key()); site != nil && site.id == t.ID {
		w.sites.unwanted = append(w.sites.unwanted, site)
	}
}
