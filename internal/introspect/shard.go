package introspect

import (
	"time"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/internal/layout"
)

// ShardConfig says how a game server shares its world with others.
type ShardConfig struct {
	Store kv.Store
	Grid  cellmap.Grid
	// Name is for people.
	Name string
	// Populate, if set, fills a new world. It runs on one server, in its first frame.
	Populate func()
	// GhostRange is how far beyond its cells a server has its neighbours' actors. Zero means the classes' usual reach.
	GhostRange float64
	// Checkpoint is the time between two. Zero means 3 s. The others are as in [cellmap.Config].
	Checkpoint, Lease, CoolDown time.Duration

	// Clock measures how long a frame takes.
	Clock func() time.Time
	// Background runs a function, on another goroutine or at once.
	Background func(func())
}

// A Shard is a game server's part in a shared world. It is for that server's goroutine.
type Shard interface {
	// Prepare joins the world. Call it about once a frame until it is ready, and only then
	// begin the server's frames.
	Prepare(now time.Time) (ready bool, err error)
	// Drain has the server hand all that it has to others. Close it once its status says so.
	Drain()
	// NextDue returns when the other servers begin the next frame, or zero if none has just said.
	NextDue() time.Time
	Status() ShardStatus
	// Crossings returns the latest few hundred, in no order. They last until the next frame.
	Crossings() []Crossing
	// WriterName returns that of the server that has a ghost's actor, or nothing if that is not known.
	WriterName(layout.ID) string
	// Err returns why the server has had to stop, or nil.
	Err() error
	// Stop ends its work with no word to anyone, as a crash would. A server that has closed needs none.
	Stop()
}

// A Crossing is where on the ground an actor was as it was handed over, by this server or to it.
type Crossing struct {
	X, Y    float64
	Frame   uint64
	Arrived bool
}

// ShardStatus is how one stands.
type ShardStatus struct {
	ShardStats
	ID feed.ID
	// Map is nil until it is a member, and must not be changed.
	Map      *cellmap.Map
	Revision uint64
	// Stored is how many of its checkpoints are sure to be in the store.
	Stored                 uint64
	Lease                  cellmap.Lease
	Actors, Ghosts         int
	IsCoordinator, Drained bool
}

// ShardStats count from its start.
type ShardStats struct {
	// These three count actors.
	HandedOver, Received, Restored uint64
	Checkpoints, Recoveries        uint64
	// SkippedFrames counts those that it has not played, to keep up with the others.
	SkippedFrames uint64
}
