package graph

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
)

// The exported methods of this file are for capturing a match, and for playing it again under
// another policy. They are no part of the API.

// WatchRechecks is for repgraph's own captures. It has f told of each recheck of a filter. Nil stops that.
func (g *Graph) WatchRechecks(f facts.Rechecks) { g.rechecks = f }

func (g *Graph) noteRecheck(a Actor, on Conn) {
	if g.rechecks != nil {
		g.rechecks(facts.Handle(a), facts.Handle(on))
	}
}

// RecheckFilters is for repgraph's own captures. It has every filter ask again about an actor, about
// a connection or, if both are zero, about everything.
func (g *Graph) RecheckFilters(actor, on facts.Handle) {
	if g.canWrite(Actor(actor)) {
		g.rewriteSlots(actor.Index)
	}
	if c := g.conn(Conn(on)); c != nil {
		c.reask = true
	}
	for i := 0; actor == (facts.Handle{}) && on == actor && i < len(g.conns); i++ {
		if c := g.conns[i]; c != nil {
			c.reask = true
		}
	}
}

// MirrorOwnDormancy is for repgraph's own captures. It is [Graph.MirrorDormancy] for a living
// actor and the mode that its facts name, which is its class's if they name none.
func (g *Graph) MirrorOwnDormancy(actor facts.Handle, name string) error {
	mode := g.details[actor.Index].class.Dormancy
	if name != "" {
		i := slices.Index(dormancyNames[:], name)
		if i < 0 {
			return fmt.Errorf("%w: there is no dormancy %.40q", ErrUnknown, name)
		}
		mode = Dormancy(i)
	}
	return g.MirrorDormancy(actor, mode)
}
