package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/spatial"
)

// Move sets an actor's position, which counts as a change. An invalid position
// is refused, and the actor keeps its last good one.
func (g *Graph) Move(a Actor, to spatial.Vec3) error {
	if err := g.reposition(a, to); err != nil {
		return err
	}
	g.change(a.Index)
	return nil
}

func (g *Graph) reposition(a Actor, to spatial.Vec3) error {
	if err := g.writable(a); err != nil {
		return err
	}
	if !to.Valid() {
		return fmt.Errorf("%v: %w", a, invalidPosition("position", to))
	}
	if actor := &g.actors[a.Index]; to != actor.position {
		actor.position, actor.movedAt = to, uint32(g.frame)
		for p := range g.places(a.Index) {
			g.changes.moves.add(p)
		}
		if actor.is(indexed) {
			g.moveInIndex(a, to)
		}
	}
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
	for done < len(moves) {
		done += g.moveSimply(moves[done:])
		if done == len(moves) {
			break
		}
		if err := g.Move(moves[done].Actor, moves[done].To); err != nil {
			return done, err
		}
		done++
	}
	return done, nil
}

// moveSimply makes moves for as long as each is of an actor in one list and no index, whose
// changes wait for nothing. It returns how many it made.
func (g *Graph) moveSimply(moves []Move) (done int) {
	for ; done < len(moves); done++ {
		m := &moves[done]
		if !g.canWrite(m.Actor) || !m.To.Valid() {
			break
		}
		actor := &g.actors[m.Actor.Index]
		if actor.block == nil || actor.is(delayed|perConnPeriod|inManyLists|indexed) || m.To == actor.position {
			break
		}
		actor.position, actor.movedAt, actor.publishedAt = m.To, uint32(g.frame), g.frame
		g.changes.moves.add(place{actor.block, actor.slot})
		g.markDirty(place{actor.block, actor.slot}, actor.updateCost)
	}
	return done
}
