package policy

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/policy/internal/document"
)

// smallCell is how many cells across a cull distance is too many.
const smallCell = 8

// lint finds what is allowed but likely a mistake, in a policy with no errors.
func (p *Policy) lint() *document.Report {
	var report document.Report
	reaches := map[*node][]float64{} // the cull distances of the classes routed to each node
	grid := firstFallback(p.nodes, true)
	p.lintSettings(p.defaults, &report)
	for _, c := range p.classes {
		p.lintSettings(c, &report)
		route := c.route
		if route == nil {
			route = []*node{grid, firstFallback(p.nodes, false)}
		}
		for _, n := range route {
			if !c.own.Abstract {
				reaches[n] = append(reaches[n], c.settings.reach())
			}
		}
	}
	for _, n := range p.nodes {
		routed, d := reaches[n], about(&report, "node", n.name)
		switch fallback := n == grid || n == firstFallback(p.nodes, false); {
		case routed != nil, n.feedsItself():
		case fallback && len(p.classes) == 0:
			routed = []float64{p.defaults.settings.reach()}
		case fallback:
			d.Addf(n.at, "nothing routes to it, unless the game has classes that this file omits; route a class to it, or remove it")
		default:
			d.Addf(n.at, "nothing routes to it; route a class to it, or remove it")
		}
		lintCells(d, n.core(), routed)
	}
	return &report
}

// feedsItself reports whether a node has actors without any being routed to it.
func (n *node) feedsItself() bool {
	return slices.ContainsFunc([]string{perConnectionType, groupType, providedType}, n.core().is)
}

func (p *Policy) lintSettings(c *class, report *document.Report) {
	d, own := c.about(report), c.own
	if hz := own.Frequency; hz != nil && *hz > float64(p.config.TickRate) {
		d.Addf(c.source.At("frequency"), "frequency is %g, above the tick rate of %d, so it means every frame; lower it, or raise tick_rate", *hz, p.config.TickRate)
	}
	if own.Hysteresis != nil && *own.Hysteresis > c.settings.reach() {
		d.Addf(c.source.At("hysteresis"), "hysteresis is %g, more than the cull distance of %g, to which it is added; give only the margin", *own.Hysteresis, c.settings.reach())
	}
	ignoresDistance := func(n *node) bool { return n.is(alwaysRelevantType) }
	if i := slices.IndexFunc(c.route, ignoresDistance); i >= 0 && own.CullDistance != nil && !math.IsInf(*own.CullDistance, 1) {
		d.Addf(c.source.At("cull_distance"), "node %s sends it to everyone, whatever its cull_distance; remove that, or route it to a grid", document.Quote(c.route[i].name))
	}
}

func lintCells(d document.Decoder, n *node, reaches []float64) {
	grid, ok := n.config.(*gridSection)
	reaches = slices.DeleteFunc(reaches, func(reach float64) bool { return math.IsInf(reach, 1) })
	if !ok || grid.CellSize == 0 || len(reaches) == 0 {
		return
	}
	// The grid gives far-seen classes larger cells by itself, so only a size that suits none is a mistake.
	if reach := slices.Min(reaches); reach > smallCell*grid.CellSize {
		d.Addf(n.source.At("cell_size"), "cell_size is %g, far smaller than the cull distance of %g; use about %g, or remove it", grid.CellSize, reach, reach/2)
	}
}
