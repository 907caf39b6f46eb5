package relay

import (
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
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
	// Closed says that this is the server's last frame.
	Closed bool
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
}

// A Site is a placed name, and its last actor.
type Site struct {
	store.Tombstone
	Gone bool
}
