package facts

import "github.com/repgraph/repgraph/spatial"

// A Key is the argument of the method that returns a [Graph]. Only code within this module can name its type.
type Key struct{ _ struct{} }

// In returns the part of a graph.Graph that is not promised to games.
func In(g interface{ Facts(Key) Graph }) Graph { return g.Facts(Key{}) }

// A Graph is a replication graph, as saves, clusters and captures see it.
type Graph interface {
	Saved
	Followed
	Mirror
}

// Saved is a graph that is saved or restored.
type Saved interface {
	// WatchFacts has f called before an actor's facts may change. Nil stops that.
	WatchFacts(f func(actor Handle))
	// ReadLastingFacts is ReadFacts less the groups and parents that a tear-off takes away as this frame ends, since a
	// restored world is past that.
	ReadLastingFacts(actor Handle, f *Actor, names Names) (mayHaveAny bool)
	// ReadFacts fills in a living actor's facts, which must be zero. If it returns false, they still are.
	ReadFacts(actor Handle, f *Actor, names Names) (mayHaveAny bool)
	// ConnFacts returns those of a connection that has not gone.
	ConnFacts(conn Handle, names Names) (f Conn)
	// CheckFacts returns an error if an actor cannot have some facts.
	CheckFacts(f *Actor) error
	// RestoreFacts gives a new actor facts that have passed CheckFacts, and makes the groups that they name. An actor
	// or a connection that they name and that is not there counts as one that has gone.
	RestoreFacts(actor Handle, f *Actor, handles Handles) error
	// RestoreConnFacts gives a connection some facts, and makes the groups that they name. It stays in the groups that
	// it is in.
	RestoreConnFacts(conn Handle, f *Conn, handles Handles) error
}

// Followed is a graph that holds the facts while others make the plans, as a game server's behind its gateways.
type Followed interface {
	// FollowFacts has f told of each actor and connection whose facts, route or settings may be about to change.
	FollowFacts(f Follower) (stop func())
	// SetRemote has a reserved connection count as one that has joined, though its plans are made elsewhere, or ends
	// that.
	SetRemote(on Handle, remote bool)
	// TakeRenewal reports whether RenewView has been called for a remote connection since it last did. A gateway's
	// graph sees the other causes for itself.
	TakeRenewal(on Handle) (called bool)
	// ViewFacts is ConnFacts with the connection's pawn. One whose pawn was destroyed has a viewer where that was.
	ViewFacts(conn Handle, names Names) (f Conn, pawn uint64)
	// RouteReach returns how far a living actor's route gives it to viewers, which is infinite unless each node culls,
	// and whether that gives it to any.
	RouteReach(actor Handle) (reach float64, isRouted bool)
	// StaysHeld reports whether a connection could hold a living actor for more than so many frames after it was last
	// relevant.
	StaysHeld(actor Handle, frames int) bool
	// Dependents returns an actor's dependents and riders.
	Dependents(actor Handle) []Handle
	// AppendViewerPositions appends where a connection's viewers were in the last step, or are if they have a living
	// target.
	AppendViewerPositions(positions []spatial.Vec3, on Handle) []spatial.Vec3
	// Relatives returns the actors that one rides on, depends on or is owned by, and those that do so to it.
	Relatives(actor Handle) []Handle
	// IsTearingOff reports whether the next step is an actor's last.
	IsTearingOff(actor Handle) bool
	// FollowerOf returns the graph's followers as one, or nil, and the name by which those know a node. It fails if
	// there is a follower and the node has no name.
	FollowerOf(node any) (f NodeFollower, name string, err error)
	// NoteInNode says that what the game has told one of an actor changes.
	NoteInNode(actor Handle)
}

// A Mirror is a graph that has some of another's actors. Each method changes only what differs, so that
// nothing else is disturbed.
type Mirror interface {
	// DropOtherParents ends an actor's dependencies on all but some parents. Done for each actor before MirrorFacts
	// for any, it leaves no cycle on the way.
	DropOtherParents(actor Handle, keep []uint64, names Names)
	// MirrorFacts replaces an actor's facts, but for its being torn off. Their Owner is the end of the chain. An actor
	// or a connection that is not there is left out.
	MirrorFacts(actor Handle, f *Actor, both Translator) error
	// MirrorDormancy is SetDormancy from any mode.
	MirrorDormancy(actor Handle, dormancy uint8) error
	// MirrorOwnDormancy is MirrorDormancy for a living actor and the mode that its facts name, which is its class's if
	// they name none.
	MirrorOwnDormancy(actor Handle, name string) error
	// MirrorConnFacts replaces a connection's facts.
	MirrorConnFacts(conn Handle, f *Conn, handles Handles) error
	// Park takes an actor off its route, or puts it back. Connections that hold a parked actor go on as they would if
	// it were out of range.
	Park(actor Handle, parked bool)
	// Withdraw says that an actor which is about to be destroyed lives on elsewhere, so its leaves have the reason
	// Relevancy.
	Withdraw(actor Handle)
	// MirrorTornOff is for an actor whose last frame has passed elsewhere. If that was before it was spawned here, it
	// does not get another from a node that has torn it off again.
	MirrorTornOff(actor Handle, isNew bool)
	// GroupIsInUse reports whether a group has a member, an actor or a veto.
	GroupIsInUse(name string) bool
	// MirrorRecheck has every filter ask again about an actor, or about a connection, or with neither about
	// everything.
	MirrorRecheck(actor, on Handle)
	// ProlongView has a connection's first view, or the renewal of its view, take in all that is relevant in the next
	// step too.
	ProlongView(on Handle, first, renewal bool)
}
