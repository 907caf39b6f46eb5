package store

import (
	"errors"

	"github.com/repgraph/repgraph/internal/layout"
)

// conditions are one object's departures from the conditions in its tags.
type conditions struct {
	byField []layout.Condition
	off     layout.Mask
	masks   [conditionTraits]layout.Mask
}

func (o *Object) ownConditions() *conditions {
	x, fields := o.more(), o.class.def.Layout.Fields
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

// SetCondition replaces the condition of a field, a nested struct or, with "", a
// whole subobject. It reports whether clients may have to be told.
func (o *Object) SetCondition(field string, condition layout.Condition) (changed bool, err error) {
	if field != "" {
		return o.editConditions(field, func(c *conditions, i int) bool {
			old := c.byField[i]
			c.byField[i] = condition
			return old != condition
		})
	}
	if !o.class.def.Subobject {
		return false, o.Fault("", errors.New("a whole actor takes no condition; name a field, or hide the actor in the graph"))
	}
	p := o.extras.part
	if p.condition == condition {
		return false, nil
	}
	o.BeforeWrite()
	o.World().feed.beforeChange(o)
	p.condition = condition
	o.World().feed.publish(ConditionsChanged, o)
	if p.addedAt == o.World().frame {
		return false, nil // no client has seen it, so there is nothing to take back
	}
	o.Root().more().version++
	return true, nil
}

// SetReplicated switches a field, or a nested struct, off or on again. It reports
// whether that is a change.
func (o *Object) SetReplicated(field string, on bool) (changed bool, err error) {
	return o.editConditions(field, func(c *conditions, i int) bool {
		wasOn := !c.off.Has(i)
		if on {
			c.off.Clear(i)
		} else {
			c.off.Set(i)
		}
		return wasOn != on
	})
}

// editConditions applies edit, which reports whether it changed anything, to
// each field that a name stands for.
func (o *Object) editConditions(name string, edit func(c *conditions, field int) bool) (changed bool, err error) {
	fields, err := o.class.def.Layout.Lookup(name)
	if err != nil {
		return false, o.Fault("", err)
	}
	o.BeforeWrite()
	o.World().feed.beforeChange(o)
	c := o.ownConditions()
	for _, field := range fields {
		changed = edit(c, field) || changed
	}
	if changed {
		c.resolve()
		o.Root().more().version++
		o.World().feed.publish(ConditionsChanged, o)
	}
	return changed, nil
}
