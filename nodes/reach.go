package nodes

import (
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

const (
	// boundless is further than any viewer can be from any actor. It stands for
	// an infinite reach, so that actors that are never culled need no special case.
	boundless = 8 * spatial.MaxCoordinate
	// minReach keeps the numbers of cells within an integer.
	minReach = 1.0 / 1024
)

// reachOf is [graph.Graph.Reach], kept to what arithmetic on it can bear.
func reachOf(g *graph.Graph, a graph.Actor) float64 { return min(max(g.Reach(a), minReach), boundless) }

// usualDistance gives the scale of the world's units.
func usualDistance(g *graph.Graph) float64 {
	if d := g.Defaults().CullDistance; !math.IsInf(d, 1) {
		return d
	}
	return 150
}
