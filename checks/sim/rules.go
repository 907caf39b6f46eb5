package sim

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
)

// rules are a random policy, as the oracle understands it.
type rules struct {
	tickRate int
	up       int // the axis
	limits
	nodes   []node // the policy calls them n0, n1 and so on
	classes map[*class]*classRules
	// mine says that there is a per_connection node; served is the groups of the
	// group node.
	mine   bool
	served groupSet
}

type limits struct {
	bandwidth                  int // zero for unlimited
	burstFrames, packetSize    int
	maxChannels, joinsPerFrame int
}

type classRules struct {
	settings settings
	route    []node
}

// newPolicy makes new rules, keeping some of the old ones' nodes, and returns them
// as a policy parsed from text.
func (r *run) newPolicy() *policy.Policy {
	var text strings.Builder
	old := r.rules
	r.rules = &rules{tickRate: pick(r.dice, 20, 30, 30, 60), up: pick(r.dice, 2, 2, 1), classes: map[*class]*classRules{}}
	if old != nil && r.chance(0.8) {
		r.rules.tickRate, r.rules.up = old.tickRate, old.up
	}
	fmt.Fprintf(&text, "tick_rate: %d\nup: %c\ngroups: [%s]\n", r.rules.tickRate, "xyz"[r.rules.up], allGroups)
	r.writeLimits(&text)
	r.writeNodes(&text, old)
	r.writeClasses(&text, old)
	r.log("the policy is\n        %s", strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", "\n        "))
	p, err := policy.Parse("sim.yaml", []byte(text.String()), policy.WithPredicate("fog", r.predicate))
	r.must(err)
	return p
}

func (r *run) newBandwidth() int {
	perFrame := pick(r.dice, 80, 150, 400, 2000)
	if r.has(Marathon) {
		perFrame = 80
	}
	if r.has(LargeState | LargeCalls | Crowd | Throng) {
		perFrame *= 3
	}
	if r.has(Horde) {
		perFrame *= 100
	}
	return perFrame * r.rules.tickRate
}

func (r *run) writeLimits(text *strings.Builder) {
	l := limits{burstFrames: r.between(1, 6), packetSize: 1200, maxChannels: 1 << 20, joinsPerFrame: 16}
	bandwidth := "unlimited"
	if r.has(Budgets) {
		l.bandwidth = r.newBandwidth()
		bandwidth = fmt.Sprint(l.bandwidth, "B/s")
		fmt.Fprintf(text, "weights: {distance: %v, wait: %v, forced: %d}\n", pick(r.dice, 0.5, 1, 2), pick(r.dice, 0.05, 0.2), r.between(1, 4))
	}
	if r.has(SmallPackets) {
		l.packetSize = pick(r.dice, 256, 256, r.between(257, 700))
	}
	if r.has(Limits) {
		l.maxChannels, l.joinsPerFrame = r.between(2, 30), r.between(1, 2)
	}
	r.rules.limits = l
	fmt.Fprintf(text, "connection: {bandwidth: %s, burst_frames: %d, packet_size: %d, max_channels: %d, joins_per_frame: %d}\n",
		bandwidth, l.burstFrames, l.packetSize, l.maxChannels, l.joinsPerFrame)
}

func (r *run) writeNodes(text *strings.Builder, old *rules) {
	rs := r.rules
	text.WriteString("nodes:\n  debris: tear_off\n")
	for i, types := range [][]string{spatialTypes(), spatialTypes(), placelessTypes()} {
		if old != nil && r.flip() {
			rs.nodes = append(rs.nodes, old.nodes[i])
		} else {
			rs.nodes = append(rs.nodes, r.newNode(pick(r.dice, types...), 0))
		}
		fmt.Fprintf(text, "  n%d: %s\n", i, rs.nodes[i].text)
	}
	rs.mine = r.chance(0.7)
	if rs.mine {
		r.reach("node per_connection")
		text.WriteString("  mine: per_connection\n")
	}
	if r.has(Groups) && r.chance(0.8) {
		r.reach("node group")
		rs.served = pick(r.dice, allGroups, allGroups, r.anyGroup())
		fmt.Fprintf(text, "  teams: {type: group, groups: [%s]}\n", rs.served)
	}
}

func (r *run) writeClasses(text *strings.Builder, old *rules) {
	layer := r.newLayer(r.newCullDistance())
	defaults := settings{period: 1, closeFrames: 4, autoFlush: true}.with(layer)
	fmt.Fprintf(text, "defaults: {%s}\nclasses:\n", strings.Join(spell(layer), ", "))
	for _, c := range r.classes {
		if c == r.gears {
			continue
		}
		layer := r.newLayer()
		class, keys := &classRules{settings: defaults.with(layer)}, spell(layer)
		if old != nil {
			keys = append(keys, spellWidening(old.classes[c].settings, class.settings, layer)...)
		}
		var names []string
		for i, n := range r.rules.nodes {
			if c != r.sparks && r.chance([]float64{0.8, 0.3, 0.12}[i]) && c.position >= 0 || c == r.scores && n.placeless() && r.chance(0.8) {
				class.route, names = append(class.route, n), append(names, fmt.Sprint("n", i))
			}
		}
		if c == r.sparks {
			class.route, names = []node{{culls: true}}, []string{"debris"}
		}
		if r.has(Dormancy) && r.flip() {
			keys = append(keys, fmt.Sprint("dormancy: ", r.anyDormancy()))
		}
		r.rules.classes[c] = class
		fmt.Fprintf(text, "  %s: {%s}\n", c.name, strings.Join(append(keys, "route: ["+strings.Join(names, ", ")+"]"), ", "))
	}
}

// spellWidening returns the keys by which a class is seen from further off than
// before, and which it only inherits. A reload may refuse it unless they are written.
func spellWidening(before, after settings, own []setting) (keys []string) {
	var cull any = after.cull
	if math.IsInf(after.cull, 1) {
		cull = "none"
	}
	add := func(wider bool, key string, value any) {
		if wider && !slices.ContainsFunc(own, func(s setting) bool { return s.key == key }) {
			keys = append(keys, setting{key: key, value: value}.String())
		}
	}
	add(after.cull > before.cull, "cull_distance", cull)
	add(after.hysteresis > before.hysteresis, "hysteresis", after.hysteresis)
	add(after.flat && !before.flat, "cull_2d", true)
	return keys
}

func (r *run) anyDormancy() graph.Dormancy {
	return pick(r.dice, graph.Awake, graph.NeverDormant, graph.Dormant, graph.PartlyDormant, graph.InitiallyDormant)
}

// newLayer adds a few settings to those given, with no key twice.
func (r *run) newLayer(layer ...setting) []setting {
	paces := func(s setting) bool { return s.key == "period_frames" || s.key == "frequency" }
	for range r.IntN(4) {
		s := r.newSetting()
		if !slices.ContainsFunc(layer, func(o setting) bool { return o.key == s.key || paces(o) && paces(s) }) {
			r.reach("setting " + s.key)
			layer = append(layer, s)
		}
	}
	return layer
}

func spell(layer []setting) (keys []string) {
	for _, s := range layer {
		keys = append(keys, s.String())
	}
	return keys
}
