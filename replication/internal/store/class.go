package store

import (
	"math"
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/spatial"
)

// A Class holds one world's objects of one class.
type Class struct {
	table                   *shadow.Table
	positioned, isSubobject bool
	world                   *World

	def       *schema.Class
	number    int
	defaults  shadow.Row
	objects   []*Object
	free      []*Object
	slabs     []slab
	leastFree int // since slabs were last released
	byKey     map[any]*Object
	hooks     []func(*Object)
	// hasSavedKeys says that some key may be a SavedKey.
	hasSavedKeys bool

	places    rowColumn[uint32] // in objects
	teleports rowColumn[uint64] // the frame of the last, for the objects that are flagged
	keys      rowColumn[any]
	returns   rowColumn[uint64] // see Object.ReturnedAt
}

func newClass(w *World, def *schema.Class, number int) *Class {
	l := def.Layout
	c := &Class{
		def: def, number: number, world: w,
		isSubobject: def.Subobject, positioned: l.HasPosition() && !def.Subobject,
	}
	c.table = shadow.NewTable(l, &w.symbols, w.reportBadField)
	if !def.Defaults.Elem().IsZero() {
		c.defaults = c.table.Add()
		c.table.Commit(c.defaults, layout.PtrOf(def.Defaults), 1)
	}
	return c
}

// Def returns the class's declaration, which is nil for that of [World.Nobody].
func (c *Class) Def() *schema.Class { return c.def }

// Number returns the class's number on the wire.
func (c *Class) Number() int { return c.number }

// Objects returns the class's objects, with those that are dying.
func (c *Class) Objects() []*Object { return c.objects }

// HasPosition reports whether the class is of actors that have one.
func (c *Class) HasPosition() bool { return c.positioned }

// liesFlat reports whether the class's positions have two axes, of which the second is not y.
func (c *Class) liesFlat() bool { return c.world.up != spatial.UpZ && c.def.Layout.Dimensions() == 2 }

// AddHook has f called with each marked object before it is committed.
func (c *Class) AddHook(f func(*Object)) {
	c.hooks = append(c.hooks, f)
	c.world.commit.hasHooks = true
}

// New returns an object of a class whose state is a T, with a deep copy of state.
// It is for [World.Spawn] or [World.Attach].
func New[T any](c *Class, state *T) *Object {
	if len(c.free) == 0 {
		refill[T](c)
	}
	return c.take(layout.PtrTo(state))
}

// newUntyped is [New] for a caller that lacks the Go type.
func (c *Class) newUntyped(state layout.Ptr) *Object {
	if len(c.free) == 0 {
		c.refillUntyped()
	}
	return c.take(state)
}

func (c *Class) take(state layout.Ptr) *Object {
	o := c.free[len(c.free)-1]
	c.free = c.free[:len(c.free)-1]
	o.row, o.flags = c.table.Add(), 0
	c.places.set(o.row, uint32(len(c.objects)))
	c.objects = append(c.objects, o)
	o.SetState(state)
	return o
}

// recycle takes back an object that nothing refers to any more.
func (c *Class) recycle(o *Object) {
	last, place := c.objects[len(c.objects)-1], c.places.get(o.row)
	c.objects[place] = last
	c.places.set(last.row, place)
	c.places.set(o.row, 0)
	if o.is(teleported) {
		c.teleports.set(o.row, 0)
	}
	if o.is(returned) {
		c.returns.set(o.row, 0)
	}
	c.objects = c.objects[:len(c.objects)-1]

	c.table.Free(o.row)
	if o.extras != nil && o.extras.placed != nil {
		c.table.Free(o.extras.placed.row)
	}
	if c.def.Layout.HasSymbols() {
		c.world.symbols.churn += wire.SymbolOverhead
	}
	_ = c.def.Layout.Copy(o.State(), layout.PtrOf(c.def.Defaults)) // lets go of what the state pointed to; the copy is never read
	*o = Object{class: c, generation: o.generation + 1, flags: dying}
	if o.generation < math.MaxUint32-2 { // each life takes two
		c.free = append(c.free, o)
	}
}

// Find returns the object that was given a key with [Object.SetKey], or nil.
func (c *Class) Find(key any) *Object {
	if !isValidKey(key) {
		return nil
	}
	if o := c.byKey[key]; o != nil || !c.hasSavedKeys {
		return o
	}
	return c.findBySavedKey(key)
}

// isValidKey reports whether a map can hold a key, and find it again as it cannot a NaN.
func isValidKey(key any) bool {
	v := reflect.ValueOf(key)
	return key != nil && v.Comparable() && v.Equal(v)
}
