package replication

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Predicate names a function for a policy's filter nodes. It is [policy.WithPredicate]
// in a server's own terms, and says whether a connection may get an actor.
func Predicate(name string, allow func(*Conn, AnyActor) bool) policy.Option {
	return policy.WithPredicate(name, graphPredicate(name, allow))
}

func graphPredicate(name string, allow func(*Conn, AnyActor) bool) func(*graph.Graph, graph.Conn, graph.Actor) bool {
	return func(g *graph.Graph, conn graph.Conn, actor graph.Actor) bool {
		s, ok := g.Data().(*Server)
		if !ok {
			panic(fmt.Sprintf("the predicate %q is for a server's graph; use policy.WithPredicate", name))
		}
		c, o := s.ConnOf(conn), s.world.Actor(store.Handle(actor))
		// One that was destroyed in this frame can still be read, for the sake of its last calls.
		return c != nil && o != nil && allow(c, AnyActor{o, o.Generation()})
	}
}

// Predicate is the function [Predicate] for a filter that gets only this class. A
// policy that sends any other to the filter, by its route or for want of one, is
// refused. An actor that gets there in another way is hidden by it, and is a fault.
func (c *Class[T]) Predicate(name string, allow func(*Conn, Actor[T]) bool) policy.Option {
	return policy.WithClassPredicate(name, c.Name(), graphPredicate(name, func(conn *Conn, h AnyActor) bool {
		actor, ok := c.Of(h)
		if !ok {
			panic(fmt.Sprintf("the predicate %q is for class %q, and its filter was given an actor of class %q", name, c.Name(), h.Class()))
		}
		return allow(conn, actor)
	}))
}
