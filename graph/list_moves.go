package graph

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/spatial"
)

// A move only marks its actor's slots. The step then files the moves a block at a time,
// so that each block is fetched once, and by any worker.

// movedBlocks lists those that have moves to file.
type movedBlocks struct {
	blocks []*block
	exits  []boundsExit // scratch
}

// A boundsExit is an actor's move out of one list's bounds.
type boundsExit struct {
	actor Actor
	from  *List
}

func (m *movedBlocks) add(p place) {
	b := p.block
	b.moved |= 1 << (p.slot & 63)
	if !b.hasMoves {
		b.hasMoves = true
		m.blocks = append(m.blocks, b)
	}
}

// countExits returns how many of the moves that have been filed left their bounds.
func (m *movedBlocks) countExits() (n int) {
	for _, b := range m.blocks {
		n += bits.OnesCount64(b.exited)
	}
	return n
}

// fileMoves brings the blocks' columns up to date, and finds the actors that are out of bounds.
func (g *Graph) fileMoves() {
	for _, b := range g.changes.moves.blocks {
		if b.columns != nil {
			g.changes.touched.add(b)
		}
	}
	g.pool.fileMoves(len(g.changes.moves.blocks))
}

func (b *block) fileMoves(actors []actor) {
	b.exited = 0
	for slot := range slotsOf(b.moved) {
		at := &actors[b.actors[slot].Index].position
		if b.columns != nil {
			b.locate(slot, *at)
		}
		if b.isOutOfBounds(at) {
			b.exited |= 1 << slot
		}
	}
}

// isOutOfBounds reports whether the block's list must hear of a move to a position.
func (b *block) isOutOfBounds(p *spatial.Vec3) bool {
	low, high := &b.bounds.Min, &b.bounds.Max // Contains would copy them
	return b.reportsMoves && (p.X < low.X || high.X < p.X || p.Y < low.Y || high.Y < p.Y || p.Z < low.Z || high.Z < p.Z)
}

// reportBoundsExits finishes with the moves that have been filed, and calls OnMove for
// those that left their lists' bounds. What those calls move is reported in the next step.
func (g *Graph) reportBoundsExits() {
	m := &g.changes.moves
	for _, b := range m.blocks {
		for slot := range slotsOf(b.exited) {
			m.exits = append(m.exits, boundsExit{b.actors[slot], b.list})
		}
		b.moved, b.hasMoves = 0, false
	}
	clear(m.blocks)
	m.blocks = scratch.Emptied(m.blocks, g.frame)
	for rest := m.exits; len(rest) > 0; {
		rest = g.callOnMove(rest)
	}
	clear(m.exits)
	m.exits = scratch.Emptied(m.exits, g.frame)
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
