package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxInputs is how many inputs a schema can have. One of each fits in half a packet.
const MaxInputs = 4

// A Catalog is a schema as it stood when a server or client was made. On the
// wire, classes and calls are numbered in order of name.
type Catalog struct {
	Classes []*Class
	Calls   []*Call
	Inputs  []int  // the numbers of the calls that are inputs
	JSON    []byte // the description
	Hash    [HashSize]byte

	schema      *Schema
	classNumber []int // by order of declaration
	callNumber  []int
	description description
}

// Catalog returns what has been declared so far, or else every mistake in it.
func (s *Schema) Catalog() (*Catalog, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.mistakes) > 0 {
		return nil, fmt.Errorf("schema %q: %w", s.Name, errors.Join(s.mistakes...))
	}
	if s.compiled != nil {
		return s.compiled, nil
	}
	c := &Catalog{
		schema:      s,
		Classes:     slices.SortedFunc(slices.Values(s.classes), func(a, b *Class) int { return strings.Compare(a.Name, b.Name) }),
		Calls:       slices.SortedFunc(slices.Values(s.calls), func(a, b *Call) int { return strings.Compare(a.Name, b.Name) }),
		classNumber: make([]int, len(s.classes)),
		callNumber:  make([]int, len(s.calls)),
	}
	for number, def := range c.Classes {
		c.classNumber[def.order] = number
	}
	for number, def := range c.Calls {
		c.callNumber[def.order] = number
		if def.Input {
			c.Inputs = append(c.Inputs, number)
		}
	}
	if len(c.Inputs) > MaxInputs {
		return nil, fmt.Errorf("schema %q has %d inputs, and the most is %d; join some in one struct", s.Name, len(c.Inputs), MaxInputs)
	}
	if err := c.describe(); err != nil {
		return nil, fmt.Errorf("schema %q: %w", s.Name, err)
	}
	s.compiled = c
	return c, nil
}

// Name returns the schema's.
func (c *Catalog) Name() string { return c.schema.Name }

// NumberOfClass returns a class's number on the wire, or an error if it is not in the catalog.
func (c *Catalog) NumberOfClass(def *Class) (int, error) {
	if def.schema != c.schema || def.order >= len(c.classNumber) {
		return 0, c.foreign("class", def.Name)
	}
	return c.classNumber[def.order], nil
}

// NumberOfCall is [Catalog.NumberOfClass] for a call.
func (c *Catalog) NumberOfCall(def *Call) (int, error) {
	if def.schema != c.schema || def.order >= len(c.callNumber) {
		return 0, c.foreign("call", def.Name)
	}
	return c.callNumber[def.order], nil
}

func (c *Catalog) foreign(kind, name string) error {
	return fmt.Errorf("%s %q is not in schema %q; declare it there before NewServer and NewClient", kind, name, c.schema.Name)
}
