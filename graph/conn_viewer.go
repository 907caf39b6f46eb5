package graph

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

// A Viewer is a point from which a connection sees the world.
type Viewer struct {
	_ struct{}

	// Target, if set, is the actor that the viewer follows. When it is
	// destroyed, the viewer stays where it was.
	Target Actor
	// Position is where the viewer is, or its offset from Target.
	Position spatial.Vec3
	// Direction is where it looks, at any length. Zero means all around.
	Direction spatial.Vec3
}

// A Viewpoint is where a [Viewer] is in this frame. Its Direction has length 1 or 0.
type Viewpoint struct {
	_ struct{}

	Position, Direction spatial.Vec3
}

// A viewerSet is a connection's viewers.
type viewerSet struct {
	viewers    []Viewer
	viewpoints []Viewpoint
	jumped     bool // the viewers were replaced since the last step
	explicit   bool // they came from SetViewers, not from the pawn
	pawn       Actor
}

// SetViewers replaces a connection's viewers. With none, it sees from its pawn;
// with no pawn either, it gets only what is not spatial.
func (g *Graph) SetViewers(on Conn, viewers ...Viewer) error {
	c, err := g.writableConn(on)
	if err != nil {
		return err
	}
	for _, v := range viewers {
		switch {
		case v.Target != Actor{} && !g.Alive(v.Target):
			return fmt.Errorf("a viewer's target, %v: %w", v.Target, ErrStale)
		case !v.Position.Valid():
			return invalidPosition("a viewer's position", v.Position)
		case !v.Direction.Valid():
			return invalidPosition("a viewer's direction", v.Direction)
		}
	}
	if explicit := len(viewers) > 0; explicit != c.explicit {
		c.explicit = explicit
		g.listForOwner(c.pawn)
	}
	if !c.explicit && g.Alive(c.pawn) {
		viewers = []Viewer{{Target: c.pawn}}
	}
	g.replaceViewers(c, viewers)
	return nil
}

func (g *Graph) replaceViewers(c *conn, viewers []Viewer) {
	retargeted := !slices.EqualFunc(c.viewers, viewers, func(a, b Viewer) bool { return a.Target == b.Target })
	if len(viewers) != len(c.viewers) {
		c.anchor.invalidate()
	}
	if slices.ContainsFunc(viewers, func(v Viewer) bool { return g.isNewPlace(c, v.Position.Add(g.Position(v.Target))) }) {
		c.renewView()
	}
	c.viewers, c.viewpoints, c.jumped = append(c.viewers[:0], viewers...), c.viewpoints[:0], true
	for _, v := range viewers {
		at := Viewpoint{Position: v.Position.Add(g.Position(v.Target))}
		if length := v.Direction.Length(); length > 0 {
			at.Direction = v.Direction.Scale(1 / length)
		}
		c.viewpoints = append(c.viewpoints, at)
		if !c.hasJoined() && v.Target != (Actor{}) {
			g.awaited.add(v.Target, c.handle)
		}
	}
	if retargeted {
		g.emit(Event{Kind: TargetsChanged, Conn: c.handle})
	}
}

// Viewers returns a copy of a connection's viewers.
func (g *Graph) Viewers(on Conn) []Viewer {
	if c := g.conn(on); c != nil {
		return slices.Clone(c.viewers)
	}
	return nil
}

// Viewpoints returns where a connection's viewers were in the last step.
func (g *Graph) Viewpoints(on Conn) []Viewpoint {
	if c := g.conn(on); c != nil {
		return slices.Clone(c.viewpoints)
	}
	return nil
}

// SetPawn gives a connection the actor that it plays, or with the zero Actor
// none. The connection owns its pawn, gets it whatever the nodes say and before
// anything else, and sees from it unless it has viewers. It goes on owning an
// earlier pawn only if [Graph.SetOwner] or a chain of owners gives it that too.
func (g *Graph) SetPawn(on Conn, pawn Actor) error {
	c, err := g.writableConn(on)
	if err != nil {
		if g.canWrite(pawn) {
			g.markOwned(pawn)
		}
		return err
	}
	if pawn != (Actor{}) {
		if err := g.writable(pawn); err != nil {
			return err
		}
	}
	old := c.pawn
	c.pawn = pawn
	g.carriage.pawnsChanged = g.carriage.pawnsChanged || c.underfoot != nil || g.Carrier(pawn) != Actor{}
	if pawn != (Actor{}) {
		g.possess(pawn, on)
	}
	if x := g.extrasOf(old); x != nil && old != c.pawn && x.possessed && x.owner == on {
		g.releaseOwner(old)
	}
	g.listForOwner(old)
	g.listForOwner(pawn)
	if !c.explicit {
		return g.SetViewers(on)
	}
	return nil
}

// followViewers brings a connection's viewpoints up to date, and reports whether any moved.
func (g *Graph) followViewers(c *conn) bool {
	moved := c.jumped
	c.jumped = false
	for i := range c.viewers {
		v := &c.viewers[i]
		if target := v.Target; target.Generation != 0 && g.actors[target.Index].generation == target.Generation {
			if at := g.actors[target.Index].position.Add(v.Position); at != c.viewpoints[i].Position {
				if g.isJump(c.viewpoints[i].Position, at) {
					c.renewView()
				}
				c.viewpoints[i].Position, moved = at, true
			}
		}
	}
	return moved
}

// viewerPosition returns where the next step will find a viewer, even if its target has just been destroyed.
func (g *Graph) viewerPosition(c *conn, i int) spatial.Vec3 {
	if v := &c.viewers[i]; v.Target.Generation != 0 && g.actors[v.Target.Index].generation == v.Target.Generation {
		return g.actors[v.Target.Index].position.Add(v.Position)
	}
	return c.viewpoints[i].Position
}

func (c *conn) isPawnOrTarget(a Actor) bool {
	for i := range c.viewers {
		if c.viewers[i].Target == a {
			return true
		}
	}
	return a == c.pawn
}
