// Package policy reads the files that say which actors go to whom, and how
// often, and sets up a [graph.Graph] from them.
//
//	version: 1
//	nodes:
//	  world: {type: grid}
//	classes:
//	  Player: {route: world}
//	  Chest: {route: world, frequency: 0.1, cull_distance: 60}
//
// [Load] checks a file and returns a [Policy], and [Policy.Build] makes a graph
// of it. To change the policy of a running graph, [Bind] the graph once and give
// each new policy, perhaps from [Watch], to [Binding.Apply].
//
// The format is described in docs/policy.md.
package policy
