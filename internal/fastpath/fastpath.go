// Package fastpath names the engine's shortcuts, so that a test can turn them
// off. Each stands beside a simple way of doing the same, and clients must see no
// difference. Only code within this module can name a [Set].
package fastpath

// A Set has a bit for each of some fast paths.
type Set uint32

// The fast paths of replication.
const (
	// ParallelCommit commits positions and numbers on the workers.
	ParallelCommit Set = 1 << iota
	// BatchedMoves gives a frame's moves to the driver many at a time.
	BatchedMoves
	// RawComparison encodes only the fields whose memory has changed.
	RawComparison
	// SharedUpdates encodes an actor's usual update at commit, for most connections to copy.
	SharedUpdates
	// MotionKernels commit and encode positions and angles in assembly.
	MotionKernels
	// EncodingCache lets a worker reuse what it encoded for an earlier connection.
	EncodingCache
	// Resting gives no frame to a connection to which nothing has happened.
	Resting
)

// All is every fast path.
const All = ^Set(0)

// A Key is the argument of an exported method that serves a fast path and is no
// part of the public API. Only code within this module can name its type.
type Key struct{ _ struct{} }

// Has reports whether the set has a path.
func (s Set) Has(path Set) bool { return s&path != 0 }
