package nodes

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// GroupConfig describes a [Group].
type GroupConfig struct {
	_ [0]func()

	// Groups names the groups that the node serves, and makes those that do not
	// exist. None means every group.
	Groups []string
}

// A Group node makes a group's actors relevant to its connections, at any
// distance. See [graph.Graph.SetInGroup] and [graph.Graph.SetMember].
type Group struct {
	graph *graph.Graph
	only  []string
}

// NewGroup returns a group node.
func NewGroup(g *graph.Graph, config GroupConfig) (*Group, error) {
	if slices.Contains(config.Groups, "") {
		return nil, fmt.Errorf("%w: a group's name is empty; give it one", graph.ErrInvalid)
	}
	for _, name := range config.Groups {
		if err := g.AddGroup(name); err != nil {
			return nil, err
		}
	}
	return &Group{g, slices.Clone(config.Groups)}, nil
}

// Add does nothing: an actor's groups decide who gets it, whatever its route.
func (*Group) Add(graph.Actor) {}

// Remove does nothing, as Add does.
func (*Group) Remove(graph.Actor) {}

// IgnoresRoutes implements [graph.RouteIgnorer].
func (*Group) IgnoresRoutes() bool { return true }

// Gather implements [graph.Node].
func (n *Group) Gather(v *graph.View) {
	for name, actors := range v.Groups() {
		if n.serves(name) {
			v.Add(actors)
		}
	}
	v.Steady()
}

func (n *Group) serves(group string) bool { return len(n.only) == 0 || slices.Contains(n.only, group) }

// Explain implements [graph.Explainer].
func (n *Group) Explain(a graph.Actor) graph.Cause {
	cause := graph.Cause{Kind: graph.CauseGroup}
	for _, name := range n.graph.GroupsOf(a) {
		if n.serves(name) {
			cause.Names = append(cause.Names, name)
		}
	}
	return cause
}
