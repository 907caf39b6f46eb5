// Package nodes holds the built-in nodes of a [graph.Graph]. They use only that
// package's public API, so each is also an example for a node of your own.
//
// By place: [Grid] for most actors, [Tree] for large or far-seen ones, [Volume]
// for interiors, and [List] for a handful.
//
// By who is looking: [AlwaysRelevant], [PerConnection], [Group] and [Filter].
//
// By how often: [FrequencyBuckets], [FrequencyLimiter], [SpatialFrequency],
// [Dormancy] and [TearOff].
//
// Make a node, give it a name with [graph.Graph.SetNode], and route classes to
// that name. A node serves under one name, or inside one other node. Its
// methods belong to the goroutine that steps the graph, between steps.
package nodes
