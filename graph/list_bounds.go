package graph

import (
	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/spatial"
)

// isOutOfBounds reports whether the block's list must hear of a move to a position.
func (b *block) isOutOfBounds(p spatial.Vec3) bool {
	low, high := &b.bounds.Min, &b.bounds.Max // Contains would copy them
	return b.reportsMoves && (p.X < low.X || high.X < p.X || p.Y < low.Y || high.Y < p.Y || p.Z < low.Z || high.Z < p.Z)
}

// reportBoundsExits calls OnMove for the actors that have moved out of their lists'
// bounds. What those calls move is reported in the next step.
func (g *Graph) reportBoundsExits() {
	for _, a := range g.changes.boundsExits {
		if !g.Alive(a) {
			continue
		}
		g.actors[a.Index].set(outOfBounds, false)
		for p := range g.places(a.Index) {
			if p.block.isOutOfBounds(g.actors[a.Index].position) {
				g.changes.exitScratch = append(g.changes.exitScratch, boundsExit{a, p.block.list})
			}
		}
	}
	g.changes.boundsExits = scratch.Emptied(g.changes.boundsExits, g.frame)
	for rest := g.changes.exitScratch; len(rest) > 0; {
		rest = g.callOnMove(rest)
	}
	clear(g.changes.exitScratch)
	g.changes.exitScratch = scratch.Emptied(g.changes.exitScratch, g.frame)
}

// A boundsExit is an actor's move out of one list's bounds.
type boundsExit struct {
	actor Actor
	from  *List
}

// callOnMove returns the exits that are left, if one of the calls panics.
func (g *Graph) callOnMove(exits []boundsExit) (rest []boundsExit) {
	defer g.faults.catch("a list's OnMove")
	for i, e := range exits {
		rest = exits[i+1:]
		if e.from.Has(e.actor) {
			e.from.config.OnMove(e.actor)
		}
	}
	return nil
}
