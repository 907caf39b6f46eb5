package policy

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// A nodeType is what "type" names in a file.
type nodeType struct {
	name, doc string
	config    reflect.Type
	custom    bool
	// inners is how many nodes it builds from the one under its key "inner".
	inners int
	build  func(b *Binding, config any, inner []graph.Node) (graph.Node, error)
}

func wrapper[C any](name, doc string, inners int, build func(*Binding, C, []graph.Node) (graph.Node, error)) *nodeType {
	return &nodeType{
		name: name, doc: doc, config: reflect.TypeFor[C](), inners: inners,
		build: func(b *Binding, config any, inner []graph.Node) (built graph.Node, err error) {
			if panicked := guard.Call("its build function", func() { built, err = build(b, *config.(*C), inner) }); panicked != nil {
				return nil, panicked
			}
			if err == nil && built == nil {
				err = errors.New("its build function returned no node")
			}
			return built, err
		},
	}
}

func leaf[C any](name, doc string, build func(*graph.Graph, C) (graph.Node, error)) *nodeType {
	return wrapper(name, doc, 0, func(b *Binding, config C, _ []graph.Node) (graph.Node, error) { return build(b.graph, config) })
}

// unconfigured is a leaf with no configuration.
func unconfigured[N graph.Node](name, doc string, build func(*graph.Graph) N) *nodeType {
	return leaf(name, doc, func(g *graph.Graph, _ struct{}) (graph.Node, error) { return build(g), nil })
}

// ownKeys returns the keys of a node that are not its configuration.
func (t *nodeType) ownKeys() []string {
	if t.inners > 0 {
		return []string{"type", "inner"}
	}
	return []string{"type"}
}

// check says why no file could configure the type, if none could.
func (t *nodeType) check() error {
	if err := document.Check(t.config); err != nil || t.config == reflect.TypeFor[map[string]any]() {
		return err
	}
	if t.config.Kind() != reflect.Struct {
		return fmt.Errorf("its configuration is a %v; use a struct, or map[string]any", t.config)
	}
	if slices.Contains(document.Keys(t.config), "type") {
		return errors.New(`the key "type" is reserved; rename the field with a tag`)
	}
	return nil
}
