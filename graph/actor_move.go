package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/spatial"
)

// Move sets an actor's position, which counts as a change. An invalid position
// is refused, and the actor keeps its last good one.
func (g *Graph) Move(a Actor, to spatial.Vec3) error {
	if !g.canWrite(a) {
		return g.writable(a)
	}
	if !to.Valid() {
		return fmt.Errorf("%v: %w", a, invalidPosition("position", to))
	}
	if actor := &g.actors[a.Index]; to != actor.position {
		actor.position, actor.movedAt = to, uint32(g.frame)
		g.relocate(a)
	}
	g.change(a.Index)
	return nil
}

// A Move is one of those given to [Graph.MoveAll].
type Move struct {
	Actor Actor
	To    spatial.Vec3
}

// MoveAll is [Graph.Move] for each in turn, and quicker. It stops at the first
// that fails, and returns how many it made.
func (g *Graph) MoveAll(moves []Move) (done int, err error) {
	if g.disabled.Has(fastpath.InlineMoves) {
		return g.moveEach(moves)
	}
	const (
		batch  = 16
		cached = 1024 // so many blocks stay in the cache, and need no prefetching
	)
	if len(g.changes.touched.blocks) > cached {
		g.prefetchMoves(moves[:min(batch, len(moves))])
	}
	for done < len(moves) {
		end := len(moves)
		if len(g.changes.touched.blocks) > cached {
			end = min(done+batch, end)
			g.prefetchMoves(moves[end:min(end+batch, len(moves))])
		}
		done += g.moveInline(moves[done:end])
		if done < end {
			if err := g.Move(moves[done].Actor, moves[done].To); err != nil {
				return done, err
			}
			done++
		}
	}
	return done, nil
}

// moveEach is MoveAll's simple path.
func (g *Graph) moveEach(moves []Move) (done int, err error) {
	for i, m := range moves {
		if err := g.Move(m.Actor, m.To); err != nil {
			return i, err
		}
	}
	return len(moves), nil
}

// moveInline is Move for as long as it needs no call: while each actor is in one
// list, moves within its bounds, and has its changes published at once.
func (g *Graph) moveInline(moves []Move) int {
	if g.busy {
		return 0
	}
	for i := range moves {
		m := &moves[i]
		if int(m.Actor.Index) >= len(g.actors) {
			return i
		}
		actor := &g.actors[m.Actor.Index]
		b, to := actor.block, m.To
		if actor.generation != m.Actor.Generation || actor.flags&(alive|destroying|delayed|perConnPeriod|inManyLists) != alive ||
			b == nil || b.columns == nil || !b.touched || !to.Valid() || to == actor.position || b.isOutOfBounds(to) {
			return i
		}
		actor.position, actor.movedAt, actor.publishedAt = to, uint32(g.frame), g.frame
		b.dirty |= 1 << (actor.slot & 63)
		b.maxCost = max(b.maxCost, actor.updateCost)
		b.locate(actor.slot, to)
	}
	return len(moves)
}

// relocate tells an actor's lists where it is.
func (g *Graph) relocate(a Actor) {
	actor := &g.actors[a.Index]
	to := actor.position
	for p := range g.places(a.Index) {
		if p.block.columns != nil {
			g.changes.touched.add(p.block)
			p.block.locate(p.slot, to)
		}
		if p.block.isOutOfBounds(to) && !actor.is(outOfBounds) {
			actor.set(outOfBounds, true)
			g.changes.boundsExits = append(g.changes.boundsExits, a)
		}
	}
}
