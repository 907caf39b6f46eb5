package graph_test

import (
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A listNode gives one list to every connection.
type listNode struct{ *graph.List }

func (n listNode) Close() { n.Clear() }

func (n listNode) Gather(v *graph.View) {
	v.Add(n.List)
	v.Steady()
}

// A groupNode gives a connection the actors of its groups.
type groupNode struct{}

func (groupNode) Add(graph.Actor)    {}
func (groupNode) Remove(graph.Actor) {}

func (groupNode) Gather(v *graph.View) {
	for _, actors := range v.Groups() {
		v.Add(actors)
	}
	v.Steady()
}

// A stripNode is a grid of one dimension: it gathers the strips within reach.
type stripNode struct {
	g      *graph.Graph
	strips [8]*graph.List
	reach  float64
}

const stripWidth = 2 * worldSize / 8

func stripStart(i int) float64 { return float64(i*stripWidth - worldSize) }

func newStripNode(g *graph.Graph, config graph.ListConfig) *stripNode {
	n := &stripNode{g: g}
	config.OnMove = func(a graph.Actor) { n.Remove(a); n.Add(a) }
	for i := range n.strips {
		config.Bounds = &spatial.Box{
			Min: spatial.Vec3{X: stripStart(i), Y: -worldSize, Z: -worldSize},
			Max: spatial.Vec3{X: stripStart(i + 1), Y: worldSize, Z: worldSize},
		}
		n.strips[i] = g.NewList(config)
	}
	return n
}

func (n *stripNode) Add(a graph.Actor) {
	n.strips[min(int(n.g.Position(a).X+worldSize)/stripWidth, len(n.strips)-1)].Add(a)
}

func (n *stripNode) Remove(a graph.Actor) {
	for _, strip := range n.strips {
		strip.Remove(a)
	}
}

func (n *stripNode) Prepare() {
	reach := 0.0
	for _, strip := range n.strips {
		for a := range strip.All() {
			reach = max(reach, n.g.Reach(a)+n.g.Extents(a).X)
		}
	}
	if reach != n.reach {
		n.reach = reach
		n.g.Regather()
	}
}

func (n *stripNode) Gather(v *graph.View) {
	for i, strip := range n.strips {
		for _, from := range v.Viewpoints() {
			if x := from.Position.X; max(stripStart(i)-x, x-stripStart(i+1)) <= n.reach+v.Margin() {
				v.Add(strip)
				break
			}
		}
	}
	v.Steady()
}

// A node is a random way of using a View, around a list node or a strip node.
type node struct {
	graph.Node
	g        *graph.Graph
	config   graph.ListConfig
	volatile bool
	blinks   bool // it gathers only in some frames
	pacer    *graph.Pacer
	bands    *graph.Bands // if set, they stand in for the pacer
	filter   *graph.Filter
}

const longestPace = 4

func paceByDistance(from graph.Viewpoint, actor spatial.Vec3) int {
	return min(1+int(math.Abs(actor.X-from.Position.X))/6, longestPace)
}

func (m *model) newNode() *node {
	n := &node{g: m.g, config: graph.ListConfig{Cull: !m.oneIn(5), Still: m.oneIn(2)}, volatile: m.oneIn(4)}
	n.blinks = n.volatile && m.oneIn(2)
	if m.oneIn(4) {
		n.config.Period, n.config.Phase = m.IntN(longestPeriod), m.IntN(longestPeriod)
	}
	if m.oneIn(6) {
		n.config.PerFrame = 1 + m.IntN(3)
	}
	if m.oneIn(5) {
		n.pacer = new(graph.Pacer(paceByDistance))
		if m.oneIn(2) {
			var err error
			n.bands, err = graph.NewBands(0, graph.Band{Distance: 6}, graph.Band{Distance: 12, Period: 3, OutOfViewPeriod: longestPace})
			m.must(err)
		}
	}
	if m.oneIn(5) {
		n.filter = m.g.NewFilter(func(c graph.Conn, a graph.Actor) bool { return !m.blocked[pair{a, c}] }, pick(m, []int{0, 1, 2, graph.OnlyOnRecheck}))
	}
	n.Node = (listNode{m.g.NewList(n.config)})
	if n.config.Cull && m.oneIn(2) {
		n.Node = newStripNode(m.g, n.config)
	}
	m.tracef("node %+v %T", *n, n.Node)
	return n
}

func (n *node) gathersFor(c graph.Conn, frame graph.Frame) bool {
	return !n.blinks || (frame+graph.Frame(c.Index))%11 < 8
}

func (n *node) Gather(v *graph.View) {
	if !n.gathersFor(v.Conn(), n.g.Frame()) {
		return
	}
	inner := n.Node
	if n.bands != nil {
		inner = bandedNode{inner, n.bands}
	} else if n.pacer != nil {
		inner = pacedNode{inner, n.pacer}
	}
	var steady bool
	if n.filter != nil {
		steady = v.Filtered(n.filter, inner)
	} else {
		steady = v.Gather(inner)
	}
	if steady && !n.volatile {
		v.Steady()
	}
}

func (n *node) Culls() bool { return n.config.Cull && !n.blinks }

func (n *node) Prepare() {
	if p, ok := n.Node.(graph.Preparer); ok {
		p.Prepare()
	}
}

func (n *node) Close() {
	if n.filter != nil {
		n.filter.Close()
	}
	if c, ok := n.Node.(graph.Closer); ok {
		c.Close()
	}
}

type pacedNode struct {
	graph.Node
	pacer *graph.Pacer
}

func (n pacedNode) Gather(v *graph.View) {
	if v.Paced(n.pacer, n.Node) {
		v.Steady()
	}
}

type bandedNode struct {
	graph.Node
	bands *graph.Bands
}

func (n bandedNode) Gather(v *graph.View) {
	if v.Banded(n.bands, n.Node) {
		v.Steady()
	}
}
