package replication

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// A replicaClass is one client's replicas of a class, and its callbacks for them.
type replicaClass struct {
	def      *classDef
	client   *Client
	replicas []*replica

	wait         func(*replica) bool
	enter, stale []func(*replica)
	change       []func(r *replica, old layout.Ptr)
	leave        []func(*replica, Reason)
	fields       []fieldCallback
	elements     []elementCallback
	watched      layout.Mask // the fields of those

	olds []reflect.Value // spare states, of which the first lent are in use
	lent int
}

type fieldCallback struct {
	fields []int
	when   Notify
	f      func(r *replica, old layout.Ptr)
}

type elementCallback struct {
	field int
	f     func(*replica, mirror.ElementChange)
}

type callHandler func(target *replica, args reflect.Value)

func newReplicaClass(c *Client, def *classDef) *replicaClass {
	return &replicaClass{def: def, client: c}
}

func (class *replicaClass) newReplica() *replica {
	value := newState(class.def.layout)
	return &replica{class: class, value: value, state: layout.PtrOf(value)}
}

// classOf returns a client's side of a class. For one that its schema lacks, it
// reports the mistake and returns one that nothing will happen to.
func (c *Client) classOf(def *classDef) *replicaClass {
	number, err := c.catalog.numberOfClass(def)
	if err != nil {
		c.log.fault(err)
		return newReplicaClass(c, def)
	}
	return c.world.classes[number]
}

func (c *Client) handleCall(def *callDef, f callHandler) {
	number, err := c.catalog.numberOfCall(def)
	if err != nil {
		c.log.fault(err)
		return
	}
	c.notifier.calls[number] = append(c.notifier.calls[number], f)
}

// OnEnter has f called when a replica of the class enters, with its state set.
// Like every callback, it runs once the whole packet has been applied.
func (c *Class[T]) OnEnter(client *Client, f func(Replica[T])) {
	class := client.classOf(&c.def)
	class.enter = append(class.enter, func(r *replica) { f(replicaOf[T](r)) })
}

// OnChange has f called when the server changes a replica's state, role or
// owner, when it stops being stale, and when one of its references resolves.
// Old is the state before; only a [List] in it shows the present.
func (c *Class[T]) OnChange(client *Client, f func(r Replica[T], old T)) {
	class := client.classOf(&c.def)
	class.change = append(class.change, func(r *replica, old layout.Ptr) { f(replicaOf[T](r), *layout.As[T](old)) })
}

// OnStale has f called when an actor goes out of range and the client keeps it.
func (c *Class[T]) OnStale(client *Client, f func(Replica[T])) {
	class := client.classOf(&c.def)
	class.stale = append(class.stale, func(r *replica) { f(replicaOf[T](r)) })
}

// OnLeave has f called when a replica leaves. An actor's subobjects leave before it.
func (c *Class[T]) OnLeave(client *Client, f func(r Replica[T], why Reason)) {
	class := client.classOf(&c.def)
	class.leave = append(class.leave, func(r *replica, why Reason) { f(replicaOf[T](r), why) })
}

// Notify says when a field's callback is called.
type Notify uint8

const (
	// NotifyOnChange is when the server's new value differs from the client's own.
	NotifyOnChange Notify = iota
	// NotifyAlways is for every new value from the server, even one that the client
	// had predicted.
	NotifyAlways
)

// OnField has f called when the server changes a field, or any field of a nested
// struct; and after an enter, if it differs from the class's default or, in a
// placed replica, from what that held. For a reference, the call waits until it
// resolves.
func (c *Class[T]) OnField(client *Client, field string, when Notify, f func(r Replica[T], old T)) error {
	fields, err := c.lookup(client, field)
	if err != nil {
		return err
	}
	class := client.classOf(&c.def)
	class.fields = append(class.fields, fieldCallback{fields, when, func(r *replica, old layout.Ptr) {
		f(replicaOf[T](r), *layout.As[T](old))
	}})
	return nil
}

func (c *Class[T]) lookup(client *Client, field string) ([]int, error) {
	if _, err := client.catalog.numberOfClass(&c.def); err != nil {
		return nil, err
	}
	fields, err := c.def.layout.Lookup(field)
	if err != nil {
		return nil, &Fault{Class: c.def.name, Err: err}
	}
	return fields, nil
}

// An Element is a change to one element of a slice, a map or a [List].
type Element[K, V any] struct {
	_ struct{}

	// Key is the element's key, or its index in a slice.
	Key K
	// Old is the zero V if it was Added, and New if it was Removed.
	Old, New       V
	Added, Removed bool
}

// OnElement has f called for each element of a collection that is added,
// changed or removed. Those that a replica enters with are added.
func OnElement[K, V, T any](class *Class[T], client *Client, field string, f func(Replica[T], Element[K, V])) error {
	fields, err := class.lookup(client, field)
	if err != nil {
		return err
	}
	l := class.def.layout
	switch found := l.Fields[fields[0]]; {
	case len(fields) > 1 || found.Key == nil:
		err = errors.New("it is not a slice, a map or a List that is sent by element; use OnField")
	case found.Key != reflect.TypeFor[K]() || found.Elem != reflect.TypeFor[V]():
		err = fmt.Errorf("its elements are an Element[%v, %v]", found.Key, found.Elem)
	}
	if err != nil {
		return &Fault{Class: class.def.name, Field: field, Err: err}
	}
	rc := client.classOf(&class.def)
	if rc.watched == nil {
		rc.watched = layout.NewMask(len(l.Fields))
	}
	rc.watched.Set(fields[0])
	rc.elements = append(rc.elements, elementCallback{fields[0], func(r *replica, change mirror.ElementChange) {
		e := Element[K, V]{Key: *layout.As[K](change.Key), Added: change.Old.IsNil(), Removed: change.New.IsNil()}
		if !e.Added {
			e.Old = *layout.As[V](change.Old)
		}
		if !e.Removed {
			e.New = *layout.As[V](change.New)
		}
		f(replicaOf[T](r), e)
	}})
	return nil
}

// tellFields calls the callbacks of the elements and the fields in a note.
func (class *replicaClass) tellFields(nt note) {
	for _, change := range nt.elements {
		for _, callback := range class.elements {
			if callback.field == change.Field {
				class.client.run(inCallback, func() { callback.f(nt.replica, change) })
			}
		}
	}
	for _, callback := range class.fields {
		if nt.old.IsValid() && slices.ContainsFunc(nt.fields, func(f mirror.FieldChange) bool {
			return (f.Differs || callback.when == NotifyAlways) && slices.Contains(callback.fields, f.Index)
		}) {
			class.client.run(inCallback, func() { callback.f(nt.replica, layout.PtrOf(nt.old)) })
		}
	}
}
