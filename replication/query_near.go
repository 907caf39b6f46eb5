package replication

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// Near yields the class's actors that are at most radius from a point, nearest first, whether
// or not anyone sees them. Each counts as where it was in the world at the last Send, or where
// it has been spawned since. The loop may spawn, destroy and search.
//
// A class's first search indexes it. After that, the cost follows the size of the answer.
func (c *Class[T]) Near(s *Server, centre spatial.Vec3, radius float64) iter.Seq[Actor[T]] {
	return func(yield func(Actor[T]) bool) {
		for h := range s.near(s.classOf(&c.def), graph.Search{Centre: centre, Radius: radius}) {
			if !yield(actorOf[T](s, h.o)) {
				return
			}
		}
	}
}

// Around is [Class.Near] from where an actor now is in the world. It leaves out that actor and,
// if it is in a scope, those in other scopes. Around a stale handle there is nothing.
func (c *Class[T]) Around(actor ActorHandle, radius float64) iter.Seq[Actor[T]] {
	return func(yield func(Actor[T]) bool) {
		if actor == nil || !actor.object().Alive() {
			return
		}
		middle := actor.object()
		s := middle.server()
		for h := range s.near(s.classOf(&c.def), middle.searchAround(radius)) {
			if h.o != middle.o.Root() && !yield(actorOf[T](s, h.o)) {
				return
			}
		}
	}
}

// Near is [Class.Near] for the actors of every class that has a position.
func (s *Server) Near(centre spatial.Vec3, radius float64) iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		s.search(s.world.Classes(), graph.Search{Centre: centre, Radius: radius}, yield)
	}
}

func (h AnyActor) searchAround(radius float64) graph.Search {
	search := graph.Search{Centre: h.WorldPosition(), Radius: radius}
	if searcher := h.server().driver.searcher; searcher != nil {
		search.Scope = searcher.Scope(h.InGraph())
	}
	return search
}

// near searches one class, which is nil if that has been reported.
func (s *Server) near(class *store.Class, search graph.Search) iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		switch {
		case class == nil:
		case !isSearchable(class):
			s.Report(inCall("Near", &fault.Fault{Class: class.Def().Name, Err: errors.New("only actors with a field tagged position can be found")}))
		default:
			s.search([]*store.Class{class}, search, yield)
		}
	}
}

func isSearchable(class *store.Class) bool { return class.HasPosition() && !class.Def().Subobject }

// search has the whole answer before it yields any, so that the loop may change the world.
func (s *Server) search(classes []*store.Class, search graph.Search, yield func(AnyActor) bool) {
	var found []graph.Neighbour
	if last := len(s.spareAnswers) - 1; last >= 0 {
		found, s.spareAnswers = s.spareAnswers[last], s.spareAnswers[:last]
	}
	defer func() { s.spareAnswers = append(s.spareAnswers, found[:0]) }()

	found, err := s.driver.appendNear(found, classes, search)
	if err != nil {
		s.Report(inCall("Near", err))
		return
	}
	slices.SortFunc(found, func(a, b graph.Neighbour) int {
		if a.DistanceSq == b.DistanceSq {
			return cmp.Compare(a.Actor.Index, b.Actor.Index)
		}
		return cmp.Compare(a.DistanceSq, b.DistanceSq)
	})
	for _, n := range found {
		if h, alive := s.ActorOf(n.Actor); alive && !yield(h) {
			return
		}
	}
}

func (d *driver) appendNear(found []graph.Neighbour, classes []*store.Class, search graph.Search) (_ []graph.Neighbour, err error) {
	if d.searcher == nil {
		return found, unsupported("index to search")
	}
	for i := 0; i < len(classes) && err == nil; i++ {
		if isSearchable(classes[i]) {
			search.Class = classes[i].Def().Name
			found, err = d.searcher.AppendNear(found, search)
		}
	}
	return found, err
}
