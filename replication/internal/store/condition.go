package store

import (
	"errors"

	"github.com/repgraph/repgraph/internal/layout"
)

// conditions are one object's departures from the conditions in its tags.
type conditions struct {
	byField []layout.Condition
	chosen  []chosenList // by field; nil until one has a list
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
// whole subobject. It ends any [Object.ShowTo], and reports whether clients may have to be told.
func (o *Object) SetCondition(field string, condition layout.Condition) (changed bool, err error) {
	return o.setSight(field, condition, nil)
}

func (o *Object) setSight(field string, condition layout.Condition, chosen chosenList) (changed bool, err error) {
	if field != "" {
		return o.editFields(field, func(i int) bool { return o.setFieldSight(i, condition, chosen) })
	}
	if !o.class.def.Subobject {
		return false, o.Fault("", errors.New("a whole actor takes no condition; name a field, or hide the actor in the graph"))
	}
	changed = o.editConditions(func() bool { return o.setPartSight(condition, chosen) })
	return changed && !o.isUnseenPart(), nil
}

func (o *Object) setFieldSight(field int, condition layout.Condition, chosen chosenList) (changed bool) {
	c := o.ownConditions()
	if c.chosen == nil && len(chosen) > 0 {
		c.chosen = make([]chosenList, len(c.byField))
	}
	changed = c.chosen != nil && o.replaceList(&c.chosen[field], chosen)
	return o.replaceCondition(&c.byField[field], condition) || changed
}

func (o *Object) setPartSight(condition layout.Condition, chosen chosenList) (changed bool) {
	p := o.extras.part
	changed = o.replaceList(&p.chosen, chosen)
	return o.replaceCondition(&p.condition, condition) || changed
}

func (o *Object) replaceCondition(condition *layout.Condition, with layout.Condition) (changed bool) {
	if *condition == with {
		return false
	}
	*condition = with
	o.nextVersion()
	return true
}

// nextVersion has the object's actor opened again for everyone, unless there is nothing to take back.
func (o *Object) nextVersion() {
	if !o.isUnseenPart() {
		o.Root().more().version++
	}
}

// SetReplicated switches a field, or a nested struct, off or on again. It reports
// whether clients may have to be told.
func (o *Object) SetReplicated(field string, on bool) (changed bool, err error) {
	return o.editFields(field, func(i int) bool { return o.switchField(i, on) })
}

func (o *Object) switchField(field int, on bool) (changed bool) {
	off := o.ownConditions().off
	switch {
	case off.Has(field) != on:
		return false
	case on:
		off.Clear(field)
	default:
		off.Set(field)
	}
	o.nextVersion()
	return true
}

// editFields applies edit, which reports whether it changed anything, to
// each field that a name stands for.
func (o *Object) editFields(name string, edit func(field int) bool) (changed bool, err error) {
	fields, err := o.class.def.Layout.Lookup(name)
	if err != nil {
		return false, o.Fault("", err)
	}
	return o.editConditions(func() (changed bool) {
		for _, field := range fields {
			changed = edit(field) || changed
		}
		return changed
	}), nil
}

// editConditions runs edit, and sees to what follows if that reports a change.
func (o *Object) editConditions(edit func() bool) (changed bool) {
	o.BeforeWrite()
	o.World().feed.beforeChange(o)
	if !edit() {
		return false
	}
	if c := o.extras.conditions; c != nil {
		c.resolve()
	}
	o.World().feed.publish(ConditionsChanged, o)
	return true
}

// copyConditions takes those of the same object in another world.
func (o *Object) copyConditions(from *Object) {
	o.editConditions(func() bool {
		for field := 0; from.HasOwnConditions() && field < len(from.extras.conditions.byField); field++ {
			condition, on := from.FieldCondition(field)
			o.setFieldSight(field, condition, from.ChosenForField(field))
			o.switchField(field, on)
		}
		if p := from.extras.part; p != nil {
			o.setPartSight(p.condition, p.chosen)
		}
		return true
	})
	o.Root().Republish()
}
