package graph

import "github.com/repgraph/repgraph/spatial"

// Regather has every connection gather again in the next step. A node that
// calls [View.Steady] calls it when the lists it would name have changed.
func (g *Graph) Regather() { g.epoch++ }

// RegatherFor is [Graph.Regather] for one connection.
func (g *Graph) RegatherFor(on Conn) {
	if c := g.conn(on); c != nil {
		c.epoch = g.epoch - 1
	}
}

// RegatherIn is [Graph.Regather] for the connections that could get a viewer into a
// box before they next gather. With a scope other than zero, it is only for those in
// that scope. A node calls it with all the ground from which a new list can be seen.
func (g *Graph) RegatherIn(box spatial.Box, scope Scope) {
	if len(g.outdated) < len(g.order) && box.Overlaps(box) {
		g.outdated = append(g.outdated, area{box, scope})
	} else {
		g.Regather() // finding the connections would cost more than it saves
	}
}

// An area is some ground on which the nodes' answers have changed.
type area struct {
	box   spatial.Box
	scope Scope
}

// regatherAreas finds the connections that [Graph.RegatherIn] was for.
func (g *Graph) regatherAreas() {
	if len(g.outdated) == 0 {
		return
	}
	areas := spatial.Tree[int]{Up: g.config.Up}
	for i, a := range g.outdated {
		areas.Set(i, a.box)
	}
	for _, c := range g.order {
		g.regatherIfNear(c, c.anchor.first, &areas)
		for _, other := range c.anchor.others {
			g.regatherIfNear(c, other, &areas)
		}
	}
	g.outdated = g.outdated[:0]
}

// regatherIfNear takes where one viewer is anchored. It cannot leave the anchor's
// margin without gathering anyway.
func (g *Graph) regatherIfNear(c *conn, anchor spatial.Vec3, areas *spatial.Tree[int]) {
	if c.epoch != g.epoch {
		return
	}
	for i := range areas.Search(spatial.Box{Min: anchor, Max: anchor}.Grow(c.anchor.margin)) {
		if scope := g.outdated[i].scope; scope == 0 || scope == c.scope {
			g.RegatherFor(c.handle)
			return
		}
	}
}
