package replication

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Schema is the classes and calls that a server and its clients agree on. The
// order in which they are declared does not matter. One schema can serve many
// servers and clients, each of which knows what was declared before it was made.
type Schema struct {
	name string

	mu       sync.Mutex
	classes  []*classDef
	calls    []*callDef
	mistakes []error
	compiled *catalog
}

// NewSchema returns an empty schema. A mistake in what is then declared is
// reported by [NewServer] and [NewClient].
func NewSchema(name string) *Schema { return &Schema{name: name} }

// A classDef is a class without its Go type.
type classDef struct {
	schema *Schema
	name   string
	order  int // of declaration
	layout *layout.Layout
	// defaults points to the state that opens are measured from, quantized.
	defaults reflect.Value

	subobject, polled, openOnMulticast bool
}

// A callDef is a call or a command without its Go types.
type callDef struct {
	schema   *Schema
	name     string
	order    int
	layout   *layout.Layout
	target   *classDef // nil if it is on no actor
	command  bool
	reliable bool
}

func (s *Schema) addClass(def *classDef, t reflect.Type, defaults reflect.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	def.schema, def.order, s.compiled = s, len(s.classes), nil
	taken := slices.ContainsFunc(s.classes, func(o *classDef) bool { return o.name == def.name })
	s.classes = append(s.classes, def)
	l, err := compile(def.name, taken, t)
	if err == nil {
		def.layout = l
		def.defaults, err = startingState(l, defaults)
	}
	if err == nil && def.subobject && l.HasHandled() {
		err = errors.New("a subobject is never a pawn; move the handled field to its actor's class")
	}
	if err != nil {
		s.mistakes = append(s.mistakes, fmt.Errorf("class %q: %w", def.name, err))
	}
}

func (s *Schema) addCall(def *callDef, t reflect.Type, delivery Delivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	def.schema, def.order, s.compiled = s, len(s.calls), nil
	taken := slices.ContainsFunc(s.calls, func(o *callDef) bool { return o.name == def.name })
	s.calls = append(s.calls, def)
	l, err := compile(def.name, taken, t)
	if def.reliable = delivery == Reliable; err == nil {
		def.layout, err = l, checkCall(def, l, delivery)
	}
	if err != nil {
		s.mistakes = append(s.mistakes, fmt.Errorf("call %q: %w", def.name, err))
	}
}

func compile(name string, taken bool, t reflect.Type) (*layout.Layout, error) {
	switch {
	case name == "":
		return nil, errors.New("its name is empty; give it one")
	case taken:
		return nil, errors.New("it is declared twice; give each its own name")
	}
	return layout.Compile(t)
}

func checkCall(def *callDef, l *layout.Layout, delivery Delivery) error {
	if delivery > Unreliable {
		return fmt.Errorf("its delivery is %d; use Reliable or Unreliable", delivery)
	}
	if def.target != nil && def.target.subobject {
		return fmt.Errorf("class %q is a subobject; declare the call on its actor's class", def.target.name)
	}
	for _, f := range l.Fields {
		if f.Condition != (layout.Condition{}) {
			return fmt.Errorf("field %s: an argument goes to whoever gets the call; remove %q", f.Name, f.Condition)
		}
	}
	return nil
}

// startingState returns a pointer to a copy of a value as it would be after a
// trip over the wire. With no value, it is the zero value, valid or not.
func startingState(l *layout.Layout, value reflect.Value) (reflect.Value, error) {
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

// A catalog is a schema as it stood when a server or client was made. On the
// wire, classes and calls are numbered in order of name.
type catalog struct {
	schema      *Schema
	classes     []*classDef
	calls       []*callDef
	classNumber []int // by order of declaration
	callNumber  []int
	description schemaDescription
	json        []byte
	hash        [schemaHashSize]byte
}

func (s *Schema) catalog() (*catalog, error) {
	if s == nil {
		return nil, errors.New("replication: the schema is nil; make one with NewSchema")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.mistakes) > 0 {
		return nil, fmt.Errorf("schema %q: %w", s.name, errors.Join(s.mistakes...))
	}
	if s.compiled != nil {
		return s.compiled, nil
	}
	c := &catalog{
		schema:      s,
		classes:     slices.SortedFunc(slices.Values(s.classes), func(a, b *classDef) int { return strings.Compare(a.name, b.name) }),
		calls:       slices.SortedFunc(slices.Values(s.calls), func(a, b *callDef) int { return strings.Compare(a.name, b.name) }),
		classNumber: make([]int, len(s.classes)),
		callNumber:  make([]int, len(s.calls)),
	}
	for number, def := range c.classes {
		c.classNumber[def.order] = number
	}
	for number, def := range c.calls {
		c.callNumber[def.order] = number
	}
	if err := c.describe(); err != nil {
		return nil, fmt.Errorf("schema %q: %w", s.name, err)
	}
	s.compiled = c
	return c, nil
}

func (c *catalog) numberOfClass(def *classDef) (int, error) {
	if def.schema != c.schema || def.order >= len(c.classNumber) {
		return 0, c.foreign("class", def.name)
	}
	return c.classNumber[def.order], nil
}

func (c *catalog) numberOfCall(def *callDef) (int, error) {
	if def.schema != c.schema || def.order >= len(c.callNumber) {
		return 0, c.foreign("call", def.name)
	}
	return c.callNumber[def.order], nil
}

func (c *catalog) foreign(kind, name string) error {
	return fmt.Errorf("%s %q is not in schema %q; declare it there before NewServer and NewClient", kind, name, c.schema.name)
}
