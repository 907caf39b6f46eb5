// Package facts is what a graph knows of an actor or a connection, in terms that
// mean the same in another process: actors by their IDs, connections by their
// identities, and groups and levels by their names.
//
// Saves hold these structs, so the names of their fields are a part of that format.
// A field may be added, if zero means that its feature is not in use.
package facts

import (
	"reflect"

	"github.com/repgraph/repgraph/spatial"
)

// An Actor is all that sets one apart from a new actor of its class. Its lists are sorted.
type Actor struct {
	Level   string
	Scope   uint32
	Extents *spatial.Vec3
	// Dormancy is the name of its mode, if that is not its class's.
	Dormancy string
	Settings []Setting
	TornOff  bool

	// Owner is the connection that has it by no chain. Possessed says that this lasts
	// only as long as it is that one's pawn.
	Owner      string
	Possessed  bool
	OwnerActor uint64
	EverOwned  bool
	OwnerOnly  bool
	DependsOn  []uint64

	Groups           []string
	HiddenFromGroups []string
	// HiddenFromRemoved has the keys of the names of groups that are gone.
	HiddenFromRemoved []uint64
	Links             []Link
}

// IsZero reports whether the actor is like a new one.
func (a *Actor) IsZero() bool {
	return !a.EverOwned && a.Level == "" && reflect.ValueOf(a).Elem().IsZero()
}

// A Setting is one that overrides a class's, by the name that a policy gives it.
type Setting struct {
	Name  string
	Value float64
}

// A Link is what an actor holds for one connection.
type Link struct {
	Identity       string
	Hidden, Asleep bool
	Settings       []Setting
	// FormerGroups has those of HiddenFromRemoved that the connection was in.
	FormerGroups []uint64
}

// A Conn is what the game has said of a connection.
type Conn struct {
	Groups    []string
	Scope     uint32
	Bandwidth int32
	Viewers   []Viewer
}

// A Viewer is one that the game has set.
type Viewer struct {
	Target              uint64
	Position, Direction spatial.Vec3
}

// A Handle is a graph's name for an actor or a connection.
type Handle struct{ Index, Generation uint32 }

// Names turns handles into names that last. Each method returns zero if there is none.
type Names interface {
	ID(actor Handle) uint64
	Identity(conn Handle) string
}

// Handles is the reverse of [Names].
type Handles interface {
	Actor(id uint64) Handle
	Conn(identity string) Handle
}

// A Translator goes both ways.
type Translator interface {
	Names
	Handles
}

// A Follower hears what a graph is about to change. It must not change the graph.
type Follower interface {
	ActorChanges(Handle)
	ConnChanges(Handle)
	NodeFollower
	// Rechecks says that filters are to ask again about an actor, or a connection, or with neither about all.
	Rechecks(actor, conn Handle)
}

// Answers hears what one of the game's predicates has said.
type Answers func(predicate string, conn, actor Handle, allowed bool)

// An Oracle answers for the game's predicates where the game is absent.
type Oracle func(predicate string, conn, actor Handle) (allowed bool)

// A NodeFollower hears of what a built-in node has been told.
type NodeFollower interface {
	NodeChanges(actor Handle)
	VolumeChanges(node, volume string)
}
