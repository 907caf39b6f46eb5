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
	policy     *Policy
	nodes      []*node // the file's, and then any implicit ones
	placements []*placement
}

// A placement is what a policy makes of one of the game's classes.
type placement struct {
	Class
	rules *class  // its entry in the file, or the defaults
	route []*node // that of the rules, or else the fallback
}

func (b *Binding) arrange(p *Policy, report *document.Report) *arrangement {
	a, classes := &arrangement{policy: p, nodes: slices.Clone(p.nodes)}, b.classesUnder(p)
	for i, entry := range p.match(classes, report) {
		c := cmp.Or(entry, p.defaults)
		spatial, route := classes[i].Spatial, c.route
		if route == nil {
			route = []*node{a.fallback(spatial, b.isGames)}
		}
		if !spatial && len(route) > 0 && !slices.ContainsFunc(route, c.reachesAnywhere) {
			c.about(report).Addf(c.source.At("route"), "it has no position, but node %s goes by distance; route it to another, or give it a position",
				document.Quote(route[0].name))
		}
		placed := &placement{classes[i], c, route}
		placed.checkPredicates(p.predicateClasses, about(report, "class", placed.Name))
		a.placements = append(a.placements, placed)
	}
	return a
}

// checkPredicates refuses a route through a filter whose predicate is for another
// class, since that would keep this one from everyone.
func (p *placement) checkPredicates(classOf map[string]string, d document.Decoder) {
	at, how, fix := p.rules.at, "it is routed to", "route it to another node"
	if p.rules.route == nil {
		how, fix = "it has no route, so it would go to", "give it a route to another node"
	}
	for _, n := range p.route {
		for _, name := range n.predicates() {
			if class, typed := classOf[name]; typed && class != p.Name {
				d.Addf(cmp.Or(at, n.at), "%s node %s, whose filter's predicate %s is only for class %s; %s, or use a predicate that takes any class",
					how, document.Quote(n.name), document.Quote(name), document.Quote(class), fix)
			}
		}
	}
}

func (p *placement) spec() graph.Class {
	spec := graph.Class{
		Settings: p.rules.settings.list(), Dormancy: p.rules.settings.dormancy(),
		RouteUntilOwned: !p.Spatial && p.rules.route == nil,
	}
	for _, n := range p.route {
		spec.Route = append(spec.Route, n.name)
	}
	return spec
}

func (p *placement) tearsOff() bool {
	return slices.ContainsFunc(p.route, func(n *node) bool { return n.has(tearOffType) })
}

// tearsOff reports whether a class is routed to a tear-off node.
func (a *arrangement) tearsOff(class string) bool {
	return slices.ContainsFunc(a.placements, func(p *placement) bool { return p.Name == class && p.tearsOff() })
}

// classesUnder returns the game's classes. If it gave none, they are the file's
// and those of earlier files, whose actors may live on.
func (b *Binding) classesUnder(p *Policy) []Class {
	if len(b.classes) > 0 {
		return b.classes
	}
	var classes []Class
	for _, placed := range b.inForce.placements {
		classes = append(classes, placed.Class)
	}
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

// firstFallback returns the node for a class with no route, if the file has one.
// With a position, a filter around what goes by distance comes before all else,
// since any other node would show what that hides.
func firstFallback(nodes []*node, spatial bool) *node {
	want := alwaysRelevantType
	var choices []func(*node) bool
	if spatial {
		want = gridType
		choices = append(choices,
			func(n *node) bool { return n.has(filterType) && n.has(gridType) },
			func(n *node) bool { return n.has(filterType) && n.testsDistance() && !n.has(tearOffType) })
	}
	choices = append(choices, func(n *node) bool { return n.is(want) }, func(n *node) bool { return n.has(want) })
	for _, suits := range choices {
		if i := slices.IndexFunc(nodes, suits); i >= 0 {
			return nodes[i]
		}
	}
	return nil
}
