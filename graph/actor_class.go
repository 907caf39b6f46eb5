package graph

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/octree"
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

	trees    map[Scope]*octree.Tree // nil until it is searched
	spotters []func(Sighting)       // those of WatchSightings

	// These are for a revision: see actor_revision.go.
	former   route // of its outdated actors
	tickRate int   // at which it was resolved
	doubt    doubt
	unmarked bool
}

// definition returns the settings and the route that a class's spec now stands for.
func (c *class) definition(g *Graph) (Settings, route) {
	next := route{untilOwned: c.RouteUntilOwned}
	for _, name := range c.Route {
		if n := g.entry(name); !slices.Contains(next.nodes, n) {
			next.nodes = append(next.nodes, n)
		}
	}
	return g.defaults.with(g.config.TickRate, c.Settings), next
}

func (c *class) isRedefined(g *Graph) bool {
	settings, next := c.definition(g)
	return settings != *c.resolved || c.tickRate != g.config.TickRate || !next.equals(c.route)
}

// resolve makes a class's definition the one that its actors are to catch up with.
func (c *class) resolve(g *Graph) {
	settings, next := c.definition(g)
	if c.alive == 0 {
		c.former = next
	} else {
		c.doubt = max(c.doubt, g.doubtOf(c, &settings, next))
	}
	if c.resolved == nil || settings != *c.resolved || c.tickRate != g.config.TickRate {
		c.resolved = &settings
	}
	c.route, c.tickRate = next, g.config.TickRate
}

// SetClass defines a class, or redefines it for the actors it has already.
// Those that stay relevant do not leave their clients, and each keeps its dormancy.
func (g *Graph) SetClass(name string, spec Class) error {
	if g.busy {
		return ErrBusy
	}
	if err := g.checkClass(spec); err != nil {
		return fmt.Errorf("class %q: %w", name, err)
	}
	spec.Route, spec.Settings = slices.Clone(spec.Route), slices.Clone(spec.Settings)
	if c := g.classes[name]; c != nil {
		if spec.Dormancy != c.Dormancy {
			g.beforeClassDormancyChanges(c)
		}
		c.Class = spec
		g.revise(c)
		return nil
	}
	c := &class{name: name, Class: spec}
	c.resolve(g)
	g.classes[name] = c
	return nil
}

func (g *Graph) checkClass(spec Class) error {
	for _, name := range spec.Route {
		if g.entry(name) == nil {
			return g.unknownNode(name)
		}
	}
	if err := spec.Dormancy.check(); err != nil {
		return err
	}
	return checkSettings(spec.Settings, g.config.TickRate)
}

// sortedClasses returns the classes in order of name.
func (g *Graph) sortedClasses() []*class {
	return slices.SortedFunc(maps.Values(g.classes), func(a, b *class) int { return strings.Compare(a.name, b.name) })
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

func unknown(kind, name, hint string) error {
	return fmt.Errorf("%w: there is no %s %q%s", ErrUnknown, kind, name, hint)
}

func (g *Graph) unknownClass(name string) error {
	return unknown("class", name, suggest.HintFrom(name, g.classes))
}

func (g *Graph) unknownNode(name string) error {
	return unknown("node", name, suggest.Hint(name, slices.Sorted(g.nodeNames())))
}

// Count returns how many living actors a class has.
func (g *Graph) Count(className string) int {
	if c := g.classes[className]; c != nil {
		return c.alive
	}
	return 0
}
