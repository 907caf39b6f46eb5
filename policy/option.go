package policy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// An Option lets a file name something that is written in Go.
type Option struct{ register func(*registry) error }

// WithNodeType adds a type of node. The node's other keys fill a C, which is a
// struct, and any key that C lacks is an error. A field's key is its name in
// snake case, and a tag can rename it and bound it:
//
//	Height float64 `policy:"floor_height,required,above=0,max=100,unit=m"`
//
// If C has a method Validate() error, it is called when the file is read. The
// build function is called by [Binding.Apply], and not again until the node's
// configuration changes.
func WithNodeType[C any](name string, build func(*graph.Graph, C) (graph.Node, error)) Option {
	return Option{func(r *registry) error {
		if build == nil {
			return fmt.Errorf("node type %q has no build function", name)
		}
		t := leaf(name, "", build)
		t.custom = true
		return r.add(t)
	}}
}

// WithPredicate names a test for filter nodes, such as line of sight. It runs
// on the goroutine that steps the graph, and must not change the graph. A panic
// in it is a fault, and counts as no.
func WithPredicate(name string, allow func(*graph.Graph, graph.Conn, graph.Actor) bool) Option {
	return Option{func(r *registry) error {
		if _, taken := r.predicates[name]; taken || allow == nil {
			return fmt.Errorf("predicate %q must be registered once, with a function", name)
		}
		r.predicates[name] = allow
		return nil
	}}
}

// WithClassPredicate is [WithPredicate] for a test that suits one class alone.
// [Binding.Apply] refuses a policy that sends any other class through its filter.
func WithClassPredicate(name, class string, allow func(*graph.Graph, graph.Conn, graph.Actor) bool) Option {
	return Option{func(r *registry) error {
		r.predicateClasses[name] = class
		return WithPredicate(name, allow).register(r)
	}}
}

// A registry holds the node types and predicates that a file may name.
type registry struct {
	types            []*nodeType
	predicates       map[string]predicate
	predicateClasses map[string]string
	oracle           facts.Oracle // stands for every other predicate, if it is set
}

type predicate = func(*graph.Graph, graph.Conn, graph.Actor) bool

func newRegistry(options []Option) (*registry, error) {
	r := &registry{predicates: map[string]predicate{}, predicateClasses: map[string]string{}}
	r.types = builtinTypes()
	var errs []error
	for _, option := range options {
		if option.register != nil {
			errs = append(errs, option.register(r))
		}
	}
	return r, errors.Join(errs...)
}

func (r *registry) add(t *nodeType) error {
	if document.Fold(t.name) == "" || r.nodeType(t.name) != nil {
		return fmt.Errorf("node type %q: the name is empty or taken; choose another", t.name)
	}
	if err := t.check(); err != nil {
		return fmt.Errorf("node type %q: %w", t.name, err)
	}
	r.types = append(r.types, t)
	return nil
}

func (r *registry) nodeType(name string) *nodeType {
	name = document.Fold(name)
	if i := slices.IndexFunc(r.types, func(t *nodeType) bool { return document.Fold(t.name) == name }); i >= 0 {
		return r.types[i]
	}
	return nil
}

func (r *registry) typeNames() (names []string) {
	for _, t := range r.types {
		names = append(names, t.name)
	}
	return names
}
