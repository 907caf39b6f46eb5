package fastpath

// The fast paths of package graph. Each comment ends with the simple path.
const (
	// Shell tests only the still actors that are near the edge of their range when
	// a viewer moves a little. Without it, Graph.cull tests every block.
	Shell Set = 1 << (16 + iota)
	// VectorCull tests distances in assembly, and most blocks in one call. Without
	// it, Graph.within calls the portable kernel.
	VectorCull
	// SkipIdleBlocks passes over a block in which nothing has happened. Without it,
	// worker.visit looks at every block in every frame.
	SkipIdleBlocks
	// BatchedPlans takes eight connections through each stage, so that what it
	// prefetches has time to arrive. Without it, worker.serve finishes one connection at a time.
	BatchedPlans
	// SteadyGather reuses the lists that a steady node has named. Without it,
	// worker.askNodes asks every node in every frame.
	SteadyGather
	// DirectUpdates copies changes from a block's mask into the plan. Without it,
	// worker.oweSlots takes each through its channel.
	DirectUpdates
)

// Reordering has the fast paths that bear on the order of a plan's items, and so
// on channel numbers and on the frame in which an item that must wait is sent.
// Plans keep every rule without them, but are not the same item for item.
const Reordering = SteadyGather | DirectUpdates
