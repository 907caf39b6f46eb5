package replication

import (
	"errors"

	"github.com/repgraph/repgraph/internal/layout"
)

// conditions are one object's departures from the conditions in its tags.
type conditions struct {
	byField []layout.Condition
	off     layout.Mask
	masks   [allTraits]layout.Mask
}

func (o *object) ownConditions() *conditions {
	x, fields := o.more(), o.store.def.layout.Fields
	if x.conditions == nil {
		x.conditions = &conditions{off: layout.NewMask(len(fields))}
		for _, f := range fields {
			x.conditions.byField = append(x.conditions.byField, f.Condition)
		}
		x.conditions.resolve()
	}
	return x.conditions
}

func (c *conditions) resolve() {
	for traits := range c.masks {
		if c.masks[traits] == nil {
			c.masks[traits] = layout.NewMask(len(c.byField))
		}
		mask := c.masks[traits]
		clear(mask)
		for field, condition := range c.byField {
			if condition.Admits(layout.Traits(traits)) && !c.off.Has(field) {
				mask.Set(field)
			}
		}
	}
}

// SetCondition replaces the condition in a field's tag, for this object alone.
// The condition is written as in a tag, such as "to=owner|group", and "" admits
// everyone. The field may be a nested struct or, for a whole subobject, "".
//
// A connection that gains sight of a field gets its present value. On one that
// loses it, the field resets to its zero value.
func (h AnyActor) SetCondition(field, condition string) error {
	if err := h.check(); err != nil {
		return err
	}
	parsed, err := layout.ParseCondition(condition)
	switch {
	case err != nil:
		return h.o.faultOf(field, err)
	case field != "":
		return h.o.editConditions(field, func(c *conditions, i int) bool {
			old := c.byField[i]
			c.byField[i] = parsed
			return old != parsed
		})
	case !h.o.store.def.subobject:
		return h.o.faultOf("", errors.New("a whole actor takes no condition; name a field, or hide the actor in the graph"))
	}
	if p := h.o.extras.part; p.condition != parsed {
		// One that no client has yet seen takes nothing back.
		if p.condition = parsed; p.addedAt != h.server().frame {
			h.o.conditionsChanged()
		}
	}
	return nil
}

// SetReplicated switches a field, or a nested struct, off or on again for this
// object. While it is off, clients hold its zero value.
func (h AnyActor) SetReplicated(field string, on bool) error {
	if err := h.check(); err != nil {
		return err
	}
	return h.o.editConditions(field, func(c *conditions, i int) bool {
		wasOn := !c.off.Has(i)
		if c.off.Clear(i); !on {
			c.off.Set(i)
		}
		return wasOn != on
	})
}

// editConditions applies edit, which reports whether it changed anything, to
// each field that a name stands for.
func (o *object) editConditions(name string, edit func(c *conditions, field int) bool) error {
	fields, err := o.store.def.layout.Lookup(name)
	if err != nil {
		return o.faultOf("", err)
	}
	c, changed := o.ownConditions(), false
	for _, field := range fields {
		changed = edit(c, field) || changed
	}
	if changed {
		c.resolve()
		o.conditionsChanged()
	}
	return nil
}

func (o *object) conditionsChanged() {
	root := o.root()
	root.more().version++
	o.store.world.server.audienceChanged(root)
}
