package store

import (
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/scratch"
)

// A slab is objects that were allocated together, each beside its state.
type slab struct {
	len    int
	object func(i int) *Object
}

// refill adds free objects, each next to its state.
func refill[T any](c *Class) {
	const slabBytes = 128 << 10
	type slot struct {
		Object
		value T //nolint:unused // Object.State finds it
	}
	most := max(slabBytes/int(reflect.TypeFor[slot]().Size()), 1)
	slots := make([]slot, min(max(len(c.objects), 4), most))
	for i := len(slots) - 1; i >= 0; i-- {
		slots[i].class, slots[i].flags = c, dying
		c.free = append(c.free, &slots[i].Object)
	}
	c.slabs = append(c.slabs, slab{len(slots), func(i int) *Object { return &slots[i].Object }})
}

// newSlot returns one free object next to its state, for a caller that lacks the Go type.
func (c *Class) newSlot() *Object {
	slot := reflect.StructOf([]reflect.StructField{
		{Name: "Object", Type: reflect.TypeFor[Object]()},
		{Name: "Value", Type: c.def.Layout.Type},
	})
	o := layout.As[Object](layout.PtrOf(reflect.New(slot)))
	o.class = c
	return o
}

// releaseSlabs lets go of the slabs that have no living object, if many objects have
// been freed since it last did. A handle that the game has kept holds on to its slab,
// and goes on finding its object gone.
func (c *Class) releaseSlabs() {
	const many = 1024
	c.leastFree = min(c.leastFree, len(c.free))
	if len(c.free)-c.leastFree < many+len(c.objects)/8 {
		return
	}
	c.slabs = slices.DeleteFunc(c.slabs, slab.release)
	c.free = scratch.Fitted(slices.DeleteFunc(c.free, func(o *Object) bool { return o.is(released) }))
	c.objects, c.leastFree = scratch.Fitted(c.objects), len(c.free)
	c.table.Trim()
	c.places.fit()
	c.teleports.fit()
	c.keys.fit()
}

// release marks a slab's objects as out of use for good, if all are free.
func (s slab) release() (done bool) {
	for i := range s.len {
		if !s.object(i).is(dying) {
			return false
		}
	}
	for i := range s.len {
		s.object(i).flags |= released
	}
	return true
}

// giveMemoryBack lets go of what a peak has left behind. It runs between frames.
func (w *World) giveMemoryBack() {
	for _, c := range w.classes {
		c.releaseSlabs()
	}
	w.shared.withdraw(w.commit.changes) // while it is known which there are
	// The last commit's changes say how much room a frame needs.
	w.commit.changes = scratch.Emptied(w.commit.changes, w.frame)
	if w.commit.changes == nil {
		w.dirty = append([]*Object(nil), w.dirty...)
	}
}
