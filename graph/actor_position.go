package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/spatial"
)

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
	if err := g.editable(a); err != nil {
		return err
	}
	if !spatial.Around(spatial.Vec3{}, halfSize).Valid() {
		return errorAbout(a, fmt.Errorf("%w: extents %v; use 0 to %g on each axis", ErrInvalid, halfSize, spatial.MaxCoordinate))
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
		viewer, at := from[i].Position, actor.position
		if actor.is(boxed) {
			at = spatial.Around(at, g.details[index].extras.halfSize).Nearest(viewer)
		}
		d := at.Sub(viewer)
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
	g.rewriteSlots(a.Index)
	g.emit(Event{Kind: Reshaped, Actor: a})
}
