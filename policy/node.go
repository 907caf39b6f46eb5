package policy

import (
	"reflect"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// A node is one entry under "nodes", or the inner node of one.
type node struct {
	name   string
	at     document.Position
	source *document.Value
	kind   *nodeType
	config any // points at a kind.config
	inner  *node
}

func (r *reader) readNodes(entries []document.Entry) {
	for _, e := range entries {
		n := r.readNode(about(&r.errors, "node", e.Key), e.Value, 0)
		n.name, n.at = e.Key, e.Position
		r.nodes = append(r.nodes, n)
	}
	r.nodeNames = namesOf(r.nodes, func(n *node) string { return n.name })
}

// readNode returns a node even if it is at fault, so that routes to it are not
// reported too. It lies inside so many filters.
func (r *reader) readNode(d document.Decoder, source *document.Value, filters int) *node {
	n := &node{at: source.Position, source: source}
	typeName := source.Get("type")
	if source.Kind == document.Scalar {
		typeName, n.source = source, &document.Value{Position: source.Position, Kind: document.Mapping}
	}
	if typeName == nil || typeName.Kind != document.Scalar {
		d.Addf(source.Position, `it has no type; add "type:" with %s`, document.Either(r.registry.typeNames()))
		return n
	}
	n.kind = r.registry.nodeType(typeName.Text)
	if n.kind == nil {
		d.Addf(typeName.Position, "unknown type %v%v", typeName, document.Choices(typeName.Text, r.registry.typeNames()))
		return n
	}
	var ok bool
	n.config, ok = n.decode(d)
	if ok {
		r.checkConfig(d, n)
	}
	if n.kind.name == filterType {
		filters++
		if filters == graph.MaxFilters+1 {
			d.Addf(source.Position, "over %d filters are nested here; join their predicates", graph.MaxFilters)
		}
	}
	if n.kind.inners > 0 {
		r.readInner(d, n, filters)
	}
	return n
}

func (r *reader) readInner(d document.Decoder, n *node, filters int) {
	source := n.source.Get("inner")
	if source == nil {
		if !n.is(dormancyType) { // which has lists of its own
			n.inner = implicitNode(gridKind())
		}
		return
	}
	d.Subject += ": inner"
	n.inner = r.readNode(d, source, filters)
	switch {
	case n.inner.is(providedType):
		d.Addf(source.Position, "a provided node cannot be wrapped; wrap it in Go, or register its type")
	case n.is(dormancyType) && n.inner.has(dormancyType):
		d.Addf(source.Position, "one dormancy node inside another does nothing; keep one")
	}
}

// implicitNode returns a node that the file does not mention.
func implicitNode(kind *nodeType) *node {
	return &node{kind: kind, config: reflect.New(kind.config).Interface(), source: &document.Value{Kind: document.Mapping}}
}

// decode returns a new copy of the node's configuration.
func (n *node) decode(d document.Decoder) (config any, ok bool) {
	config = reflect.New(n.kind.config).Interface()
	return config, d.Decode(n.source, config, n.kind.ownKeys()...)
}

func (n *node) is(typeName string) bool { return n.kind != nil && n.kind.name == typeName }

// has reports whether the node is of a type, or wraps one that is.
func (n *node) has(typeName string) bool {
	return n != nil && (n.is(typeName) || n.inner.has(typeName))
}

// predicates returns those of the node's filters, at any depth.
func (n *node) predicates() (names []string) {
	for ; n != nil; n = n.inner {
		if filter, ok := n.config.(*filterSection); ok {
			names = append(names, filter.Predicate)
		}
	}
	return names
}

// core returns the innermost node, which holds the actors.
func (n *node) core() *node {
	for n.inner != nil {
		n = n.inner
	}
	return n
}

// same reports whether two nodes are written alike.
func (n *node) same(o *node) bool {
	if n == nil || o == nil {
		return n == o
	}
	return n.kind.name == o.kind.name && reflect.DeepEqual(n.config, o.config) && n.inner.same(o.inner)
}

// build makes the node for a graph. Each gets its own copy of the
// configuration, so none can change the Policy.
func (n *node) build(b *Binding) (built graph.Node, err error) {
	inner := make([]graph.Node, n.kind.inners)
	for i := 0; i < len(inner) && n.inner != nil && err == nil; i++ {
		inner[i], err = n.inner.build(b)
	}
	if err == nil {
		config, _ := n.decode(document.Decoder{Report: new(document.Report)})
		built, err = n.kind.build(b, config, inner)
	}
	if err != nil {
		discard(inner...)
		return nil, err
	}
	return built, nil
}

// discard cleans up nodes that never joined their graph.
func discard(nodes ...graph.Node) {
	for _, n := range nodes {
		if closer, ok := n.(graph.Closer); ok {
			closer.Close()
		}
	}
}
