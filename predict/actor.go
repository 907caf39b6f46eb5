package predict

import (
	"maps"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication"
)

// An Actor is the prediction of what a client plays, such as its pawn or its vehicle.
// Its methods belong on the client's goroutine, and each first catches up with the inputs.
type Actor[T any] struct {
	client  *replication.Client
	class   *replication.Class[T]
	replica replication.Replica[T]
	future  timeline[T]

	carrier  replication.ID // in whose terms the timeline is
	handover handover[T]

	// exact says that the timeline starts from the server's own floats, so a difference is real.
	exact       bool
	corrections map[string]int
}

// New predicts the replica of a class that a client plays: its pawn, or else one whose role is
// [replication.Autonomous]. It follows the client from one such actor to the next, and over
// later connections.
//
// Step must do what the server does with a frame's input. It may be called many times for a frame.
func New[T, I any](
	client *replication.Client, class *replication.Class[T], input *replication.Input[I], step func(*T, replication.InputFrame[I]),
) *Actor[T] {
	a := &Actor[T]{client: client, class: class, corrections: map[string]int{}}
	a.future = newTimeline(newShape[T](layout.Autonomous), client, func(state *T, frame uint64, replayed bool) {
		in := input.At(client, frame)
		in.Replayed = replayed
		step(state, in)
	})
	return a
}

// Replica returns the one that is predicted. If the client plays none, it is not present.
func (a *Actor[T]) Replica() replication.Replica[T] {
	a.update()
	return a.replica
}

// Get returns a shallow copy of the state after the client's last input, for the game's
// logic. If the client plays no actor, it is zero.
func (a *Actor[T]) Get() T {
	a.update()
	return a.future.newest()
}

// Smooth is [Actor.Get] for drawing. It moves evenly from one frame to the next, and eases
// corrections out, unless the server has teleported the actor. A rider's is in the world's terms.
func (a *Actor[T]) Smooth() T {
	a.update()
	if !a.replica.Present() {
		return a.future.newest()
	}
	frame, share := a.client.InputClock()
	now := (float64(frame) + share) / float64(a.client.TickRate())
	return a.handover.draw(a.future.Layout, a.replica.ToWorld(a.future.smooth()), now)
}

// Corrections counts, for each field, the times that the server's value has differed from the
// one predicted by more than a step of its quantization.
func (a *Actor[T]) Corrections() map[string]int {
	a.update()
	return maps.Clone(a.corrections)
}

func (a *Actor[T]) update() {
	if a.future.stepping != 0 {
		return // the step function is asking
	}
	if played := a.played(); played != a.replica {
		a.replica, a.handover = played, handover[T]{}
		a.future.clear()
	}
	if !a.replica.Present() {
		return
	}
	confirmed := a.replica.Confirmed()
	if confirmed.Teleported != a.future.teleported {
		a.handover = handover[T]{}
	}
	boards := confirmed.Carrier != a.carrier
	if boards {
		a.carrier, a.handover.due, a.exact = confirmed.Carrier, true, false
	}
	if !a.future.isRunning() {
		// If its last record is old, the actor has been at rest.
		a.future.start(confirmed.State, max(confirmed.Frame, a.client.Frame()))
		a.future.confirmed, a.future.teleported, a.exact = confirmed.Frame, confirmed.Teleported, false
	}
	if wrong, taken := a.future.confirm(confirmed); taken {
		for _, field := range wrong {
			if a.exact {
				a.corrections[field]++
			}
		}
		a.exact = confirmed.Exact || a.exact && len(wrong) == 0
	}
	if boards {
		a.future.easing.clear()
	}
	a.future.advance()
}

// played returns the replica to predict.
func (a *Actor[T]) played() replication.Replica[T] {
	isPlayed := func(r replication.Replica[T]) bool {
		return r.Present() && !r.Stale() && r.Role() == replication.Autonomous
	}
	if pawn := a.class.PawnReplica(a.client); isPlayed(pawn) {
		return pawn
	}
	if isPlayed(a.replica) {
		return a.replica
	}
	for r := range a.class.Replicas(a.client) {
		if isPlayed(r) {
			return r
		}
	}
	return replication.Replica[T]{}
}
