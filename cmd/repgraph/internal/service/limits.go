package service

import "cmp"

// Limits bound what games can ask of a service.
type Limits struct {
	// Worlds is how many can be open at once. Zero means 256.
	Worlds int
	// Actors is how many a world can have. Zero means 4,000,000.
	Actors int
	// Connections is how many a world can have. Zero means 65,536.
	Connections int
	// Channels is how many actors a world's connections can hold or wait for,
	// summed over connections. Zero means 50,000,000.
	Channels int
	// MessageBytes is the size of the largest request. Zero means 32 MiB.
	MessageBytes int
}

// Resolved returns the limits with their defaults filled in.
func (l Limits) Resolved() Limits {
	return Limits{
		Worlds:       cmp.Or(l.Worlds, 256),
		Actors:       cmp.Or(l.Actors, 4_000_000),
		Connections:  cmp.Or(l.Connections, 1<<16),
		Channels:     cmp.Or(l.Channels, 50_000_000),
		MessageBytes: cmp.Or(l.MessageBytes, 32<<20),
	}
}

// frameRows bounds a frame that goes on over many batches, as the graph keeps
// notes of some rows until the frame ends.
func (l Limits) frameRows() int { return 16 * (l.Actors + l.Connections) }

const (
	maxNameBytes    = 256     // of a world, a group or a level
	maxGroups       = 1 << 18 // in a world
	maxViewers      = 256     // of a connection
	maxLoadedLevels = 1 << 14 // of a connection
	maxAncestors    = 1024    // that one link of owners or of dependents is checked against
	maxCostBytes    = 1 << 30 // the graph's own limit
)
