package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/spatial"
)

// An escape is a move that a list asked to hear of.
type escape struct {
	list  *List
	actor Actor
}

// Move sets an actor's position, which counts as a change. An invalid position
// is refused, and the actor keeps its last good one.
func (g *Graph) Move(a Actor, to spatial.Vec3) error {
	if !g.canWrite(a) {
		return g.writable(a)
	}
	if !to.Valid() {
		return fmt.Errorf("%v: %w", a, invalidPosition("position", to))
	}
	actor := &g.actors[a.Index]
	if to == actor.position {
		g.change(a.Index)
		return nil
	}
	actor.position, actor.movedAt = to, uint32(g.frame)
	if actor.is(gated | uneven | inManyLists) {
		g.relocate(a)
		g.change(a.Index)
	} else if actor.publishedAt = g.frame; !actor.is(moving) {
		actor.set(moving, true)
		g.news.moves = append(g.news.moves, a.Index)
	}
	return nil
}

// relocate tells an actor's lists where it is.
func (g *Graph) relocate(a Actor) {
	to := g.actors[a.Index].position
	for p := range g.places(a.Index) {
		if p.block.columns != nil {
			g.news.touched.add(p.block)
			p.block.locate(p.slot, to)
		}
		if p.block.reportsMoves && !p.block.encloses(to) {
			g.news.escapes = append(g.news.escapes, escape{p.block.list, a})
		}
	}
}

// applyMoves does the rest of the usual moves, all together. Movers are
// scattered over their blocks, and here it is known which are coming next.
func (g *Graph) applyMoves() {
	const lookAhead = 8
	moves, actors := g.news.moves, g.actors
	distant := len(moves) > 1<<12 // fewer stay in the cache
	for i, index := range moves {
		if distant && i+2*lookAhead < len(moves) {
			warmMove(&actors[moves[i+2*lookAhead]], &actors[moves[i+lookAhead]])
		}
		actor := &actors[index]
		actor.set(moving, false)
		b, to := actor.block, actor.position
		if b == nil || b.columns == nil || actor.is(inManyLists) {
			g.relocate(g.handle(index))
			g.markAllDirty(index)
			continue
		}
		g.markDirty(place{b, actor.slot}, actor.updateCost)
		if b.locate(actor.slot, to); b.reportsMoves && !b.encloses(to) {
			g.news.escapes = append(g.news.escapes, escape{b.list, g.handle(index)})
		}
	}
	g.news.moves = moves[:0]
}

// Position returns where an actor is.
func (g *Graph) Position(a Actor) spatial.Vec3 {
	if !g.Alive(a) {
		return spatial.Vec3{}
	}
	return g.actors[a.Index].position
}

// MovedWithin reports whether an actor has moved in the last so many frames,
// the one being built included.
func (g *Graph) MovedWithin(a Actor, frames int) bool {
	return g.Alive(a) && int64(uint32(g.frame)-g.actors[a.Index].movedAt) < int64(frames)
}

// SetExtents makes an actor a box that reaches halfSize from its position along
// each axis. Its distance then runs to the nearest point of that box.
func (g *Graph) SetExtents(a Actor, halfSize spatial.Vec3) error {
	if err := g.writable(a); err != nil {
		return err
	}
	if !spatial.Around(spatial.Vec3{}, halfSize).Valid() {
		return fmt.Errorf("%v: %w: extents %v; use 0 to %g on each axis", a, ErrInvalid, halfSize, spatial.MaxCoordinate)
	}
	g.extrasFor(a.Index).halfSize = halfSize
	g.actors[a.Index].set(boxed, halfSize != spatial.Vec3{})
	g.reshape(a)
	return nil
}

// Extents returns what [Graph.SetExtents] gave an actor; zero for a point.
func (g *Graph) Extents(a Actor) spatial.Vec3 {
	if x := g.extrasOf(a); x != nil {
		return x.halfSize
	}
	return spatial.Vec3{}
}

// distanceSq measures from an actor to the nearest of the viewpoints. With no
// viewpoint, it is infinite.
func (g *Graph) distanceSq(index uint32, flat bool, from []Viewpoint) float64 {
	actor, nearest := &g.actors[index], infinity
	for i := range from {
		eye, at := from[i].Position, actor.position
		if actor.is(boxed) {
			at = spatial.Around(at, g.details[index].extras.halfSize).Nearest(eye)
		}
		d := at.Sub(eye)
		if flat {
			d = g.config.Up.Flatten(d)
		}
		if dd := d.Dot(d); dd < nearest {
			nearest = dd
		}
	}
	return nearest
}

// reshape follows a change in how far, or where, an actor can be seen.
func (g *Graph) reshape(a Actor) {
	g.refile(a.Index)
	g.emit(Event{Kind: Reshaped, Actor: a})
}
