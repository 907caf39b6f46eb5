package graph

import "slices"

// A route is the nodes that get a class's actors.
type route struct {
	nodes      []*entry
	untilOwned bool
}

// of returns the nodes that get one actor.
func (r route) of(d *actorDetails) []*entry {
	if x := d.extras; x != nil && (x.parked || r.untilOwned && x.everOwned) {
		return nil
	}
	return r.nodes
}

func (r route) equals(o route) bool {
	return slices.Equal(r.nodes, o.nodes) && r.untilOwned == o.untilOwned
}

// covers reports whether a route gives every actor to all the nodes, and all the owners, that another does.
func (r route) covers(o route) bool {
	lost := slices.ContainsFunc(o.nodes, func(n *entry) bool { return !slices.Contains(r.nodes, n) })
	// An actor that no node has goes to its owner, at any distance.
	lostByOwners := (len(o.nodes) == 0 || o.untilOwned) && len(r.nodes) > 0 && !r.untilOwned
	return !lost && !lostByOwners && (o.untilOwned || !r.untilOwned)
}

func (g *Graph) routeOf(a Actor) []*entry {
	d := &g.details[a.Index]
	if g.revisions.outdated.Contains(a.Index) {
		return d.class.former.of(d)
	}
	return d.class.route.of(d)
}

// Routed reports whether the global node of that name has an actor because of its class's route.
func (g *Graph) Routed(a Actor, node string) bool {
	return g.Alive(a) && slices.ContainsFunc(g.routeOf(a), func(e *entry) bool { return e.name == node && !e.draining })
}

// followRoute moves an actor from the nodes that it had to those it should have.
func (g *Graph) followRoute(a Actor, old []*entry) {
	if g.actors[a.Index].is(tornOff) {
		return
	}
	nodes := g.routeOf(a)
	for _, n := range old {
		if !slices.Contains(nodes, n) {
			g.removeFrom(n, a)
		}
	}
	for _, n := range nodes {
		if !slices.Contains(old, n) {
			g.addTo(n, a)
		}
	}
	g.listForOwner(a)
	if g.actors[a.Index].is(riding) {
		g.rewriteSlots(a.Index) // the route may have gained or lost a filter
	}
}

// listForOwner keeps an actor in its owner's own list for as long as it needs that.
func (g *Graph) listForOwner(a Actor) {
	x := g.extrasOf(a)
	if x == nil {
		return
	}
	var list *List
	if c := g.conn(x.owner); c != nil && g.needsOwnList(a, c) {
		if c.own == nil {
			c.own = g.NewList(ListConfig{})
			g.RegatherFor(c.handle)
		}
		list = c.own
	}
	if x.listedIn != nil && x.listedIn != list {
		x.listedIn.Remove(a)
	}
	x.listedIn = list
	if list != nil {
		list.Add(a)
	}
}

// needsOwnList reports whether an actor must reach its owner, and no node is sure
// to bring it. A pawn that is the viewer passes any distance test, which spares
// most connections the cost of a list.
func (g *Graph) needsOwnList(a Actor, owner *conn) bool {
	nodes := g.routeOf(a)
	if a != owner.pawn {
		return len(nodes) == 0
	}
	return owner.explicit || g.filters > 0 || !slices.ContainsFunc(nodes, (*entry).isCuller)
}

// reviewPawns follows the coming of the first filter and the going of the last.
func (g *Graph) reviewPawns() {
	if filtered := g.filters > 0; filtered != g.wasFiltered {
		g.wasFiltered = filtered
		for on := range g.Conns() {
			g.listForOwner(g.conn(on).pawn)
		}
	}
}
