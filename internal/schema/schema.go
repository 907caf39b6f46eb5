package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
)

// A Schema collects declarations, and their mistakes. It is safe for concurrent use.
type Schema struct {
	Name string

	mu       sync.Mutex
	build    Build
	classes  []*Class
	calls    []*Call
	mistakes []error
	compiled *Catalog
	changes  exact.Changes
}

// A Class is a kind of actor or subobject, without its Go type.
type Class struct {
	Name   string
	Layout *layout.Layout
	// Defaults points to the state that opens are measured from, quantized.
	Defaults reflect.Value

	Subobject, Polled, OpenOnMulticast bool

	schema *Schema
	order  int // of declaration
	// describesDefaults is for a stand-in, whose defaults may be zero where the game's are not.
	describesDefaults bool
}

// Schema returns the one that the class was declared in.
func (c *Class) Schema() *Schema { return c.schema }

// Is reports whether two classes come from one declaration, as those of a [Revision] do.
func (c *Class) Is(o *Class) bool { return c.schema == o.schema && c.order == o.order }

// NewState returns a pointer to a zero state.
func (c *Class) NewState() reflect.Value { return reflect.New(c.Layout.Type) }

// A Call is a call or a command, without its Go types.
type Call struct {
	Name     string
	Layout   *layout.Layout
	Target   *Class // nil if it is on no actor
	Command  bool
	Reliable bool
	Input    bool // it is a command that is made once a frame, and has no number

	// A request is a command with these two. Its Reply is a call that Answers it.
	Reply   *Call
	Timeout time.Duration
	Answers *Call

	schema *Schema
	order  int
}

// AddClass completes and declares a class whose state is a t. Defaults is such a
// state, or the zero Value.
func (s *Schema) AddClass(def *Class, t reflect.Type, defaults reflect.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	def.schema, def.order, s.compiled = s, len(s.classes), nil
	taken := slices.ContainsFunc(s.classes, func(o *Class) bool { return o.Name == def.Name })
	s.classes = append(s.classes, def)
	l, err := compile(def.Name, taken, t, def.Layout)
	if err == nil {
		def.Layout = l
		def.Defaults, err = Quantized(l, defaults)
	}
	if err == nil && def.Subobject && l.HasHandled() {
		err = errors.New("a subobject is never a pawn; move the handled field to its actor's class")
	}
	if err != nil {
		s.mistakes = append(s.mistakes, fmt.Errorf("class %q: %w", def.Name, err))
	}
}

// AddCall completes and declares a call whose arguments are a t. Mistake is one
// that the caller has found in it, or nil.
func (s *Schema) AddCall(def *Call, t reflect.Type, mistake error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	def.schema, def.order, s.compiled = s, len(s.calls), nil
	taken := slices.ContainsFunc(s.calls, func(o *Call) bool { return o.Name == def.Name })
	s.calls = append(s.calls, def)
	l, err := compile(def.Name, taken, t, def.Layout)
	if err == nil {
		def.Layout, err = l, cmp.Or(mistake, checkArguments(l))
	}
	if err != nil {
		s.mistakes = append(s.mistakes, fmt.Errorf("call %q: %w", def.Name, err))
	}
}

// compile returns the layout of t, unless the declaration is a stand-in and has it already.
func compile(name string, taken bool, t reflect.Type, standIn *layout.Layout) (*layout.Layout, error) {
	switch {
	case name == "":
		return nil, errors.New("its name is empty; give it one")
	case taken:
		return nil, errors.New("it is declared twice; give each its own name")
	case standIn != nil:
		return standIn, nil
	}
	return layout.Compile(t)
}

func checkArguments(l *layout.Layout) error {
	for _, f := range l.Fields {
		if f.Condition != (layout.Condition{}) {
			return fmt.Errorf("field %s: an argument goes to whoever gets the call; remove %q", f.Name, f.Condition)
		}
	}
	return nil
}

// Quantized returns a pointer to a copy of a value as it would be after a
// trip over the wire. With no value, it is the zero value, valid or not.
func Quantized(l *layout.Layout, value reflect.Value) (reflect.Value, error) {
	state := reflect.New(l.Type)
	if !value.IsValid() {
		return state, nil
	}
	if value.Type() != l.Type {
		return state, fmt.Errorf("its defaults are a %v; give a %v", value.Type(), l.Type)
	}
	state.Elem().Set(value)
	var w bitio.Writer
	if err := l.Write(&w, layout.PtrOf(state), nil, nil); err != nil {
		return state, err
	}
	return state, l.Read(bitio.NewReader(w.Data()), layout.PtrOf(state), nil)
}
