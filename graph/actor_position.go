package graph

import (
	"fmt"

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
	const (
		stretch = 16
		cached  = 1024 // so many blocks stay in the cache, and need no prefetching
	)
	for done < len(moves) {
		end := len(moves)
		if len(g.news.touched.blocks) > cached {
			end = min(done+stretch, end)
			g.warmMoves(moves[end:min(end+stretch, len(moves))])
		}
		done += g.moveUsual(moves[done:end])
		if done < end {
			if err := g.Move(moves[done].Actor, moves[done].To); err != nil {
				return done, err
			}
			done++
		}
	}
	return done, nil
}

// moveUsual is Move for as long as it needs no call: while each actor is in one
// list, moves within its bounds, and has its changes published at once.
func (g *Graph) moveUsual(moves []Move) int {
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
		if actor.generation != m.Actor.Generation || actor.flags&(alive|doomed|gated|uneven|inManyLists) != alive ||
			b == nil || b.columns == nil || !b.touched || !to.Valid() || to == actor.position || b.isEscapedBy(to) {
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
			g.news.touched.add(p.block)
			p.block.locate(p.slot, to)
		}
		if p.block.isEscapedBy(to) && !actor.is(escaping) {
			actor.set(escaping, true)
			g.news.escapes = append(g.news.escapes, a)
		}
	}
}

// reportEscapes calls OnMove for the actors that have moved out of their lists'
// bounds. What those calls move is reported in the next step.
func (g *Graph) reportEscapes() {
	for _, a := range g.news.escapes {
		if !g.Alive(a) {
			continue
		}
		g.actors[a.Index].set(escaping, false)
		for p := range g.places(a.Index) {
			if p.block.isEscapedBy(g.actors[a.Index].position) {
				g.news.escaped = append(g.news.escaped, escape{a, p.block.list})
			}
		}
	}
	g.news.escapes = g.news.escapes[:0]
	for rest := g.news.escaped; len(rest) > 0; {
		rest = g.callOnMove(rest)
	}
	clear(g.news.escaped)
	g.news.escaped = g.news.escaped[:0]
}

// An escape is an actor's move out of one list's bounds.
type escape struct {
	actor Actor
	from  *List
}

// callOnMove returns the escapes that are left, if one of the calls panics.
func (g *Graph) callOnMove(escapes []escape) (rest []escape) {
	defer g.faults.catch("a list's OnMove")
	for i, e := range escapes {
		rest = escapes[i+1:]
		if e.from.Has(e.actor) {
			e.from.config.OnMove(e.actor)
		}
	}
	return nil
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
