package nodes

import "github.com/repgraph/repgraph/graph"

// DormancyConfig describes a [Dormancy] node.
type DormancyConfig struct {
	_ [0]func()

	// Asleep gets the actors that are dormant on every connection. Nil means a
	// still [List].
	Asleep graph.Node
	// Awake gets the others. Nil means a [List].
	Awake graph.Node
	// NoCull turns off the distance test of those two default lists.
	NoCull bool
}

// Dormancy keeps sleeping actors in one node and waking ones in another, so that
// connections need not look at the sleepers when the others change. Clients do
// not see an actor pass between the two.
type Dormancy struct{ split }

// NewDormancy returns an empty node.
func NewDormancy(g *graph.Graph, config DormancyConfig) (*Dormancy, error) {
	orList := func(n graph.Node, still bool) wrapper {
		if n == nil {
			n = &List{oneList{g.NewList(graph.ListConfig{Cull: !config.NoCull, Still: still})}}
		}
		return wrapper{n}
	}
	return &Dormancy{split{graph: g, resting: orList(config.Asleep, true), active: orList(config.Awake, false), rests: g.Asleep}}, nil
}

// Sides returns the two nodes between which the actors are split.
func (n *Dormancy) Sides() (asleep, awake graph.Node) { return n.resting.inner, n.active.inner }
