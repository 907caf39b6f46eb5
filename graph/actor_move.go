package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/spatial"
)

// Move sets an actor's position, which counts as a change. An invalid position
// is refused, and the actor keeps its last good one.
func (g *Graph) Move(a Actor, to spatial.Vec3) error {
	_, err := g.MoveAll([]Move{{a, to}})
	return err
}

// A Move is one of those given to [Graph.MoveAll].
type Move struct {
	Actor Actor
	To    spatial.Vec3
}

// MoveAll is [Graph.Move] for each in turn, and quicker. It stops at the first
// that fails, and returns how many it made.
func (g *Graph) MoveAll(moves []Move) (done int, err error) {
	for i := range moves {
		m := &moves[i]
		if !g.canWrite(m.Actor) || !m.To.Valid() {
			return i, g.refuse(*m)
		}
		if actor := &g.actors[m.Actor.Index]; m.To != actor.position {
			actor.position, actor.movedAt = m.To, uint32(g.frame)
			for p := range g.places(m.Actor.Index) {
				g.changes.moves.add(p)
			}
		}
		g.change(m.Actor.Index)
	}
	return len(moves), nil
}

func (g *Graph) refuse(m Move) error {
	if err := g.writable(m.Actor); err != nil {
		return err
	}
	return fmt.Errorf("%v: %w", m.Actor, invalidPosition("position", m.To))
}
