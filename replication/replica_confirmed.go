package replication

import "github.com/repgraph/repgraph/internal/layout"

// Confirmed is a replica's state as the server had it in one frame.
type Confirmed[T any] struct {
	_ struct{}

	// State is a shallow copy, without what the client wrote through [Replica.Edit].
	State T
	// Frame is the last in which the actor is known to have had that state. It is zero
	// for a replica that has not entered.
	Frame uint64
	// Exact says that the floats are the server's own, and not quantized.
	Exact bool
	// Teleported is the frame in which the actor's last teleport arrived, or zero.
	Teleported uint64
	// Carrier is the actor to which the state is relative, or zero.
	Carrier ID
}

// Confirmed returns what the server has last said of the replica.
//
// If the client samples an [Input] and the replica is an [Autonomous] actor, the first
// call asks the server for more: to confirm the state even while that does not change, and
// to send its floats exactly. It does so for the last four such actors.
func (r Replica[T]) Confirmed() Confirmed[T] {
	var c Confirmed[T]
	if r.isUsable() {
		c.Frame, c.Teleported, c.Exact = r.r.Confirmed(layout.PtrTo(&c.State))
		c.Carrier = r.r.CarrierID()
	}
	return c
}
