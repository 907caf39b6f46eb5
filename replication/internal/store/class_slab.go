package store

import (
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/scratch"
)

// A slab is objects that were allocated together, each beside its state.
type slab struct {
	len    int
	object func(i int) *Object
}

// refill adds free objects, each next to its state.
func refill[T any](c *Class) {
	type slot struct {
		Object
		value T //nolint:unused // Object.State finds it
	}
	slots := make([]slot, c.slabLength(reflect.TypeFor[slot]()))
	c.addSlab(slab{len(slots), func(i int) *Object { return &slots[i].Object }})
}

// refillUntyped is refill for a caller that lacks the Go type.
func (c *Class) refillUntyped() {
	slot := reflect.StructOf([]reflect.StructField{
		{Name: "Object", Type: reflect.TypeFor[Object]()},
		{Name: "Value", Type: c.def.Layout.Type},
	})
	length := c.slabLength(slot)
	slots := reflect.MakeSlice(reflect.SliceOf(slot), length, length)
	c.addSlab(slab{length, func(i int) *Object { return slots.Index(i).Field(0).Addr().Interface().(*Object) }})
}

func (c *Class) slabLength(slot reflect.Type) int {
	const slabBytes = 128 << 10
	return min(max(len(c.objects), 4), max(slabBytes/int(slot.Size()), 1))
}

func (c *Class) addSlab(s slab) {
	for i := s.len - 1; i >= 0; i-- {
		o := s.object(i)
		o.class, o.flags = c, dying
		c.free = append(c.free, o)
	}
	c.slabs = append(c.slabs, s)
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
	c.returns.fit()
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
