package store

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/prefetch"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/spatial"
)

// An Object is an actor or a subobject. Its memory serves one after another, and is
// followed at once by the game's struct.
type Object struct {
	class  *Class
	extras *extras
	handle Handle // zero for a subobject
	id     layout.ID
	// generation changes when it is destroyed, and again when it is freed.
	generation uint32
	row        shadow.Row // in its class's table
	flags      flags
	cost       uint16 // of an update in bytes, as the driver knows it
	enterCost  uint16
	pricedIn   uint8 // the spell in which that was last worked out
}

type flags uint16

const (
	dirty       flags = 1 << iota
	hasNews           // besides its own fields
	resized           // that news may change the size of its updates by much
	dying             // it is destroyed, and goes at the end of the frame
	removed           // the driver has been told so
	newborn           // it was spawned in this frame
	published         // the feed has had its creation
	released          // its class has let go of its memory
	suspect           // an unmarked write to it has been reported
	teleported        // its class has the frame of its last jump
	keyed             // its class has its key
	handedOver        // it is being destroyed here, and lives on with another game server
	ghost             // another game server has it, and this is a copy
	returned          // its class has the frame in which a restore brought it back
	onlyNumbers       // it is dirty, and nothing but its numbers have been written
)

func (o *Object) is(anyOf flags) bool { return o.flags&anyOf != 0 }

// extras holds what most objects do without.
type extras struct {
	audience
	subobjects
	// extendedAt is the last frame with news of its subobjects or its carrier.
	extendedAt uint64

	conditions *conditions
	placed     *placed
	ride       *ride
	part       *part     // if it is a subobject
	callsToAll callChain // in this frame
	called     bool
	possessor  Handle // a connection's, which need not be the owner
}

func (o *Object) more() *extras {
	if o.extras == nil {
		o.extras = new(extras)
	}
	return o.extras
}

// IsBare reports whether the object has never had an owner, a subobject, a call
// or the like. It is one test, for hot loops.
func (o *Object) IsBare() bool { return o.extras == nil }

// World returns the one that holds the object.
func (o *Object) World() *World { return o.class.world }

// Class returns the object's class.
func (o *Object) Class() *Class { return o.class }

// ID returns the number that names the object everywhere.
func (o *Object) ID() layout.ID { return o.id }

// Handle returns the driver's name for an actor.
func (o *Object) Handle() Handle { return o.handle }

// Generation tells apart the lives that the object's memory has served.
func (o *Object) Generation() uint32 { return o.generation }

// State returns the address of the game's struct, which follows the object in its slot.
func (o *Object) State() layout.Ptr { return layout.PtrAfter(o) }

// SetState replaces the state with a deep copy of another. It does not mark the object.
func (o *Object) SetState(state layout.Ptr) { o.copyState(o.State(), state) }

func (o *Object) copyState(dst, src layout.Ptr) {
	def := o.class.def
	o.World().log.Report(fault.In(def.Name, o.id, def.Layout.Copy(dst, src)))
}

// Shadow returns the object's state as last committed.
func (o *Object) Shadow() (*shadow.Table, shadow.Row) { return o.class.table, o.row }

// Prefetch starts loading its shadow.
func (o *Object) Prefetch() {
	o.class.table.Prefetch(o.row)
	if x := o.extras; x != nil {
		prefetch.Before(x, &x.placed)
	}
}

// PrefetchState starts loading the object, and the start of its state.
func (o *Object) PrefetchState() {
	prefetch.Value(o)
	prefetch.Value((*byte)(o.State().Addr()))
}

// IsDying reports whether the object has been destroyed.
func (o *Object) IsDying() bool { return o.is(dying) }

// IsNewborn reports whether an actor was spawned in this frame.
func (o *Object) IsNewborn() bool { return o.is(newborn) }

// IsRemoved reports whether the driver knows that an actor is destroyed.
func (o *Object) IsRemoved() bool { return o.is(removed) }

// NoteRemoved says that the driver knows so.
func (o *Object) NoteRemoved() { o.flags |= removed }

// Mark has the object compared with its last commit at the end of the frame.
func (o *Object) Mark() {
	if !o.is(dirty) {
		o.flags |= dirty
		w := o.class.world
		w.dirty = append(w.dirty, o)
	}
}

// MarkNumbers is Mark for a writer that has changed nothing else, and that calls [Object.MarkAll] when it has.
// Its commit then need not look at the other fields.
func (o *Object) MarkNumbers() {
	if !o.is(dirty) {
		o.Mark()
		o.flags |= onlyNumbers
	}
}

// MarkAll is Mark for such a writer.
func (o *Object) MarkAll() {
	o.Mark()
	o.flags &^= onlyNumbers
}

// markNews has an actor count as changed in this frame even if no field of its own is.
func (o *Object) markNews() {
	o.flags |= hasNews | resized
	o.Mark()
}

// Position returns where an actor is, as its clients will see it.
func (o *Object) Position() spatial.Vec3 {
	if !o.class.positioned {
		return spatial.Vec3{}
	}
	x, y, z := o.class.table.Position(o.row)
	if o.class.liesFlat() {
		return o.class.world.up.Vec(x, y, 0)
	}
	return spatial.Vec3{X: x, Y: y, Z: z}
}

// Teleport says that an actor's move in this frame is a jump.
func (o *Object) Teleport() {
	w := o.World()
	o.class.teleports.set(o.row, w.newsFrame())
	o.flags |= teleported
	o.markNews()
	w.feed.publish(Teleported, o)
}

// TeleportedAfter reports whether an actor has jumped since a frame.
func (o *Object) TeleportedAfter(frame uint64) bool {
	return o.is(teleported) && o.class.teleports.get(o.row) > frame
}

// Possessor returns the connection whose pawn an actor is. It may have gone.
func (o *Object) Possessor() Handle {
	if o.extras == nil {
		return Handle{}
	}
	return o.extras.possessor
}

// SetPossessor notes whose pawn an actor is or, with the zero Handle, that it is nobody's.
func (o *Object) SetPossessor(conn Handle) { o.more().possessor = conn }

// Fault returns an error that names the object, and a field if one is given.
func (o *Object) Fault(field string, err error) error {
	return &fault.Fault{Class: o.class.def.Name, Field: field, ID: o.id, Err: err}
}

// SetKey lets [Class.Find] find the object by a key. A nil key removes it.
func (o *Object) SetKey(key any) error {
	c := o.class
	switch {
	case key == nil:
	case !isValidKey(key):
		return o.Fault("", fmt.Errorf("a key of type %T cannot be compared; use a number, a string or a plain struct", key))
	case c.Find(key) != nil && c.Find(key) != o:
		return o.Fault("", fmt.Errorf("key %v already finds actor %d", key, c.Find(key).id))
	}
	o.BeforeWrite()
	o.dropKey()
	if key != nil {
		if c.byKey == nil {
			c.byKey = map[any]*Object{}
		}
		c.byKey[key] = o
		c.keys.set(o.row, key)
		o.flags |= keyed
	}
	return nil
}

// Key returns what [Object.SetKey] was given, or nil.
func (o *Object) Key() any {
	if !o.is(keyed) {
		return nil
	}
	return o.class.keys.get(o.row)
}

func (o *Object) dropKey() {
	if o.is(keyed) {
		delete(o.class.byKey, o.Key())
		o.class.keys.set(o.row, nil)
		o.flags &^= keyed
	}
}
