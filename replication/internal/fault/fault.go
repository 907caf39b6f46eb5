// Package fault describes mistakes that have no caller to go to, and makes sure
// that they are seen.
package fault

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
	ID    layout.ID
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

// In returns the fault for an error of an object's value, which may name a field.
// For nil, it returns nil.
func In(class string, id layout.ID, err error) error {
	if err == nil {
		return nil
	}
	f := &Fault{Class: class, ID: id, Err: err}
	if inField, ok := errors.AsType[*layout.FieldError](err); ok {
		f.Field, f.Err = inField.Field, inField.Err
	}
	return f
}

// IsPanic reports whether an error is a panic in the game's code.
func IsPanic(err error) bool {
	_, ok := errors.AsType[*guard.Panic](err)
	return ok
}
