package policy

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// checkWidening refuses a policy that gives a class to more connections than the
// one in force does, and does so by saying nothing, as a half-saved file would.
func checkWidening(before, after *arrangement, report *document.Report) {
	was := map[string]*placement{}
	for _, p := range before.placements {
		was[p.Name] = p
	}
	for _, p := range after.placements {
		old := was[p.Name]
		if old == nil || p.rules.route != nil {
			continue
		}
		d, fallback := about(report, "class", p.Name), p.route[0]
		switch {
		case !slices.ContainsFunc(old.route, fallback.staysWithin):
			d.Addf(p.rules.at, "it has no route, so node %s would give it to connections that the policy in force keeps it from; give it a route",
				document.Quote(fallback.name))
		case p.saysLessThan(old) && p.reachesPast(old) && !slices.ContainsFunc(old.route, fallback.staysWithinAtAnyDistance):
			d.Addf(p.rules.at, "it is left out, so it would be seen from further off than under the policy in force; give it a route, or a cull_distance")
		}
	}
}

// staysWithin reports whether a node, which is a fallback, is sure to gather an
// actor only where another does, given the same cull distance.
func (n *node) staysWithin(other *node) bool {
	inRange := n.testsDistance() && other.testsDistance() && !other.has(tearOffType)
	return inRange && n.hasFiltersOf(other) || n.staysWithinAtAnyDistance(other)
}

func (n *node) staysWithinAtAnyDistance(other *node) bool {
	return other.reachesEveryone() && n.hasFiltersOf(other)
}

func (n *node) hasFiltersOf(other *node) bool {
	own := n.predicates()
	return !slices.ContainsFunc(other.predicates(), func(name string) bool { return !slices.Contains(own, name) })
}

// saysLessThan reports whether the file has dropped the class or its route, and
// gives it no distance either.
func (p *placement) saysLessThan(old *placement) bool {
	dropped := old.rules.route != nil || old.listed && !p.listed
	return dropped && (!p.listed || p.rules.own.CullDistance == nil)
}

func (p *placement) reachesPast(old *placement) bool {
	now, before := p.rules.settings.ranges(), old.rules.settings.ranges()
	return now.CullDistance > before.CullDistance || now.CullDistance+now.Hysteresis > before.CullDistance+before.Hysteresis ||
		now.Cull2D && !before.Cull2D
}

// ranges returns those of the settings that bear on the distance test.
func (s settingsSection) ranges() graph.Settings {
	r := graph.Settings{CullDistance: s.reach(), Cull2D: s.Cull2D != nil && *s.Cull2D}
	if s.Hysteresis != nil {
		r.Hysteresis = *s.Hysteresis
	}
	return r
}
