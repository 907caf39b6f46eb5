package graph

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/suggest"
)

// A Class is what a kind of actor has in common.
type Class struct {
	_ struct{}

	// Route names the nodes that get the class's actors. With none, an actor is
	// relevant to its owner, and to others only through a group, a parent or a
	// list that it is added to.
	Route []string
	// RouteUntilOwned takes an actor off the route for good once it is given an
	// owner, which may be another actor.
	RouteUntilOwned bool
	// Settings override the graph's defaults.
	Settings []Setting
	// Dormancy is the mode in which actors start. Zero means [Awake].
	Dormancy Dormancy
}

type class struct {
	Class
	name     string
	route    route
	resolved *Settings
	usual    *particulars
	spawned  uint32
	alive    int
}

func (c *class) resolve(g *Graph) { c.resolved = new(g.defaults.with(g.config.TickRate, c.Settings)) }

// SetClass defines a class, or redefines it for the actors it has already.
// Those that stay relevant do not leave their clients, and each keeps its dormancy.
func (g *Graph) SetClass(name string, spec Class) error {
	if g.busy {
		return ErrBusy
	}
	nodes, err := g.checkClass(spec)
	if err != nil {
		return fmt.Errorf("class %q: %w", name, err)
	}
	c := g.classes[name]
	if c == nil {
		c = &class{name: name}
		g.classes[name] = c
	}
	spec.Route, spec.Settings = slices.Clone(spec.Route), slices.Clone(spec.Settings)
	before := c.resolved
	c.Class = spec
	c.resolve(g)
	if before != nil && *before == *c.resolved {
		c.resolved = before
	} else {
		for a := range g.actorsOf(c) {
			g.resolveSettings(a)
		}
	}
	g.reroute(c, route{nodes, spec.RouteUntilOwned})
	return nil
}

func (g *Graph) checkClass(spec Class) (nodes []*entry, err error) {
	for _, name := range spec.Route {
		n := g.entry(name)
		if n == nil {
			return nil, unknown("node", name, g.nodeNames())
		}
		if !slices.Contains(nodes, n) {
			nodes = append(nodes, n)
		}
	}
	if err := spec.Dormancy.check(); err != nil {
		return nil, err
	}
	return nodes, checkSettings(spec.Settings, g.config.TickRate)
}

func (g *Graph) actorsOf(c *class) iter.Seq[Actor] {
	return func(yield func(Actor) bool) {
		for i := 0; i < len(g.actors) && c.alive > 0; i++ {
			if g.details[i].class == c && g.actors[i].is(alive) && !yield(g.handle(uint32(i))) {
				return
			}
		}
	}
}

// Classes yields the classes in order of name.
func (g *Graph) Classes() iter.Seq2[string, Class] {
	return func(yield func(string, Class) bool) {
		for _, name := range slices.Sorted(maps.Keys(g.classes)) {
			c := g.classes[name].Class
			c.Route, c.Settings = slices.Clone(c.Route), slices.Clone(c.Settings)
			if !yield(name, c) {
				return
			}
		}
	}
}

func unknown(kind, name string, known iter.Seq[string]) error {
	return fmt.Errorf("%w: there is no %s %q%s", ErrUnknown, kind, name, suggest.Hint(name, slices.Sorted(known)))
}

// Count returns how many living actors a class has.
func (g *Graph) Count(className string) int {
	if c := g.classes[className]; c != nil {
		return c.alive
	}
	return 0
}
