package mirror

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// Changes collects what [Mirror.Apply] did. Apply appends to it, so one Changes
// can serve a whole packet. Its zero value is ready to use.
type Changes struct {
	// Watch holds the collections whose element events are wanted.
	Watch layout.Mask
	// KeepOld makes Apply replace a slice or a map, not edit it in place, so that
	// a shallow copy of the struct taken before stays a true old value. Only
	// keyed lists are then edited in place.
	KeepOld bool

	// Fields lists, in order, the fields whose received value changed.
	Fields []FieldChange
	// Elements lists the events of the watched collections, field by field.
	Elements []ElementChange
}

// A FieldChange is a field that was received with a new value.
type FieldChange struct {
	Index int
	// Differs is false if the struct already held that value, as after a right
	// prediction. For a first open, the struct is taken to hold the baseline.
	Differs bool
}

// An ElementEvent is what happened to an element.
type ElementEvent uint8

// The element events.
const (
	ElementAdded ElementEvent = iota + 1
	ElementChanged
	ElementRemoved
)

// An ElementChange is an event in a collection. Its values have the types Key
// and Elem of its [Field]; reach them with [layout.As]. They must not be changed, and
// last until the patch's [Patches] is reset.
type ElementChange struct {
	Field int
	Event ElementEvent
	// Old is the value last received, and is nil for an added element. New is
	// nil for a removed one.
	Key, Old, New layout.Ptr
}

// Reset empties the lists, and keeps their memory and the settings.
func (c *Changes) Reset() { c.Fields, c.Elements = c.Fields[:0], c.Elements[:0] }

func (c *Changes) addField(index int, differs bool) {
	if c != nil {
		c.Fields = append(c.Fields, FieldChange{index, differs})
	}
}

func (c *Changes) addElement(field int, key, old, next unsafe.Pointer) {
	event := ElementChanged
	if old == nil {
		event = ElementAdded
	} else if next == nil {
		event = ElementRemoved
	}
	c.Elements = append(c.Elements, ElementChange{field, event, layout.PtrAt(key), layout.PtrAt(old), layout.PtrAt(next)})
}
