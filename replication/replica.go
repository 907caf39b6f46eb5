package replication

import (
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/replica"
)

// A Reason says why a replica left.
type Reason = graph.Reason

// The reasons for a leave.
const (
	Destroyed     = graph.Destroyed     // the game destroyed it; or removed or hid a subobject
	Relevancy     = graph.Relevancy     // it is out of range, or vetoed
	LevelUnloaded = graph.LevelUnloaded // the client unloaded its level
	TornOff       = graph.TornOff       // the copy is now the client's own
	Disconnected  = graph.Disconnected  // the connection ended
)

// A Role is what a client is to an actor. The server is always the authority.
type Role uint8

const (
	// Simulated is the role of a client that only shows the actor.
	Simulated Role = iota
	// Autonomous is the role of the client that plays the actor, and may predict it.
	Autonomous
)

func (r Role) String() string {
	if r == Autonomous {
		return "autonomous"
	}
	return "simulated"
}

// AnyReplica is a client's copy of an actor or a subobject of any class. It can
// still be read after it has left. Its methods are safe on the zero value.
type AnyReplica struct{ r *replica.Object }

// A Replica is an [AnyReplica] whose state is a T. [Class.ReplicaOf] makes one of the other.
type Replica[T any] struct {
	AnyReplica
	state *T
}

// replicaOf returns an object's handle or, for nil, the zero one.
func replicaOf[T any](r *replica.Object) Replica[T] {
	if r == nil {
		return Replica[T]{}
	}
	return Replica[T]{AnyReplica{r}, layout.As[T](r.State())}
}

// isUsable is false of an empty handle, and of one that was put together by hand.
func (r Replica[T]) isUsable() bool { return r.r != nil && r.r.State() == layout.PtrTo(r.state) }

// Get returns a shallow copy of the state.
func (r Replica[T]) Get() T { return *r.Edit() }

// Edit returns the state to be written to, as for prediction. What is written
// stays on this client, until the server next changes that field.
func (r Replica[T]) Edit() *T {
	if !r.isUsable() {
		return new(T)
	}
	return r.state
}

// Ref returns a reference to the replica's actor, for a command's argument.
func (r Replica[T]) Ref() Ref[T] { return Ref[T]{r.ID()} }

// ID returns the same number as [AnyActor.ID] on the server. For a placed replica
// it is zero until the server has first spoken of it.
func (r AnyReplica) ID() ID {
	if r.r == nil {
		return 0
	}
	return r.r.ID()
}

// Class returns the name of the replica's class.
func (r AnyReplica) Class() string {
	if r.r == nil {
		return ""
	}
	return r.r.Class().Def().Name
}

// State returns a pointer to the replica's struct, or nil.
func (r AnyReplica) State() any {
	if r.r == nil {
		return nil
	}
	return r.r.Value()
}

// Present reports whether the replica has entered and not left, or is placed in
// a loaded level and not destroyed. References to it then resolve.
func (r AnyReplica) Present() bool { return r.r.Present() }

// Stale reports whether the replica is not being updated: it is out of range and
// kept, or it is placed and has not entered. The actor may then be anywhere, in
// any state, or gone.
func (r AnyReplica) Stale() bool {
	return r.r != nil && r.r.Stale()
}

// Owned reports whether this client owns the actor.
func (r AnyReplica) Owned() bool { return r.r != nil && r.r.Owned() }

// Role returns what this client is to the actor.
func (r AnyReplica) Role() Role {
	if r.r != nil && r.r.Autonomous() {
		return Autonomous
	}
	return Simulated
}

// Parent returns what a subobject is attached to; for an actor, the zero value.
func (r AnyReplica) Parent() AnyReplica {
	if r.r == nil {
		return AnyReplica{}
	}
	return AnyReplica{r.r.Parent()}
}

// Subobjects yields those attached directly to the replica, oldest first.
func (r AnyReplica) Subobjects() iter.Seq[AnyReplica] {
	return func(yield func(AnyReplica) bool) {
		if r.r == nil {
			return
		}
		for _, part := range r.r.Children() {
			if !yield(AnyReplica{part}) {
				return
			}
		}
	}
}

// SetData keeps something of the game's with the replica, such as its model.
func (r AnyReplica) SetData(data any) {
	if r.r != nil {
		r.r.Data = data
	}
}

// Data returns what [AnyReplica.SetData] was given.
func (r AnyReplica) Data() any {
	if r.r == nil {
		return nil
	}
	return r.r.Data
}

// Replica returns the replica with an ID, if it is present.
func (c *Client) Replica(id ID) (AnyReplica, bool) {
	r := c.core.Find(id)
	return AnyReplica{r}, r != nil
}

// Replicas yields every replica that has entered and not left, class by class.
func (c *Client) Replicas() iter.Seq[AnyReplica] {
	return func(yield func(AnyReplica) bool) {
		for _, class := range c.core.Classes() {
			for _, r := range class.Objects() {
				if !yield(AnyReplica{r}) {
					return
				}
			}
		}
	}
}

// Replicas yields a client's replicas of the class that have entered and not left.
func (c *Class[T]) Replicas(client *Client) iter.Seq[Replica[T]] {
	return func(yield func(Replica[T]) bool) {
		for _, r := range client.core.Class(&c.def).Objects() {
			if !yield(replicaOf[T](r)) {
				return
			}
		}
	}
}

// Pawn returns the replica of the actor that the client possesses. If there is
// none, or it has yet to enter, the one returned is not present.
func (c *Client) Pawn() AnyReplica { return AnyReplica{c.core.Pawn()} }

// PawnReplica is [Client.Pawn] for a pawn of this class.
func (c *Class[T]) PawnReplica(client *Client) Replica[T] {
	pawn, _ := c.ReplicaOf(client.Pawn())
	return pawn
}

// OwnedReplica returns a replica of the class that the client owns: its pawn or
// else any, such as its inventory. If it owns none, the one returned is not
// present. It may search the class's replicas, so call it once a frame.
func (c *Class[T]) OwnedReplica(client *Client) Replica[T] {
	if pawn := c.PawnReplica(client); pawn.Present() {
		return pawn
	}
	for r := range c.Replicas(client) {
		if r.Owned() {
			return r
		}
	}
	return Replica[T]{}
}

// ReplicaOf gives a replica its type, if it is of this class.
func (c *Class[T]) ReplicaOf(r AnyReplica) (Replica[T], bool) {
	if r.r == nil || !r.r.Class().Def().Is(&c.def) {
		return Replica[T]{}, false
	}
	return replicaOf[T](r.r), true
}
