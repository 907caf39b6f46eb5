package replication

import (
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/spatial"
)

// Carrier returns what the actor rides on. If there is nothing, or the client does not
// have it for the moment, the replica returned is not present.
func (r AnyReplica) Carrier() AnyReplica {
	if r.r == nil {
		return AnyReplica{}
	}
	return AnyReplica{r.r.Carrier()}
}

// Rides reports whether the actor rides on another, so that its position and its facing
// are relative to that one's.
func (r AnyReplica) Rides() bool { return r.r != nil && r.r.CarrierID() != 0 }

// WorldPosition returns where the actor, or a subobject's actor, is in the world by the
// latest states of it and of its carriers.
func (r AnyReplica) WorldPosition() spatial.Vec3 {
	if r.r == nil {
		return spatial.Vec3{}
	}
	return r.r.WorldTransform().Position
}

// InWorld is [Replica.Get] with a rider's position and facing in the world's terms.
func (r Replica[T]) InWorld() T {
	state := r.Get()
	if r.isUsable() {
		r.r.ToWorld(layout.PtrTo(&state))
	}
	return state
}

// ToWorld takes a state that is in the terms of [Replica.Get], such as a predicted one, and
// returns it in the world's, on the carrier as that is drawn.
func (r Replica[T]) ToWorld(state T) T {
	if r.isUsable() {
		r.r.ToDrawnWorld(layout.PtrTo(&state))
	}
	return state
}
