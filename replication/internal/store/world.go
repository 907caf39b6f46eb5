package store

import (
	"errors"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/spatial"
)

// A Handle is the driver's name for an actor or a connection. The store only
// compares these, and indexes actors by them.
type Handle struct{ Index, Generation uint32 }

// A World is a server's objects.
type World struct {
	frame     uint64 // the one being built
	dirty     []*Object
	snapshots []*Snapshot // that have actors left to take
	byIndex   []*Object   // actors, by their handles
	shared    SharedUpdates
	commit    commitState

	// Host is whatever the world's maker wants to find from an object.
	Host any

	classes    []*Class // by number
	byID       idIndex
	lastID     layout.ID
	up         spatial.Up
	symbols    Symbols
	sites      Sites
	sharedWith map[string]map[*Object]struct{} // actors, by the group that sees their to=group fields
	rides      rides
	audit      audit
	feed       feed
	log        *fault.Reporter

	newborn, dying []*Object // in this frame
	calls          pendingCalls
	nobody         Object
}

// NewWorld returns an empty world, in frame 1. The IDs that it gives end in serverID.
func NewWorld(catalog *schema.Catalog, serverID int, log *fault.Reporter) *World {
	w := &World{
		frame: 1, log: log, lastID: layout.ID(serverID),
		sharedWith: map[string]map[*Object]struct{}{},
	}
	w.symbols.sites = &w.sites
	w.nobody = Object{class: &Class{world: w}, generation: 1}
	for number, def := range catalog.Classes {
		w.classes = append(w.classes, newClass(w, def, number))
		w.commit.hasSubobjects = w.commit.hasSubobjects || def.Subobject
	}
	return w
}

// Frame returns the number of the frame being built.
func (w *World) Frame() uint64 { return w.frame }

// SkipTo passes over frames in which nothing happens.
func (w *World) SkipTo(frame uint64) { w.frame = frame }

// Classes returns the classes, by number.
func (w *World) Classes() []*Class { return w.classes }

// Len returns the number of living actors and subobjects.
func (w *World) Len() int { return w.byID.len }

// Symbols returns the table of the names in use.
func (w *World) Symbols() *Symbols { return &w.symbols }

// Sites returns the names that have been placed.
func (w *World) Sites() *Sites { return &w.sites }

// Nobody returns an object that is never alive, for a failed look-up to point to.
func (w *World) Nobody() *Object { return &w.nobody }

// Find returns the living object with an ID, or nil.
func (w *World) Find(id layout.ID) *Object { return w.byID.get(id) }

// Actor returns the actor with a handle, or nil. One that is destroyed is still
// found until the end of its frame.
func (w *World) Actor(h Handle) *Object {
	if int(h.Index) < len(w.byIndex) {
		if o := w.byIndex[h.Index]; o != nil && o.handle == h {
			return o
		}
	}
	return nil
}

// Actors returns the actors by the index of their handles, with nil in the gaps.
func (w *World) Actors() []*Object { return w.byIndex }

// Up returns the axis of height.
func (w *World) Up() spatial.Up { return w.up }

// SetUp changes the axis of height, and so the position of each actor that has only two coordinates.
func (w *World) SetUp(up spatial.Up) {
	w.up = up
	for _, class := range w.classes {
		class.table.SetHeight(w.Height())
	}
}

// Height returns the axis of height as updates know it.
func (w *World) Height() layout.Height {
	if w.up == spatial.UpY {
		return layout.HeightY
	}
	return layout.HeightZ
}

// Spawn makes an actor of an object from [New], placed if at is not nil. It reports
// a fault and returns false if it cannot. The caller then gets the actor a handle,
// and calls either [World.Bind] or [World.Abandon].
func (w *World) Spawn(o *Object, at *wire.Placement) bool {
	if o.class.def.Subobject {
		return w.Abandon(o, errors.New("it is a subobject; add it to an actor with Attach"))
	}
	w.begin(o)
	if at != nil {
		if err := w.place(o, *at); err != nil {
			return w.Abandon(o, err)
		}
	}
	return true
}

// Bind gives a new actor its handle.
func (w *World) Bind(o *Object, h Handle) {
	for int(h.Index) >= len(w.byIndex) {
		w.byIndex, w.shared.ByIndex = append(w.byIndex, nil), append(w.shared.ByIndex, 0)
	}
	w.byIndex[h.Index] = o
	o.handle = h
	w.leaveOutOfSnapshots(h)
	o.flags |= newborn | published
	w.newborn = append(w.newborn, o)
	w.feed.publish(Created, o)
}

// begin gives a new object its first commit and, unless a feed gave it one, its ID.
func (w *World) begin(o *Object) {
	if o.id == 0 {
		w.lastID += 1 << layout.ServerBits
		o.id = w.lastID
	}
	w.byID.add(o)
	w.commitRow(o)
	if len(o.class.hooks) > 0 {
		o.Mark()
	}
}

// Abandon reports why a new object cannot be, takes it back, and returns false.
func (w *World) Abandon(o *Object, err error) bool {
	w.log.Report(o.Fault("", err))
	o.flags |= removed
	w.condemn(o)
	return false
}

// Destroy ends the life of an object and its subobjects. Their state lasts to the
// end of the frame, as a tear-off or a call may still need it. Its riders get off.
func (w *World) Destroy(o *Object) {
	o.BeforeWrite()
	for _, rider := range o.Riders() {
		rider.SetCarrier(nil)
	}
	w.feed.beforeChange(o)
	if o.is(published) {
		w.feed.publish(Destroyed, o)
	}
	if o.class.def.Subobject && o.extras.part.calledAt != w.frame {
		w.detach(o)
	} else {
		w.condemn(o)
	}
}

func (w *World) condemn(o *Object) {
	if o.is(dying) {
		return // it has lasted for its calls
	}
	if o.class.def.Polled {
		o.Mark() // no poll will see its last writes
	}
	o.generation++
	o.flags |= dying
	w.dying = append(w.dying, o)
	w.byID.remove(o)
	o.dropKey()
	x := o.extras
	if x == nil {
		return
	}
	if o.HoldsSite() {
		w.Vacate(o, 0) // abandoned, so nobody could see it
	}
	for child := x.firstChild; child != nil; child = child.extras.part.nextSibling {
		w.condemn(child)
	}
}

// Dying returns the objects that have been destroyed and not yet freed.
func (w *World) Dying() []*Object { return w.dying }

// NextFrame ends a frame, whose packets have all been sent, and forgets its calls.
func (w *World) NextFrame() {
	w.feed.send(Event{Kind: FrameEnded, Frame: w.frame})
	w.frame++
	w.commit.ended = false
	for _, o := range w.newborn {
		o.flags &^= newborn
	}
	w.calls.reset()
	w.newborn = w.newborn[:0]
	if cap(w.newborn) > 1<<12 {
		w.newborn = nil // as large as a whole level, once
	}
}

// FreeDying takes back the objects that have been destroyed, once the driver knows.
// It returns the sites that went with the levels that were forgotten in this frame.
func (w *World) FreeDying() (forgotten []*Site) {
	w.detachCalled()
	if len(w.dying) > 0 { // one marked since the commit would be listed twice once it is reused
		w.dirty = slices.DeleteFunc(w.dirty, (*Object).IsDying)
	}
	for _, o := range w.dying {
		o.unseat()
	}
	for _, o := range w.dying {
		if w.Actor(o.handle) == o {
			w.byIndex[o.handle.Index] = nil
		}
		w.unshare(o)
		o.class.recycle(o)
	}
	w.dying = scratch.Emptied(w.dying, w.frame)
	if w.frame%scratch.Interval == 0 {
		w.giveMemoryBack()
	}
	w.sites.leaveTombstones()
	return w.sites.forgetLevels()
}
