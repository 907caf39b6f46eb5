package nodes

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A Tree makes actors relevant within their cull distances, as a [Grid] does,
// but suits those with extents or with very long cull distances: it keeps in an
// R-tree the boxes from which they can be seen.
type Tree struct {
	graph   *graph.Graph
	regions spatial.Tree[*region]
	homes   column[*region]
	len     int
}

// A region lists actors that can be seen only from within its box. The box is
// loose, so an actor can move some way before the tree changes, and its
// neighbours of the same size can share the list.
type region struct {
	box   spatial.Box
	scope graph.Scope
	list  *graph.List
}

// A footprint is what an actor asks of a region.
type footprint struct {
	box   spatial.Box // from outside it, the actor is never relevant
	slack float64
	scope graph.Scope
}

func (r *region) suits(f footprint) bool {
	return r.scope == f.scope && r.box.Encloses(f.box) && f.box.Grow(3*f.slack).Encloses(r.box)
}

// NewTree returns an empty tree.
func NewTree(g *graph.Graph) *Tree {
	return &Tree{graph: g, regions: spatial.Tree[*region]{Up: g.Up()}}
}

func (n *Tree) footprintOf(a graph.Actor) footprint {
	g := n.graph
	reach, extents := reachOf(g, a), g.Extents(a)
	// Height is left to the distance test, which may ignore it on some connections.
	column := spatial.Around(g.Up().Flatten(g.Position(a)), g.Up().Flatten(extents).Add(g.Up().Vec(reach, reach, boundless)))
	return footprint{column, reach/2 + extents.Length()/16, g.Scope(a)}
}

func (n *Tree) homeOf(a graph.Actor) *region {
	if !n.graph.Alive(a) {
		return nil
	}
	return n.homes.get(a)
}

// Add puts an actor in the node.
func (n *Tree) Add(a graph.Actor) {
	if !n.graph.Alive(a) || n.homes.get(a) != nil {
		return
	}
	r := n.regionFor(n.footprintOf(a))
	r.list.Add(a)
	n.homes.set(a, r)
	n.len++
}

func (n *Tree) regionFor(f footprint) *region {
	for r := range n.regions.Search(spatial.Box{Min: f.box.Min, Max: f.box.Min}) {
		if r.suits(f) {
			return r
		}
	}
	r := &region{f.box.Grow(f.slack), f.scope, n.graph.NewList(graph.ListConfig{Cull: true, OnMove: n.follow})}
	n.regions.Set(r, r.box)
	n.graph.RegatherIn(r.box, r.scope)
	return r
}

// Remove takes an actor out of the node.
func (n *Tree) Remove(a graph.Actor) {
	r := n.homeOf(a)
	if r == nil {
		return
	}
	r.list.Remove(a)
	if r.list.Len() == 0 {
		n.regions.Delete(r)
	}
	n.homes.set(a, nil)
	n.len--
}

// follow finds an actor another region if its own no longer suits it.
func (n *Tree) follow(a graph.Actor) {
	if r := n.homeOf(a); r != nil && !r.suits(n.footprintOf(a)) {
		n.Remove(a)
		n.Add(a)
	}
}

// Len returns how many actors the node holds.
func (n *Tree) Len() int { return n.len }

func (n *Tree) holds(a graph.Actor) bool { return n.homeOf(a) != nil }

// Culls implements [graph.Culler].
func (*Tree) Culls() bool { return true }

// Gather implements [graph.Node].
func (n *Tree) Gather(v *graph.View) {
	viewers, margin := v.Viewpoints(), v.Margin()
	for i, viewer := range viewers {
		for r := range n.regions.Search(surroundings(viewer, margin)) {
			sees := func(earlier graph.Viewpoint) bool { return r.box.Overlaps(surroundings(earlier, margin)) }
			if (r.scope == 0 || r.scope == v.Scope()) && !slices.ContainsFunc(viewers[:i], sees) {
				v.Add(r.list)
			}
		}
	}
	v.Steady()
}

// surroundings holds everywhere that a viewer can get to within a margin.
func surroundings(viewer graph.Viewpoint, margin float64) spatial.Box {
	return spatial.Box{Min: viewer.Position, Max: viewer.Position}.Grow(margin)
}

// Notify implements [graph.Observer].
func (n *Tree) Notify(e graph.Event) {
	switch e.Kind {
	case graph.Reshaped:
		n.follow(e.Actor)
	case graph.ActorDestroyed, graph.ActorTornOff:
		n.Remove(e.Actor) // the graph does so only if it was routed here
	}
}

// Close empties the node.
func (n *Tree) Close() {
	for _, r := range n.homes {
		if r != nil && r.list.Len() > 0 {
			r.list.Clear()
		}
	}
	*n = *NewTree(n.graph)
}
