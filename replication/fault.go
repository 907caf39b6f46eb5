package replication

import (
	"errors"
	"fmt"
	"strings"

	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Fault is something wrong with one object or field, such as a value past its
// limit. The field keeps its last good value, and nothing else is affected.
type Fault struct {
	_ struct{}

	// Class is the class's name, or the call's.
	Class string
	// Field and ID are set where they apply.
	Field string
	ID    ID
	Err   error
}

func (f *Fault) Error() string {
	var b strings.Builder
	b.WriteString(f.Class)
	if f.ID != 0 {
		fmt.Fprintf(&b, " %d", f.ID)
	}
	if f.Field != "" {
		b.WriteString(": field " + f.Field)
	}
	return b.String() + ": " + f.Err.Error()
}

// Unwrap returns the cause.
func (f *Fault) Unwrap() error { return f.Err }

func (o *object) faultOf(field string, err error) error {
	return &Fault{Class: o.store.def.name, Field: field, ID: ID(o.id), Err: err}
}

// OnFault has f called with each error that no caller can be told of: a
// [*Fault], the use of a stale handle, a full reliable queue, or a panic in a
// handler, with its stack. They are also counted, and go to the Logger. With
// neither a Logger nor an OnFault, they go to standard error.
func (s *Server) OnFault(f func(error)) { s.log.hooks = append(s.log.hooks, f) }

// OnFault has f called with each error that no caller can be told of, such as a
// callback for a class of another schema. They also go to the Logger. With
// neither a Logger nor an OnFault, they go to standard error.
func (c *Client) OnFault(f func(error)) { c.log.hooks = append(c.log.hooks, f) }

// Report treats an error as a fault, and does nothing with nil. It is for hooks
// and handlers, which have no caller to return an error to.
func (s *Server) Report(err error) { s.log.fault(err) }

// report is Report for a caller that goes on to test the error.
func (s *Server) report(err error) error {
	s.log.fault(err)
	return err
}

func (s *Server) fault(o *object, field string, err error) {
	if o != nil {
		err = o.faultOf(field, err)
	}
	s.log.fault(err)
}

// faultIn returns the fault for an error of an object's value, which may name a field.
func faultIn(def *classDef, id layout.ID, err error) error {
	if err == nil {
		return nil
	}
	fault := &Fault{Class: def.name, ID: ID(id), Err: err}
	if inField, ok := errors.AsType[*layout.FieldError](err); ok {
		fault.Field, fault.Err = inField.Field, inField.Err
	}
	return fault
}

// isPanic reports whether an error is a panic in the game's code.
func isPanic(err error) bool {
	_, ok := errors.AsType[*guard.Panic](err)
	return ok
}

// copyState makes a deep copy of an object's state. Only a codec can fail in that.
func (s *Server) copyState(o *object, dst, src layout.Ptr) {
	s.Report(faultIn(o.store.def, o.id, o.store.def.layout.Copy(dst, src)))
}

// copyState is the same for a client.
func (class *replicaClass) copyState(dst, src layout.Ptr) {
	class.client.notifier.noteFault(faultIn(class.def, 0, class.def.layout.Copy(dst, src)))
}
