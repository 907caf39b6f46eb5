package inspect

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

// A nodeView is one row of the node tree.
type nodeView struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Actors is nil for a node that does not count its own.
	Actors   *int       `json:"actors"`
	Load     *nodeLoad  `json:"load,omitempty"` // of a global node
	Children []nodeView `json:"children,omitempty"`
}

type nodeLoad struct {
	// These are totals, of the time in which the world was watched.
	PrepareMicros float64 `json:"prepareMicros"`
	GatherMicros  float64 `json:"gatherMicros"`
	// These are means over a sample of connections.
	Blocks float64 `json:"blocks"`
	Held   float64 `json:"held"`
}

func nodesOf(g *graph.Graph) (views []nodeView) {
	conns := someConns(g)
	each := float64(max(len(conns), 1))
	for _, stats := range g.NodeStats(conns...) {
		view := describeNode(stats.Name, g.Node(stats.Name), 0)
		view.Load = &nodeLoad{
			stats.Prepare.Seconds() * 1e6, stats.Gather.Seconds() * 1e6,
			float64(stats.Blocks) / each, float64(stats.Held) / each,
		}
		views = append(views, view)
	}
	return views
}

// someConns returns up to 64 connections, evenly spread.
func someConns(g *graph.Graph) (conns []graph.Conn) {
	step, i := g.Stats().Conns/64+1, 0
	for c := range present(g) {
		if i%step == 0 {
			conns = append(conns, c)
		}
		i++
	}
	return conns
}

// maxNodeDepth ends the walk through a custom node that names itself as inner.
const maxNodeDepth = 16

func describeNode(name string, node graph.Node, depth int) nodeView {
	kind := reflect.TypeOf(node)
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	view := nodeView{Name: name, Kind: kind.Name()}
	if counted, ok := node.(interface{ Len() int }); ok {
		view.Actors = new(counted.Len())
	}
	if grid, ok := node.(*nodes.Grid); ok {
		view.Children = describeLayers(grid)
	}
	for _, inner := range innerNodes(node, depth) {
		view.Children = append(view.Children, describeNode(inner.name, inner.node, depth+1))
	}
	return view
}

func describeLayers(grid *nodes.Grid) []nodeView {
	var moving, still struct{ cells, actors int }
	for cell := range grid.Cells() {
		layer := &moving
		if cell.Still {
			layer = &still
		}
		layer.cells++
		layer.actors += cell.Len
	}
	return []nodeView{
		{Name: "moving", Kind: fmt.Sprintf("%d cells", moving.cells), Actors: &moving.actors},
		{Name: "still", Kind: fmt.Sprintf("%d cells", still.cells), Actors: &still.actors},
	}
}

type innerNode struct {
	name string
	node graph.Node
}

func innerNodes(outer graph.Node, depth int) (inner []innerNode) {
	switch outer := outer.(type) {
	case *nodes.Dormancy:
		asleep, awake := outer.Sides()
		inner = []innerNode{{"awake", awake}, {"asleep", asleep}}
	case interface{ Inner() graph.Node }:
		inner = []innerNode{{"inner", outer.Inner()}}
	}
	return slices.DeleteFunc(inner, func(n innerNode) bool { return n.node == nil || depth >= maxNodeDepth })
}

// mayCull reports whether a node is not one of those that, by default, test no distance.
func mayCull(node graph.Node) bool {
	switch node.(type) {
	case *nodes.AlwaysRelevant, *nodes.PerConnection, *nodes.Group, *nodes.Volume, *nodes.FrequencyBuckets, *nodes.FrequencyLimiter:
		return false
	}
	return true
}

// walkNodes calls f with every global node, and every node within those.
func walkNodes(g *graph.Graph, f func(graph.Node)) {
	var walk func(graph.Node, int)
	walk = func(node graph.Node, depth int) {
		f(node)
		for _, inner := range innerNodes(node, depth) {
			walk(inner.node, depth+1)
		}
	}
	for _, node := range g.Nodes() {
		walk(node, 0)
	}
}
