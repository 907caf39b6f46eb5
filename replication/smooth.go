package replication

import (
	"iter"
	"reflect"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/replica"
)

// DrawnTime returns the moment of [Server.Time] that the client draws, as of the last
// Receive. It trails the state that is arriving by the interpolation delay, and never
// runs backwards on one connection. Send it to a server that is to judge a shot.
func (c *Client) DrawnTime() time.Duration { return c.core.DrawnTime() }

// DrawnTime returns the moment at which the replica is drawn. That is [Client.DrawnTime],
// or earlier for an actor that is not sent in every frame.
func (r AnyReplica) DrawnTime() time.Duration {
	if r.r == nil {
		return 0
	}
	return r.r.DrawnTime()
}

// Smooth returns a shallow copy of the state as it was at [AnyReplica.DrawnTime].
// Positions, vectors, angles, quaternions and the numbers tagged smooth are blended
// between the updates around that moment, except across an [AnyActor.Teleport]. While
// updates are being lost, the position goes on for a quarter of a second, or at most a half.
//
// A rider's position and facing are in the world's terms, on its carrier as that is drawn.
//
// A client keeps the past of a class only from the first call of this or [Class.Drawn].
func (r Replica[T]) Smooth() T {
	state := r.Get()
	if r.isUsable() {
		r.r.Smooth(layout.PtrTo(&state))
	}
	return state
}

// Drawn yields the replicas of the class that are there at the moment that is drawn. Each
// joins them a little after it has entered, and stays for as long after it has left.
func (c *Class[T]) Drawn(client *Client) iter.Seq[Replica[T]] {
	drawn := client.core.Class(&c.def).Drawn()
	return func(yield func(Replica[T]) bool) {
		for r := range drawn {
			if !yield(replicaOf[T](r)) {
				return
			}
		}
	}
}

// HandleDrawn is [Call.Handle], but waits until the client draws the frame in which the call came.
func (c *Call[A]) HandleDrawn(client *Client, f func(args A)) {
	client.core.HandleDrawnCall(&c.def, func(_ *replica.Object, args reflect.Value) { f(*args.Interface().(*A)) })
}

// HandleDrawn is [ActorCall.Handle], but waits until the actor is drawn as it was when
// the call came. It may have left by then.
func (c *ActorCall[T, A]) HandleDrawn(client *Client, f func(actor Replica[T], args A)) {
	client.core.HandleDrawnCall(&c.def, func(r *replica.Object, args reflect.Value) { f(replicaOf[T](r), *args.Interface().(*A)) })
}
