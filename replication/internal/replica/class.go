package replica

import (
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// A Class is one client's objects of a class, and the game's callbacks for them.
type Class struct {
	// Wait, if set, is asked whether an actor that has arrived must wait to enter.
	Wait             func(*Object) bool
	OnEnter, OnStale []func(*Object)
	OnChange         []func(r *Object, old layout.Ptr)
	OnLeave          []func(*Object, wire.Reason)

	def      *schema.Class
	client   *Client
	bridge   *mirror.Bridge // if the server's class is not quite this one
	unknown  bool           // only the server has it
	replicas []*Object
	fields   []fieldCallback
	elements []elementCallback
	watched  layout.Mask // the fields of those

	smoothed bool      // its objects have tracks
	departed []*Object // those that have left, and are still drawn

	olds []reflect.Value // spare states, of which the first lent are in use
	lent int
}

type fieldCallback struct {
	fields []int
	always bool // even for a value that the client had predicted
	f      func(r *Object, old layout.Ptr)
}

type elementCallback struct {
	field int
	f     func(*Object, mirror.ElementChange)
}

func newClass(c *Client, def *schema.Class) *Class {
	return &Class{def: def, client: c, smoothed: c.config.InterpolationDelay > 0 && def.Layout != nil && def.Layout.Blends()}
}

func (class *Class) newReplica() *Object {
	value := newState(class.def.Layout)
	return &Object{class: class, value: value, state: layout.PtrOf(value), unknown: class.unknown}
}

// Class returns a client's side of a class. For one that its schema lacks, it
// reports the mistake and returns one that nothing will happen to.
func (c *Client) Class(def *schema.Class) *Class {
	number, err := c.catalog.NumberOfClass(def)
	if err != nil {
		c.log.Report(err)
		return newClass(c, def)
	}
	return c.world.classes[number]
}

// Classes returns them all, by number.
func (c *Client) Classes() []*Class { return c.world.classes }

// Def returns the class's declaration.
func (class *Class) Def() *schema.Class { return class.def }

// Client returns the one that has the class.
func (class *Class) Client() *Client { return class.client }

// Objects returns those that have entered and not left.
func (class *Class) Objects() []*Object { return class.replicas }

// OnFields has f called when any of some fields changes.
func (class *Class) OnFields(fields []int, always bool, f func(r *Object, old layout.Ptr)) {
	class.fields = append(class.fields, fieldCallback{fields, always, f})
}

// OnElement has f called for each element of a collection that changes.
func (class *Class) OnElement(field int, f func(*Object, mirror.ElementChange)) {
	if class.watched == nil {
		class.watched = layout.NewMask(len(class.def.Layout.Fields))
	}
	class.watched.Set(field)
	class.elements = append(class.elements, elementCallback{field, f})
}

// tellFields calls the callbacks of the elements and the fields in a note.
func (class *Class) tellFields(nt note) {
	for _, change := range nt.elements {
		for _, callback := range class.elements {
			if callback.field == change.Field {
				class.client.run(inCallback, func() { callback.f(nt.replica, change) })
			}
		}
	}
	for _, callback := range class.fields {
		if nt.old.IsValid() && slices.ContainsFunc(nt.fields, func(f mirror.FieldChange) bool {
			return (f.Differs || callback.always) && slices.Contains(callback.fields, f.Index)
		}) {
			class.client.run(inCallback, func() { callback.f(nt.replica, layout.PtrOf(nt.old)) })
		}
	}
}

// copyState makes a deep copy. Only a codec can fail in that.
func (class *Class) copyState(dst, src layout.Ptr) {
	class.client.notifier.noteFault(fault.In(class.def.Name, 0, class.def.Layout.Copy(dst, src)))
}
