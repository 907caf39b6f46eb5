package replication

import (
	"errors"
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/replication/internal/viewers"
)

// IsSeen reports whether the last Send found the actor, or a subobject's actor, relevant to any
// connection that is still there. A replay that records everything is no viewer.
func (h AnyActor) IsSeen() bool { return len(h.viewers()) > 0 }

// SeenBy yields the connections that make [AnyActor.IsSeen] true. The loop may kick them.
func (h AnyActor) SeenBy() iter.Seq[*Conn] {
	return func(yield func(*Conn) bool) {
		for _, handle := range append(make([]graph.Conn, 0, 16), h.viewers()...) {
			if c := h.server().ConnOf(handle); c != nil && !yield(c) {
				return
			}
		}
	}
}

// Seen yields the class's living actors that had a viewer at the end of the last Send, and takes
// no time for the rest. The loop may spawn and destroy.
func (c *Class[T]) Seen(s *Server) iter.Seq[Actor[T]] {
	return func(yield func(Actor[T]) bool) {
		for o := range s.seenIn(s.classOf(&c.def)) {
			if !yield(actorOf[T](s, o)) {
				return
			}
		}
	}
}

// OnSeen has f called at the end of each Send in which one of the class's actors has gained its
// first viewer. It calls f at once for those that are seen already.
func (c *Class[T]) OnSeen(s *Server, f func(Actor[T])) {
	s.onSeen(s.classOf(&c.def), func(o *store.Object) { f(actorOf[T](s, o)) })
}

// OnUnseen has f called at the end of each Send in which one of the class's actors has lost its
// last viewer. An actor starts unseen, with no call, and there is none for one that is destroyed.
func (c *Class[T]) OnUnseen(s *Server, f func(Actor[T])) {
	s.onUnseen(s.classOf(&c.def), func(o *store.Object) { f(actorOf[T](s, o)) })
}

// A sight is who sees one class's actors. It is kept from the first time that the game asks.
type sight struct {
	viewers.Tally
	onSeen, onUnseen []func(*store.Object)
}

func (h AnyActor) viewers() []graph.Conn {
	if !h.Alive() {
		return nil
	}
	return h.server().sightOf(h.o.Root().Class()).Of(h.InGraph())
}

func (s *Server) sightOf(class *store.Class) *sight {
	if s.sights == nil {
		s.sights = make([]*sight, len(s.world.Classes()))
	}
	if known := s.sights[class.Number()]; known != nil {
		return known
	}
	fresh := new(sight)
	s.sights[class.Number()] = fresh
	var err error
	switch def := class.Def(); {
	case def.Subobject:
		err = errors.New("it is a class of subobjects; ask who sees their actors")
	case s.driver.spotter == nil:
		err = unsupported("word of who sees an actor")
	default:
		err = s.driver.spotter.WatchSightings(def.Name, fresh.Note)
	}
	if err != nil {
		s.Report(&fault.Fault{Class: class.Def().Name, Err: err})
	}
	fresh.Settle(func(graph.Actor, bool) {})
	return fresh
}

// seenIn takes a class that is nil if that has been reported, as do onSeen and onUnseen.
func (s *Server) seenIn(class *store.Class) iter.Seq[*store.Object] {
	return func(yield func(*store.Object) bool) {
		if class == nil {
			return
		}
		for _, a := range s.sightOf(class).Seen() {
			if h, alive := s.ActorOf(a); alive && !h.IsGhost() && !yield(h.o) {
				return
			}
		}
	}
}

func (s *Server) onSeen(class *store.Class, hook func(*store.Object)) {
	if class == nil {
		return
	}
	sight := s.sightOf(class)
	sight.onSeen = append(sight.onSeen, hook)
	for o := range s.seenIn(class) {
		s.log.Run("OnSeen", func() { hook(o) })
	}
}

func (s *Server) onUnseen(class *store.Class, hook func(*store.Object)) {
	if class != nil {
		sight := s.sightOf(class)
		sight.onUnseen = append(sight.onUnseen, hook)
	}
}

// settleSights tells the game of the frame's first and last viewers.
func (s *Server) settleSights() {
	for _, sight := range s.sights {
		if sight == nil {
			continue
		}
		sight.Settle(func(a graph.Actor, seen bool) {
			name, hooks := "OnUnseen", sight.onUnseen
			if seen {
				name, hooks = "OnSeen", sight.onSeen
			}
			for _, hook := range hooks {
				if h, alive := s.ActorOf(a); alive && !h.IsGhost() {
					s.log.Run(name, func() { hook(h.o) })
				}
			}
		})
	}
}
