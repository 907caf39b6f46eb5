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
