package rewind

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication"
)

// Config holds a history's settings.
type Config struct {
	// Limit is how far back a client can be taken to have drawn an actor, whatever it claims.
	// Zero means one second, and the most is a minute.
	Limit time.Duration
}

// A History keeps the recent states of one class of actors or subobjects. Like its server, it is
// for the game's goroutine.
type History[T any] struct {
	server *replication.Server
	class  *replication.Class[T]
	core   introspect.History
	state  *T // kept, so that a question allocates nothing
}

// New starts to keep the history of a class on a server.
func New[T any](server *replication.Server, class *replication.Class[T], config Config) (*History[T], error) {
	if config.Limit < 0 || config.Limit > time.Minute {
		return nil, fmt.Errorf("rewind: a Limit of %v is not between zero and a minute", config.Limit)
	}
	core, err := server.Tools(introspect.Key{}).KeepHistory(class.Name(), reflect.TypeFor[T](), cmp.Or(config.Limit, time.Second))
	if err != nil {
		return nil, fmt.Errorf("rewind: %w", err)
	}
	return &History[T]{server: server, class: class, core: core, state: new(T)}, nil
}

// Of returns an actor's state as a connection's client drew it, when its
// [replication.Client.DrawnTime] was drawn. It reports false if the actor had yet to be spawned
// then, or has been destroyed since. With a nil connection, it is the state at that very time.
//
// The state is blended as by [replication.Replica.Smooth], and a rider's is in the world's terms.
// It is a shallow copy, so do not write to its slices and maps.
func (h *History[T]) Of(actor replication.Actor[T], conn *replication.Conn, drawn time.Duration) (state T, ok bool) {
	var by graph.Conn
	if conn != nil {
		by = conn.InGraph()
	}
	if !h.core.AsDrawn(actor.ID(), by, drawn, layout.PtrTo(h.state)) {
		return state, false
	}
	return *h.state, true
}

// AsDrawn yields each actor of the class for which [History.Of] has a state, with that state.
// It does not ask whether the client is sent the actor. The loop may edit and destroy, but in a world of
// several game servers it also has ghosts.
func (h *History[T]) AsDrawn(conn *replication.Conn, drawn time.Duration) iter.Seq2[replication.Actor[T], T] {
	return func(yield func(replication.Actor[T], T) bool) {
		for actor := range h.class.WithGhosts(h.server) {
			if state, ok := h.Of(actor, conn, drawn); ok && !yield(actor, state) {
				return
			}
		}
	}
}

// Close stops the history, which then has no states. One that lasts as long as its server needs none.
func (h *History[T]) Close() { h.core.Close() }
