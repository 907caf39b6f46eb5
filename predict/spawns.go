package predict

import (
	"iter"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication"
)

// An Origin tells a client which of its inputs led to an actor. Embed one in the state of a
// class whose spawns are predicted. Only the owner is sent it, so for other clients it is zero.
type Origin struct {
	InputFrame uint64 `rep:"once,to=owner,max=281474976710655"` // the bound makes it a number in TypeScript
}

func (o *Origin) origin() *Origin { return o }

// HasOrigin is met by a pointer to a struct that embeds an [Origin].
type HasOrigin[T any] interface {
	*T
	origin() *Origin
}

// Spawn is the server's half of [Spawns.Add]. It spawns an actor for a connection's input
// of this frame, and makes the connection its owner.
func Spawn[T any, P HasOrigin[T]](
	server *replication.Server, conn *replication.Conn, class *replication.Class[T], state T,
) replication.Actor[T] {
	P(&state).origin().InputFrame = server.Frame()
	actor := class.Spawn(server, state)
	if actor.Alive() {
		server.Report(actor.SetOwner(conn))
	}
	return actor
}

// Spawns are the actors of one class that a client's inputs have led to, such as its
// rockets. Each is shown from the moment of its input, ahead of the server as the player is.
type Spawns[T any] struct {
	client *replication.Client
	player player
	shape  shape
	origin func(*T) *Origin
	step   func(*T, uint64, bool)
	all    []*Spawned[T]
}

// A player is an [Actor] of any class.
type player interface {
	update()
	// inputFrame returns the frame whose input the game is making or acting on.
	inputFrame() (frame uint64, replayed bool)
}

func (a *Actor[T]) inputFrame() (frame uint64, replayed bool) {
	if a.future.stepping != 0 {
		return a.future.stepping, a.future.replaying
	}
	made, _ := a.client.InputClock()
	return made + 1, false
}

// NewSpawns predicts the actors of a class that a player launches. Step must do what the
// server does with one of them in each frame after that of its spawn.
func NewSpawns[T, A any, P HasOrigin[T]](player *Actor[A], class *replication.Class[T], step func(state *T, seconds float64)) *Spawns[T] {
	client := player.client
	s := &Spawns[T]{
		client: client, player: player, shape: newShape[T](layout.Simulated),
		origin: func(state *T) *Origin { return P(state).origin() },
		step:   func(state *T, _ uint64, _ bool) { step(state, 1/float64(client.TickRate())) },
	}
	class.OnEnter(client, s.match)
	client.OnDisconnect(func(error) { s.withdraw(func(*Spawned[T]) bool { return true }) })
	return s
}

// Add shows an actor that the server will [Spawn] for the present input. Call it from the
// player's step function, or from the one that makes the input. While a frame is being
// replayed, it does nothing and returns nil.
func (s *Spawns[T]) Add(state T) *Spawned[T] {
	frame, replayed := s.player.inputFrame()
	if replayed {
		return nil
	}
	s.prune()
	s.origin(&state).InputFrame = frame
	return s.add(state, frame)
}

func (s *Spawns[T]) add(state T, frame uint64) *Spawned[T] {
	spawned := &Spawned[T]{frame: frame, future: newTimeline(s.shape, s.client, s.step)}
	spawned.future.start(state, frame)
	s.all = append(s.all, spawned)
	return spawned
}

// match gives a replica to the first spawn of its frame that has none, or else to a new one.
func (s *Spawns[T]) match(r replication.Replica[T]) {
	confirmed := r.Confirmed()
	frame := s.origin(&confirmed.State).InputFrame
	if frame == 0 {
		return
	}
	s.player.update()
	s.prune()
	i := slices.IndexFunc(s.all, func(spawned *Spawned[T]) bool { return spawned.frame == frame && !spawned.matched })
	if i < 0 {
		i = len(s.all)
		s.add(confirmed.State, confirmed.Frame).frame = frame
	}
	s.all[i].replica, s.all[i].matched = r, true
}

// prune forgets those whose replicas have left, and withdraws those that should have come.
func (s *Spawns[T]) prune() {
	// This leaves time for a lost packet to be sent again.
	patience := 2*s.client.Stats().RTT + 100*time.Millisecond
	frames := uint64(patience.Seconds()*float64(s.client.TickRate())) + 1
	s.withdraw(func(spawned *Spawned[T]) bool {
		if spawned.matched {
			return !spawned.replica.Present()
		}
		return s.client.Frame() > spawned.frame+frames
	})
}

func (s *Spawns[T]) withdraw(isOver func(*Spawned[T]) bool) {
	s.all = slices.DeleteFunc(s.all, func(spawned *Spawned[T]) bool {
		spawned.over = isOver(spawned)
		return spawned.over
	})
}

// All yields those to draw, oldest first: the ones that await the server, and those of the
// server's that have the client's [Origin], predicted or not. Draw the class's other replicas as usual.
func (s *Spawns[T]) All() iter.Seq[*Spawned[T]] {
	return func(yield func(*Spawned[T]) bool) {
		s.player.update()
		s.prune()
		for _, spawned := range slices.Clone(s.all) {
			if !yield(spawned) {
				return
			}
		}
	}
}

// A Spawned is one of some [Spawns]. It stays the same one when the server's actor arrives.
type Spawned[T any] struct {
	// Data is the game's own, for such things as its model.
	Data any

	frame         uint64 // of its input
	future        timeline[T]
	replica       replication.Replica[T]
	matched, over bool
}

// Replica returns the server's actor. It is not present until that has arrived, or once it has left.
func (s *Spawned[T]) Replica() replication.Replica[T] { return s.replica }

// Withdrawn reports whether it has been given up, since the server spawned no such actor.
func (s *Spawned[T]) Withdrawn() bool { return s.over && !s.matched }

// Get returns a shallow copy of the state as of the client's last input.
func (s *Spawned[T]) Get() T {
	s.update()
	return s.future.newest()
}

// Smooth is [Spawned.Get] for drawing, as [Actor.Smooth] is.
func (s *Spawned[T]) Smooth() T {
	s.update()
	return s.future.smooth()
}

func (s *Spawned[T]) update() {
	if s.over || s.future.stepping != 0 {
		return
	}
	if s.replica.Present() {
		confirmed := s.replica.Confirmed()
		if !s.future.isRunning() {
			s.future.start(confirmed.State, confirmed.Frame)
		}
		s.future.confirm(confirmed)
	}
	if s.future.isRunning() {
		s.future.advance()
	}
}
