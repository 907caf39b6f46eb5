package policy

import (
	"slices"

	"github.com/repgraph/repgraph/nodes"
)

// HasGroupNode reports whether the graph has a group node: one of the policy's,
// wrapped or not, or a [nodes.Group] that the game added.
func (b *Binding) HasGroupNode() bool {
	for _, n := range b.graph.Nodes() {
		if _, ok := n.(*nodes.Group); ok {
			return true
		}
	}
	return slices.ContainsFunc(b.inForce.nodes, func(n *node) bool { return n.has(groupType) })
}

// useGroups notes that an actor is in a group. Until then the default policy has no
// group node, so that a game with no groups pays nothing for one.
func (b *Binding) useGroups(string) {
	if !b.groupsInUse {
		b.groupsInUse = true
		_ = b.addDefaultGroupNode() // it fails only during a step, when no actor can be put in a group
	}
}

// addDefaultGroupNode adds the default policy's group node, if it is due. A game that
// has added nodes gets none, since those may serve its groups more narrowly.
func (b *Binding) addDefaultGroupNode() error {
	if !b.groupsInUse || b.policy == nil || !b.policy.isDefault {
		return nil
	}
	for name := range b.graph.Nodes() {
		if b.isGames(name) {
			return nil
		}
	}
	n := implicitNode(groupKind())
	n.name = "groups"
	built, err := n.build(b)
	if err != nil {
		return err
	}
	b.made[n.name] = madeNode{built, n}
	return b.graph.SetNode(n.name, built)
}
