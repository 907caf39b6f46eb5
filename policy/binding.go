package policy

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// A Class is one of the game's classes, as far as a policy needs to know it.
type Class struct {
	_ struct{}

	Name string
	// Spatial says that its actors have a position.
	Spatial bool
}

// A Binding keeps one graph in step with a policy that may change. Like the
// graph, it belongs to the goroutine that steps it.
type Binding struct {
	graph   *graph.Graph
	classes []Class
	policy  *Policy
	made    map[string]madeNode
	inForce *arrangement
	// predicates are those that filters call. A reload can give one another function.
	predicates map[string]*predicate
	answers    facts.Answers // nil unless a match is being captured
	// groupsInUse says that the game has put an actor in a group.
	groupsInUse bool
}

// A madeNode is a node that a Binding built, with what it was built from.
type madeNode struct {
	graph.Node
	from *node
}

// Bind prepares a graph for [Binding.Apply], and does not change it. The
// classes are all that the game has. If none is given, they are those of the
// file, and are taken to have a position.
func Bind(g *graph.Graph, classes ...Class) *Binding {
	b := &Binding{graph: g, classes: slices.Clone(classes), inForce: new(arrangement), predicates: map[string]*predicate{}}
	g.OnInGroup(b.useGroups)
	return b
}

// Policy returns the policy in force, or nil before the first is applied.
func (b *Binding) Policy() *Policy { return b.policy }

// Apply makes the graph follow a policy, between frames. If it returns an
// error, which is [Problems] when the policy does not suit the game, nothing
// has changed.
//
// A policy is refused if it would give actors to more connections by leaving
// out something that the one in force has, such as a route or a cull distance.
//
// Actors that stay relevant do not leave their clients. A node whose configuration is the
// same is kept. Another is built anew, and [nodes.CarryOver] gives it what the
// game gave the old one. Nodes that the game added are left alone.
//
// In a large world the actors take the policy up over the next steps: see [graph.Graph.Gradually].
func (b *Binding) Apply(p *Policy) error {
	if p == nil || p.defaults == nil {
		return errors.New("there is no policy to apply; get one from Load, Parse or Default")
	}
	var report document.Report
	next := b.arrange(p, &report)
	b.checkNodes(next.nodes, &report)
	if report.Len() == 0 {
		checkWidening(b.inForce, next, &report)
	}
	if report.Len() > 0 {
		return problems(p.name, &report)
	}
	if !b.canSpread(next) {
		return b.apply(next)
	}
	var err error
	b.graph.Gradually(func() { err = b.apply(next) })
	return err
}

// canSpread reports whether actors can go on as they are until their turns come. For that,
// each outgoing node that has actors routed to it must be known to gather no others, and
// no actor may be about to be torn off.
func (b *Binding) canSpread(next *arrangement) bool {
	if b.policy == nil {
		return false
	}
	for _, was := range b.inForce.placements {
		if b.graph.Count(was.Name) > 0 && slices.ContainsFunc(was.route, func(n *node) bool { return !b.keeps(next, n.name) && !n.drains() }) {
			return false
		}
	}
	return !slices.ContainsFunc(next.placements, func(c *placement) bool {
		return b.graph.Count(c.Name) > 0 && c.tearsOff() && !b.inForce.tearsOff(c.Name)
	})
}

// keeps reports whether the graph's node of that name goes on under an arrangement.
func (b *Binding) keeps(next *arrangement, name string) bool {
	if !b.owns(name) {
		return true // it is the game's
	}
	i := slices.IndexFunc(next.nodes, func(n *node) bool { return n.name == name })
	return i >= 0 && next.nodes[i].same(b.made[name].from) && !next.nodes[i].outdated(b.policy, next.policy)
}

func (b *Binding) apply(next *arrangement) error {
	var report document.Report
	p := next.policy
	// Nodes read the graph's configuration as they are built, so it goes first.
	before := b.graph.Config()
	if err := b.graph.Configure(p.config); err != nil {
		return err
	}
	kept, fresh := b.build(next, &report)
	if report.Len() > 0 {
		for _, n := range next.nodes {
			discard(fresh[n.name].Node)
		}
		if err := b.graph.Configure(before); err != nil {
			return err
		}
		return problems(p.name, &report)
	}
	return b.commit(p, next, kept, fresh)
}

// owns reports whether the graph's node of that name is still the one built here.
func (b *Binding) owns(name string) bool {
	made, present := b.made[name].Node, b.graph.Node(name)
	if made == nil || reflect.TypeOf(made) != reflect.TypeOf(present) {
		return false
	}
	return !reflect.ValueOf(made).Comparable() || made == present
}

// checkNodes finds where the file and the game disagree on who makes a node.
func (b *Binding) checkNodes(all []*node, report *document.Report) {
	for _, n := range all {
		d := about(report, "node", n.name)
		switch games := b.isGames(n.name); {
		case n.is(providedType) && !games:
			d.Addf(n.at, "the game has not provided it; call Graph.SetNode before applying the policy, or give it another type")
		case !n.is(providedType) && games:
			d.Addf(n.at, `the game has added a node of this name; rename this one, or give it "type: provided"`)
		}
	}
}

// Built reports whether the graph's node of that name is the policy's, and not one that the game added.
func (b *Binding) Built(node string) bool { return b.owns(node) }

// isGames reports whether the game added the graph's node of that name.
func (b *Binding) isGames(name string) bool { return b.graph.Node(name) != nil && !b.owns(name) }

// build makes the nodes that cannot be kept, without adding them to the graph.
func (b *Binding) build(next *arrangement, report *document.Report) (kept, fresh map[string]madeNode) {
	kept, fresh = map[string]madeNode{}, map[string]madeNode{}
	// Only the game's types can still fail. They go first, as some of the others
	// leave a mark: a group node makes its groups.
	for _, custom := range []bool{true, false} {
		for _, n := range next.nodes {
			switch old := b.made[n.name]; {
			case n.is(providedType), n.core().kind.custom != custom, !custom && report.Len() > 0:
			case b.owns(n.name) && b.keeps(next, n.name):
				kept[n.name] = old
			default:
				if built, err := n.build(b); err != nil {
					about(report, "node", n.name).Addf(n.at, "%v", err)
				} else {
					fresh[n.name] = madeNode{built, n}
				}
			}
		}
	}
	return kept, fresh
}

// commit changes the graph. All that it could refuse has been checked.
func (b *Binding) commit(p *Policy, next *arrangement, kept, fresh map[string]madeNode) error {
	var errs []error
	for _, group := range p.groups {
		errs = append(errs, b.graph.AddGroup(group))
	}
	// Classes first leave the nodes that are to be replaced, so that no node gets
	// an actor that is only passing through: a tear-off node would end it.
	for _, c := range next.placements {
		spec := c.spec()
		spec.Route = slices.DeleteFunc(spec.Route, func(name string) bool { return fresh[name].Node != nil })
		errs = append(errs, b.graph.SetClass(c.Name, spec))
	}
	for _, n := range next.nodes {
		if made, ok := fresh[n.name]; ok {
			errs = append(errs, b.install(n.name, made.Node))
			kept[n.name] = made
		}
	}
	for _, c := range next.placements {
		errs = append(errs, b.graph.SetClass(c.Name, c.spec()))
	}
	for _, name := range slices.Sorted(maps.Keys(b.made)) {
		if _, stays := kept[name]; !stays && b.owns(name) {
			nodes.CarryOver(b.graph, b.made[name].Node, nil)
			errs = append(errs, b.graph.SetNode(name, nil))
		}
	}
	for name, allow := range p.predicates {
		*b.predicate(name) = allow
	}
	b.policy, b.made, b.inForce = p, kept, next
	return errors.Join(append(errs, b.addDefaultGroupNode())...)
}

// install puts a node in the graph, in the place of any that was built before.
func (b *Binding) install(name string, node graph.Node) error {
	if b.owns(name) {
		nodes.CarryOver(b.graph, b.made[name].Node, node)
	}
	return b.graph.SetNode(name, node)
}

// predicate returns where the function of that name is kept.
func (b *Binding) predicate(name string) *predicate {
	if b.predicates[name] == nil {
		b.predicates[name] = new(predicate)
	}
	return b.predicates[name]
}
