package policy

import (
	"cmp"
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// An arrangement is a policy fitted to one game's classes.
type arrangement struct {
	nodes   []*node // the file's, and then any implicit ones
	classes []Class
	specs   []graph.Class // one for each class
}

func (b *Binding) arrange(p *Policy, report *document.Report) *arrangement {
	a := &arrangement{nodes: slices.Clone(p.nodes), classes: b.classesUnder(p)}
	for i, c := range p.match(a.classes, report) {
		c = cmp.Or(c, p.defaults)
		spatial, route := a.classes[i].Spatial, c.route
		if route == nil {
			route = []*node{a.fallback(spatial, b.isGames)}
		}
		if !spatial && len(route) > 0 && !slices.ContainsFunc(route, c.reachesAnywhere) {
			c.about(report).Addf(c.source.At("route"), "it has no position, but node %s goes by distance; route it to another, or give it a position",
				document.Quote(route[0].name))
		}
		spec := graph.Class{Settings: c.settings.list(), Dormancy: c.settings.dormancy()}
		for _, n := range route {
			spec.Route = append(spec.Route, n.name)
		}
		a.specs = append(a.specs, spec)
	}
	return a
}

// classesUnder returns the game's classes. If it gave none, they are the file's
// and those of earlier files, whose actors may live on.
func (b *Binding) classesUnder(p *Policy) []Class {
	if len(b.classes) > 0 {
		return b.classes
	}
	classes := slices.Clone(b.defined)
	known := namesOf(classes, func(c Class) string { return c.Name })
	for _, c := range p.classes {
		if _, ok := known.find(c.name); !ok && !c.own.Abstract {
			classes = append(classes, Class{Name: c.name, Spatial: true})
		}
	}
	return classes
}

// match returns the file's entry, or nil, for each of the game's classes.
func (p *Policy) match(classes []Class, report *document.Report) []*class {
	known := namesOf(classes, func(c Class) string { return c.Name })
	entries := make([]*class, len(classes))
	for _, c := range p.classes {
		switch i, ok := known.find(c.name); {
		case c.own.Abstract:
			if _, exact := known.exact[c.name]; exact {
				c.about(report).Addf(c.source.At("abstract"), `the game has this class; remove "abstract"`)
			}
		case !ok:
			c.about(report).Addf(c.at, "the game has no such class%v", document.Choices(c.name, known.all))
		case entries[i] != nil:
			c.about(report).Addf(c.at, "line %d is about the same class; keep one", entries[i].at.Line)
		default:
			entries[i] = c
		}
	}
	return entries
}

// reachesAnywhere reports whether a node can gather the class's actors wherever
// they are.
func (c *class) reachesAnywhere(n *node) bool {
	return !n.testsDistance() || math.IsInf(c.settings.reach(), 1)
}

// fallback returns the node for a class with no route, and adds it if need be,
// under a name that is free.
func (a *arrangement) fallback(spatial bool, isGames func(string) bool) *node {
	if n := firstFallback(a.nodes, spatial); n != nil {
		return n
	}
	name, kind := "everyone", alwaysRelevantKind()
	if spatial {
		name, kind = "world", gridKind()
	}
	n := implicitNode(kind)
	for n.name = name; isGames(n.name) || slices.ContainsFunc(a.nodes, func(o *node) bool { return o.name == n.name }); {
		n.name += "_"
	}
	a.nodes = append(a.nodes, n)
	return n
}

// firstFallback returns the first grid, or the first always_relevant node. One
// inside a wrapper comes second, but before none: a new, bare node would show
// what the file's filter hides.
func firstFallback(nodes []*node, spatial bool) *node {
	want := alwaysRelevantType
	if spatial {
		want = gridType
	}
	var wrapped *node
	for _, n := range nodes {
		if n.is(want) {
			return n
		}
		if wrapped == nil && n.has(want) {
			wrapped = n
		}
	}
	return wrapped
}
