package relay

import (
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// A Charter is how a game server has its players served. A snapshot of its feed has all of it, and
// a later body has what may change.
type Charter struct {
	// Setup is only in a snapshot.
	Setup *Setup
	// Policies are those that were applied in the frame, in order, or else the one in force.
	Policies []Policy
	Clock    wire.GameClock
	// Sighted names the classes whose viewers the game has asked about.
	Sighted []string
	// Shared is nil for a game server that has its world to itself.
	Shared *Shared
	// Closed says that this is the server's last frame.
	Closed bool
}

// Shared is what a game server knows of the others of its world.
type Shared struct {
	// Era changes when a world starts again, with none of the servers that it had.
	Era uint64
	// Members are the living servers, as of a revision of the map. Any other that knows of no later one is dead.
	Revision uint64
	Members  []feed.ID
	// Generation counts the deaths. All that was left by those up to Recovered has been restored,
	// and the last that lost anything was RolledBack.
	Generation, Recovered, RolledBack uint64
	// Draining says that this server wants no new players.
	Draining bool
}

// A Setup is the part of a charter that lasts as long as its server.
type Setup struct {
	Schema          []byte // its description
	OpenOnMulticast []string
	// Nodes are those that the game has added beside its policy's. A gateway must have them too.
	Nodes []string

	Timeout, Grace                                      time.Duration
	PacketsPerSecond, BytesPerSecond, CommandsPerSecond int
}

// A Policy is a policy file. The default one has no text.
type Policy struct {
	Name string
	Text []byte
}

// WorldNews is what every gateway must hear, besides actors. A snapshot has all that holds.
type WorldNews struct {
	// Ranges, unless it is nil, replaces the tiers that have actors.
	Ranges *[]Range
	// Sites are the placed names whose actors have gone, or have come back.
	Sites []Site
	// Forgotten are those of levels that the game has forgotten.
	Forgotten     []Site
	RemovedGroups []string
	Volumes       []Volumes
	// Rechecked says that filters are to ask about everything again.
	Rechecked bool
}

// Volumes are those of one node that have been set or removed. Whole says that it has no others.
type Volumes struct {
	Node    string
	Boxes   map[string]spatial.Box
	Removed []string
	Whole   bool
}

// A Site is a placed name, and its last actor.
type Site struct {
	store.Tombstone
	Gone bool
}
