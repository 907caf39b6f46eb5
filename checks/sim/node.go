package sim

import (
	"fmt"
	"math"
	"strings"
)

// A node is one node of a policy: its text, and what the oracle takes it to do.
type node struct {
	text    string
	culls   bool  // by their distances
	volumes []box // if any, a viewer must be in one with the actor
	foggy   bool  // it asks the game's predicate
	period  int   // the longest that it gives an actor
	limits  bool  // its actors take turns
	paces   bool  // it keeps a rhythm of its own for each connection
}

type box struct{ middle, half point }

func (b box) contains(p point) bool { return within(b.middle, b.half, p, -1, 0) }

// across returns its diagonal over the ground.
func (b box) across(up int) float64 { return 2 * math.Hypot(b.half[(up+1)%3], b.half[(up+2)%3]) }

func (b box) String() string {
	m, h := b.middle, b.half
	return fmt.Sprintf("{min: [%.2f, %.2f, %.2f], max: [%.2f, %.2f, %.2f]}", m[0]-h[0], m[1]-h[1], m[2]-h[2], m[0]+h[0], m[1]+h[1], m[2]+h[2])
}

// placeless reports whether it suits a class with no position.
func (n node) placeless() bool { return !n.culls && n.volumes == nil }

func spatialTypes() []string {
	return strings.Fields("grid grid grid grid tree list volume spatial_frequency dormancy filter")
}

func placelessTypes() []string {
	return strings.Fields("always_relevant frequency_buckets frequency_limiter")
}

// newNode returns a node of a type, with random keys. Depth is how many wrap it.
func (r *run) newNode(kind string, depth int) node {
	if kind == "frequency_limiter" && r.has(Horde) { // their turns would take too long to come
		kind = "frequency_buckets"
	}
	r.reach("node " + kind)
	n, keys := node{culls: true}, ""
	if kind == "spatial_frequency" || kind == "dormancy" || kind == "filter" {
		inner := pick(r.dice, "grid", "tree", "list")
		if depth == 0 && r.chance(0.4) {
			inner = pick(r.dice, append(spatialTypes(), placelessTypes()...)...)
		}
		if inner == "dormancy" && kind == inner { // a policy may not say that
			inner = "grid"
		}
		n = r.newNode(inner, depth+1)
		keys = ", inner: " + n.text
	}
	switch kind {
	case "grid":
		keys = ", mode: " + pick(r.dice, "auto", "auto", "static", "dynamic", "dormancy")
		if r.flip() {
			keys += fmt.Sprint(", cell_size: ", r.between(8, 64))
		}
	case "list":
		n.culls = r.chance(0.8)
		keys = fmt.Sprintf(", cull: %v, still: %v", n.culls, r.flip())
	case "volume":
		var boxes []string
		for i := range r.between(1, 3) {
			n.volumes = append(n.volumes, box{r.anywhere(), point{32, 32, 32}.plus(r.point(16))})
			boxes = append(boxes, fmt.Sprintf("v%d: %v", i, n.volumes[i]))
		}
		n.culls, keys = false, ", volumes: {"+strings.Join(boxes, ", ")+"}"
	case "always_relevant":
		n.culls = false
	case "frequency_buckets":
		n.culls, n.period = r.chance(0.3), r.between(1, 5)
		keys = fmt.Sprintf(", buckets: %d, cull: %v", n.period, n.culls)
	case "frequency_limiter":
		n.culls, n.limits = r.chance(0.3), true
		keys = fmt.Sprintf(", per_frame: %d, cull: %v", r.between(1, 4), n.culls)
	case "spatial_frequency":
		far := r.between(1, 4)
		n.period, n.paces = max(n.period, 2*far), true
		keys += fmt.Sprintf(", field_of_view: %d, bands: [{distance: 20}, {distance: 50, period_frames: %d}]", r.between(60, 180), far)
	case "filter":
		every := 1 // the game cannot reach an inner filter to recheck it
		if depth == 0 {
			every = r.IntN(4) // 0 waits for a recheck
		}
		n.foggy = true
		keys += fmt.Sprint(", predicate: fog, every_frames: ", every)
	}
	n.text = "{type: " + kind + keys + "}"
	return n
}
