package policy

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/policy/internal/document"
)

// audienceKeys are the keys of a class that decide who gets its actors.
var audienceKeys = []string{"route", "cull_distance", "hysteresis", "cull_2d"}

// checkWidening refuses a policy that gives actors to more connections than the
// one in force does, and does so by saying less, as a half-saved file would.
func checkWidening(before, after *arrangement, report *document.Report) {
	oldNodes, oldPlacements := map[string]*node{}, map[string]*placement{}
	for _, n := range before.nodes {
		oldNodes[n.name] = n
	}
	for _, p := range before.placements {
		oldPlacements[p.Name] = p
	}
	for _, n := range after.nodes {
		if old := oldNodes[n.name]; old != nil {
			n.checkWidening(old, about(report, "node", n.name))
		}
	}
	upLost := before.policy != nil && before.policy.config.Up != after.policy.config.Up && after.policy.source.Lost(before.policy.source, "up")
	for _, p := range after.placements {
		if old := oldPlacements[p.Name]; old != nil {
			p.checkWidening(old, upLost, about(report, "class", p.Name))
		}
	}
}

func (n *node) checkWidening(old *node, d document.Decoder) {
	if n.at == (document.Position{}) { // it is not in the file, so its classes answer for it
		return
	}
	if key := n.lostKey(old); key != "" && !n.staysWithin(old) {
		d.Addf(n.at, "its %q is left out, so it would give actors to connections that the policy in force keeps them from; %s", key, nodeKeyFixes[key])
	}
}

// nodeKeyFixes has the keys of a node that decide who gets its actors, and says
// how to widen each on purpose.
var nodeKeyFixes = map[string]string{
	"type":      "write its type",
	"predicate": "write its predicate",
	"inner":     `write it, as in "inner: grid"`,
	"cull":      `write it, as "cull: true" or "cull: false"`,
	"groups":    `list its groups, or write "groups: []" for all`,
}

// lostKey returns a key of nodeKeyFixes that the node, or one inside it, has lost.
func (n *node) lostKey(old *node) string {
	for ; n != nil && old != nil; n, old = n.inner, old.inner {
		if n.kind.name != old.kind.name {
			if n.source.Get("type") != nil && n.source.Lost(old.source, "type") { // to one that "<<" merges in
				return "type"
			}
			return ""
		}
		for _, key := range []string{"predicate", "inner", "cull", "groups"} {
			if !n.kind.custom && n.source.Lost(old.source, key) {
				return key
			}
		}
	}
	return ""
}

func (p *placement) checkWidening(old *placement, upLost bool, d document.Decoder) {
	const keptFrom = "give it to connections that the policy in force keeps it from"
	wider := p.nodeBeyond(old)
	switch {
	case wider == nil:
	case p.rules.route == nil:
		d.Addf(p.rules.at, "it has no route, so node %s would %s; give it a route", document.Quote(wider.name), keptFrom)
		return
	case p.rules.lost(old.rules, "route"):
		d.Addf(p.rules.at, `its route is left out, so it would inherit node %s, which would %s; give it a route, or write "route: %s" if you mean that`,
			document.Quote(wider.name), keptFrom, wider.name)
		return
	}
	if !p.Spatial || !p.dependsOnReach(old) {
		return
	}
	var keys, lines []string
	for _, g := range p.rules.settings.growthSince(old.rules.settings) {
		if p.rules.lost(old.rules, g.key) {
			keys, lines = append(keys, g.key), append(lines, g.key+": "+g.value)
		}
	}
	if len(keys) > 0 {
		d.Addf(p.rules.at, "its %s is left out, so it would be seen from further off than under the policy in force; put that back, or write %q if you mean that",
			strings.Join(keys, " and "), strings.Join(lines, ", "))
	}
	if upLost && p.rules.settings.ignoresHeight() {
		d.Addf(p.rules.at, `"up" is left out, so its cull_2d would ignore another axis; write "up: y" or "up: z"`)
	}
}

// nodeBeyond returns a node of the route that stays within none of the old route's.
func (p *placement) nodeBeyond(old *placement) *node {
	for _, n := range p.route {
		if !n.ignoresRoutes() && !slices.ContainsFunc(old.route, n.staysWithin) {
			return n
		}
	}
	return nil
}

// dependsOnReach reports whether a longer cull distance could give the class to a
// connection that the old route did not.
func (p *placement) dependsOnReach(old *placement) bool {
	return slices.ContainsFunc(p.route, func(n *node) bool {
		return !n.ignoresRoutes() && !n.reachesEveryone() && !slices.ContainsFunc(old.route, n.staysWithinAtAnyDistance)
	})
}

// lost reports whether a class has lost the line that gave it one of audienceKeys,
// and is left with a value that the line overrode.
func (c *class) lost(old *class, key string) bool {
	now, before := c.writers[key], old.writers[key]
	switch {
	case before == nil:
		return false
	case now == nil:
		return true
	case now.name == before.name:
		return now.source.Lost(before.source, key)
	}
	for ; c != now && old != nil; c, old = c.parent, old.parent {
		if c.source.Lost(old.source, "extends") {
			return true
		}
	}
	return before.inheritsFrom(now.name)
}

func (c *class) inheritsFrom(name string) bool {
	for c = c.parent; c != nil; c = c.parent {
		if c.name == name {
			return true
		}
	}
	return false
}

// ignoresRoutes reports whether routing a class to the node gives it to nobody more.
func (n *node) ignoresRoutes() bool { return n.core().is(perConnectionType) || n.core().is(groupType) }

// staysWithin reports whether a node is sure to gather an actor only where
// another does, given the same cull distance.
func (n *node) staysWithin(other *node) bool {
	inRange := n.testsDistance() && other.testsDistance() && !other.has(tearOffType)
	alike := inRange || n.core().gathersLike(other.core())
	return alike && n.hasFiltersOf(other) || n.staysWithinAtAnyDistance(other)
}

func (n *node) staysWithinAtAnyDistance(other *node) bool {
	return other.reachesEveryone() && n.hasFiltersOf(other)
}

func (n *node) gathersLike(other *node) bool {
	if n.is(providedType) {
		return other.is(providedType) && n.name == other.name
	}
	if group, ok := other.config.(*groupSection); ok && len(group.Groups) == 0 { // it serves every group
		return n.is(groupType)
	}
	return n.kind.name == other.kind.name && reflect.DeepEqual(n.config, other.config)
}

func (n *node) hasFiltersOf(other *node) bool {
	own := n.predicates()
	return !slices.ContainsFunc(other.predicates(), func(name string) bool { return !slices.Contains(own, name) })
}

// A growth is a setting that has an actor seen from further off, as a file spells it.
type growth struct{ key, value string }

func (s settingsSection) growthSince(old settingsSection) (grown []growth) {
	switch {
	case s.reach() <= old.reach():
	case math.IsInf(s.reach(), 1):
		grown = append(grown, growth{"cull_distance", "none"})
	default:
		grown = append(grown, growth{"cull_distance", fmt.Sprint(s.reach())})
	}
	if s.margin() > old.margin() && s.reach()+s.margin() > old.reach()+old.margin() {
		grown = append(grown, growth{"hysteresis", fmt.Sprint(s.margin())})
	}
	if s.ignoresHeight() && !old.ignoresHeight() {
		grown = append(grown, growth{"cull_2d", "true"})
	}
	return grown
}
