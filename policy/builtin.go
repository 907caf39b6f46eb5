package policy

import (
	"cmp"
	"errors"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

// The types that other rules refer to.
const (
	gridType           = "grid"
	treeType           = "tree"
	alwaysRelevantType = "always_relevant"
	perConnectionType  = "per_connection"
	groupType          = "group"
	tearOffType        = "tear_off"
	dormancyType       = "dormancy"
	filterType         = "filter"
	providedType       = "provided"
)

func builtinTypes() []*nodeType {
	return []*nodeType{
		gridKind(),
		unconfigured(treeType, "Actors in range, for those with extents or very long cull distances.", nodes.NewTree),
		leaf("list", "Actors in range, for a handful: every connection looks at each.", newList),
		leaf("volume", "Actors whose box a viewer is inside.", newVolume),
		alwaysRelevantKind(),
		unconfigured(perConnectionType, "A connection's own actors, and those that its viewers follow.", nodes.NewPerConnection),
		groupKind(),
		leaf("frequency_buckets", "Splits its actors over buckets, and updates one a frame.", newBuckets),
		leaf("frequency_limiter", "Updates only a few changed actors a frame, in turn.", newLimiter),
		unconfigured(tearOffType, "Sends each actor once to those in range, whose copies are then their own.", nodes.NewTearOff),
		wrapper("spatial_frequency", "Updates the inner node's actors less often when far or out of view.", 1, newSpatialFrequency),
		wrapper(dormancyType, "Keeps sleeping and waking actors apart, in two of the inner node.", 2, newDormancy),
		wrapper(filterType, "Narrows the inner node by one of the game's predicates.", 1, newFilter),
		leaf(providedType, "A node that the game adds in Go, under this name.", func(*graph.Graph, struct{}) (graph.Node, error) {
			return nil, errors.New("only the game can make it")
		}),
	}
}

func gridKind() *nodeType { return leaf(gridType, "Actors in range, found by cell.", newGrid) }

func groupKind() *nodeType {
	return leaf(groupType, "The actors of the groups that a connection is in.", newGroup)
}

func alwaysRelevantKind() *nodeType {
	return unconfigured(alwaysRelevantType, "Actors that every connection gets, at any distance.", nodes.NewAlwaysRelevant)
}

type gridSection struct {
	Mode     string  `policy:",oneof=auto|static|dynamic|dormancy" doc:"Which actors are taken to be still. It affects speed alone. Default auto."`
	CellSize float64 `policy:",min=0.001,max=1e10,unit=m" doc:"The side of a cell. By default it follows the density of actors."`
}

func newGrid(g *graph.Graph, s gridSection) (graph.Node, error) {
	modes := map[string]nodes.GridMode{"static": nodes.GridStatic, "dynamic": nodes.GridDynamic, "dormancy": nodes.GridDormancy}
	return nodes.NewGrid(g, nodes.GridConfig{Mode: modes[s.Mode], CellSize: s.CellSize})
}

type listSection struct {
	Cull  *bool `doc:"Apply each actor's distance test. Default true."`
	Still bool  `doc:"The actors seldom move. It affects speed alone. Default false."`
}

func (s listSection) culls() bool { return s.Cull == nil || *s.Cull }

func newList(g *graph.Graph, s listSection) (graph.Node, error) {
	return nodes.NewList(g, nodes.ListConfig{NoCull: !s.culls(), Still: s.Still})
}

type volumeSection struct {
	Volumes map[string]struct {
		Min spatial.Vec3 `policy:",required,min=-1e10,max=1e10" doc:"The lowest corner, as [x, y, z]."`
		Max spatial.Vec3 `policy:",required,min=-1e10,max=1e10" doc:"The highest corner, as [x, y, z]."`
	} `doc:"The boxes, by name. They may overlap."`
}

func newVolume(g *graph.Graph, s volumeSection) (graph.Node, error) {
	boxes := map[string]spatial.Box{}
	for name, box := range s.Volumes {
		boxes[name] = spatial.Box(box)
	}
	return nodes.NewVolume(g, nodes.VolumeConfig{Volumes: boxes})
}

type groupSection struct {
	Groups []string `doc:"The groups that it serves, which it makes. By default it serves every group."`
}

func newGroup(g *graph.Graph, s groupSection) (graph.Node, error) {
	return nodes.NewGroup(g, nodes.GroupConfig{Groups: s.Groups})
}

type bucketsSection struct {
	Buckets int  `policy:",min=1,max=1024" doc:"How many there are, and so the period in frames. Default 3."`
	Cull    bool `doc:"Apply each actor's distance test. Default false."`
}

func newBuckets(g *graph.Graph, s bucketsSection) (graph.Node, error) {
	return nodes.NewFrequencyBuckets(g, nodes.FrequencyBucketsConfig{Buckets: s.Buckets, Cull: s.Cull})
}

type limiterSection struct {
	PerFrame int  `policy:",min=1,max=1e6" doc:"How many changed actors update in a frame. Default 2."`
	Cull     bool `doc:"Apply each actor's distance test. Default false."`
}

func newLimiter(g *graph.Graph, s limiterSection) (graph.Node, error) {
	return nodes.NewFrequencyLimiter(g, nodes.FrequencyLimiterConfig{PerFrame: s.PerFrame, Cull: s.Cull})
}

type spatialFrequencySection struct {
	Bands []struct {
		Distance        float64 `policy:",required,above=0,max=1e10,unit=m" doc:"Where the band ends. The last also covers all beyond it."`
		Period          int     `policy:"period_frames,min=1,max=16777216,unit=frames" doc:"The period in view. Default 1."`
		OutOfViewPeriod int     `policy:"out_of_view_frames,min=1,max=16777216,unit=frames" doc:"The period out of view. Default twice period_frames."`
	} `doc:"From near to far. Default: periods of 1, 2 and 4 for each third of the default cull distance."`
	FieldOfView float64 `policy:",above=0,max=360,unit=degrees" doc:"The full angle of a viewer's cone. Default 120."`
}

func newSpatialFrequency(b *Binding, s spatialFrequencySection, inner []graph.Node) (graph.Node, error) {
	config := nodes.SpatialFrequencyConfig{Inner: inner[0], FieldOfView: s.FieldOfView}
	for _, band := range s.Bands {
		config.Bands = append(config.Bands, nodes.Band{Distance: band.Distance, Period: band.Period, OutOfViewPeriod: band.OutOfViewPeriod})
	}
	return nodes.NewSpatialFrequency(b.graph, config)
}

func newDormancy(b *Binding, _ struct{}, inner []graph.Node) (graph.Node, error) {
	return nodes.NewDormancy(b.graph, nodes.DormancyConfig{Asleep: inner[0], Awake: inner[1]})
}

type filterSection struct {
	Predicate   string `policy:",required" doc:"The name under which the game registered its test."`
	EveryFrames *int   `policy:",min=0,max=16777216,unit=frames,or=never" doc:"How often it is asked again; by default, within 100 ms. With never or 0, only when the game says so."`
}

func newFilter(b *Binding, s filterSection, inner []graph.Node) (graph.Node, error) {
	allow := b.predicate(s.Predicate)
	config := nodes.FilterConfig{Inner: inner[0], Allow: func(c graph.Conn, a graph.Actor) bool {
		allowed := (*allow)(b.graph, c, a)
		if b.answers != nil {
			b.answers(s.Predicate, facts.Handle(c), facts.Handle(a), allowed)
		}
		return allowed
	}}
	if s.EveryFrames != nil {
		config.EveryFrames = cmp.Or(*s.EveryFrames, graph.OnlyOnRecheck)
	}
	return nodes.NewFilter(b.graph, config)
}

// testsDistance reports whether the node is known to gather only what is in range.
func (n *node) testsDistance() bool {
	switch config := n.core().config.(type) {
	case *listSection:
		return config.culls()
	case *bucketsSection:
		return config.Cull
	case *limiterSection:
		return config.Cull
	}
	return slices.ContainsFunc([]string{gridType, treeType, tearOffType, dormancyType}, n.core().is)
}

// drains reports whether the node is known to gather nothing but the actors that it
// holds, and to hand on nothing else to its successor.
func (n *node) drains() bool { return n.testsDistance() || n.reachesEveryone() }

// reachesEveryone reports whether the node is known to gather all its actors for
// every connection that its filters allow.
func (n *node) reachesEveryone() bool {
	switch n.core().config.(type) {
	case *listSection, *bucketsSection, *limiterSection:
		return !n.testsDistance()
	}
	return n.has(alwaysRelevantType)
}

// outdated reports whether the node, when it was built, took something from the
// rest of the policy that has since changed.
func (n *node) outdated(before, after *Policy) bool {
	if n == nil {
		return false
	}
	paced, ok := n.config.(*spatialFrequencySection)
	return ok && len(paced.Bands) == 0 && before.defaults.settings.reach() != after.defaults.settings.reach() ||
		(n.is(gridType) || n.is(treeType) || n.kind.custom) && before.config.Up != after.config.Up ||
		n.inner.outdated(before, after)
}
