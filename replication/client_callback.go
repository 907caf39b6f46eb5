package replication

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/replica"
)

// OnEnter has f called when a replica of the class enters, with its state set.
// Like every callback, it runs once the whole packet has been applied.
func (c *Class[T]) OnEnter(client *Client, f func(Replica[T])) {
	class := client.core.Class(&c.def)
	class.OnEnter = append(class.OnEnter, func(r *replica.Object) { f(replicaOf[T](r)) })
}

// OnChange has f called when the server changes a replica's state, role or
// owner, when it stops being stale, and when one of its references resolves.
// Old is the state before; only a [List] in it shows the present.
func (c *Class[T]) OnChange(client *Client, f func(r Replica[T], old T)) {
	class := client.core.Class(&c.def)
	class.OnChange = append(class.OnChange, func(r *replica.Object, old layout.Ptr) { f(replicaOf[T](r), *layout.As[T](old)) })
}

// OnStale has f called when an actor goes out of range and the client keeps it.
func (c *Class[T]) OnStale(client *Client, f func(Replica[T])) {
	class := client.core.Class(&c.def)
	class.OnStale = append(class.OnStale, func(r *replica.Object) { f(replicaOf[T](r)) })
}

// OnLeave has f called when a replica leaves. An actor's subobjects leave before it.
func (c *Class[T]) OnLeave(client *Client, f func(r Replica[T], why Reason)) {
	class := client.core.Class(&c.def)
	class.OnLeave = append(class.OnLeave, func(r *replica.Object, why wire.Reason) { f(replicaOf[T](r), Reason(why)) })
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
	client.core.Class(&c.def).OnFields(fields, when == NotifyAlways, func(r *replica.Object, old layout.Ptr) {
		f(replicaOf[T](r), *layout.As[T](old))
	})
	return nil
}

func (c *Class[T]) lookup(client *Client, field string) ([]int, error) {
	if _, err := client.catalog.NumberOfClass(&c.def); err != nil {
		return nil, err
	}
	fields, err := c.def.Layout.Lookup(field)
	if err != nil {
		return nil, &Fault{Class: c.def.Name, Err: err}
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
	l := class.def.Layout
	switch found := l.Fields[fields[0]]; {
	case len(fields) > 1 || found.Key == nil:
		err = errors.New("it is not a slice, a map or a List that is sent by element; use OnField")
	case found.Key != reflect.TypeFor[K]() || found.Elem != reflect.TypeFor[V]():
		err = fmt.Errorf("its elements are an Element[%v, %v]", found.Key, found.Elem)
	}
	if err != nil {
		return &Fault{Class: class.def.Name, Field: field, Err: err}
	}
	client.core.Class(&class.def).OnElement(fields[0], func(r *replica.Object, change mirror.ElementChange) {
		e := Element[K, V]{Key: *layout.As[K](change.Key), Added: change.Old.IsNil(), Removed: change.New.IsNil()}
		if !e.Added {
			e.Old = *layout.As[V](change.Old)
		}
		if !e.Removed {
			e.New = *layout.As[V](change.New)
		}
		f(replicaOf[T](r), e)
	})
	return nil
}

// DeferEnter has wait asked about each actor of the class as it arrives, with
// its state already set. If wait returns true, the actor does not enter until
// [AnyReplica.Resume] is called, as when its assets have loaded. Meanwhile its
// state is kept up and its reliable calls are held, and other actors go on.
// One that leaves first is never seen, unless it has such calls or was torn off.
func (c *Class[T]) DeferEnter(client *Client, wait func(Replica[T]) bool) {
	client.core.Class(&c.def).Wait = func(r *replica.Object) bool { return wait(replicaOf[T](r)) }
}

// Resume lets a deferred actor enter, in the next Receive.
func (r AnyReplica) Resume() {
	if r.r != nil {
		r.r.Resume()
	}
}
