package main

import (
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

type floorsConfig struct {
	FloorHeight float64 `policy:",required,above=0,unit=m"`
}

// floors is a node that shows a viewer the actors in range on its own floor.
type floors struct {
	graph  *graph.Graph
	height float64
	lists  map[int]*graph.List
}

func newFloors(g *graph.Graph, config floorsConfig) (graph.Node, error) {
	return &floors{g, config.FloorHeight, map[int]*graph.List{}}, nil
}

func (n *floors) floorAt(p spatial.Vec3) int { return int(math.Floor(p.Z / n.height)) }

// Add files an actor under its floor, and is called again whenever it moves.
func (n *floors) Add(a graph.Actor) {
	floor := n.floorAt(n.graph.Position(a))
	if n.lists[floor] == nil {
		n.lists[floor] = n.graph.NewList(graph.ListConfig{Cull: true, OnMove: n.Add})
	}
	if !n.lists[floor].Has(a) {
		n.Remove(a)
		n.lists[floor].Add(a)
	}
}

func (n *floors) Remove(a graph.Actor) {
	for _, list := range n.lists {
		list.Remove(a)
	}
}

// Gather only names lists. The graph culls them, and finds what came and went.
func (n *floors) Gather(v *graph.View) {
	for _, viewpoint := range v.Viewpoints() {
		v.Add(n.lists[n.floorAt(viewpoint.Position)])
	}
}
