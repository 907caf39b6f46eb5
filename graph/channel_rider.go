package graph

import "slices"

// A watch may hold a rider only while the connection follows its carrier, which it does
// for as long as it holds that. When followParent starts or stops following a carrier,
// it has each watch on the riders judge them again, so all come and go in one frame.

// bars reports whether a watch may not hold an actor that it has in range.
func (g *Graph) bars(c *conn, wt *watch, index uint32) bool {
	if g.veto(index, c) != NoVeto {
		return true
	}
	return g.actors[index].is(riding) && (!g.followsCarrier(c, index) || g.wouldSkipFilter(c, wt, index))
}

func (g *Graph) followsCarrier(c *conn, rider uint32) bool {
	carrier := g.details[rider].extras.carrier
	return c.channels[c.channelOf(carrier)].is(followed)
}

// wouldSkipFilter reports whether a watch has a rider only because it rides, though the
// game has a filter that decides who gets it.
func (g *Graph) wouldSkipFilter(c *conn, wt *watch, rider uint32) bool {
	x := g.details[rider].extras
	if wt.parent == 0 || slices.Contains(x.parents, c.channels[wt.parent].actor) {
		return false
	}
	return slices.ContainsFunc(g.routeOf(g.handle(rider)), func(node *entry) bool { return node.filters })
}

// rejudgeRiders follows a change in whether a connection follows a carrier.
func (w *worker) rejudgeRiders(c *conn, carrier Actor) {
	g := w.g
	for _, rider := range g.ridersOf(carrier) {
		for p := range g.places(rider.Index) {
			for i, key := range c.keys {
				if uint32(key)%blockIDs == p.block.id {
					w.rejudge(c, &c.watches[i], p)
				}
			}
			if len(g.details[rider.Index].extras.parents) == 0 {
				continue // the watches on its carrier's dependents have just begun or ended
			}
			for i := range c.dependents {
				w.rejudge(c, &c.dependents[i], p)
			}
		}
	}
}

// rejudge is visit for one rider, which does nothing if the watch is on another block.
func (w *worker) rejudge(c *conn, wt *watch, p place) {
	if wt.block != p.block {
		return
	}
	rider, bit := p.block.actors[p.slot], uint64(1)<<p.slot
	barred := w.g.bars(c, wt, rider.Index)
	setBit(&wt.vetoed, p.slot, barred)
	if barred {
		w.letGo(c, wt, wt.held&bit)
		wt.due &^= bit
		return
	}
	inRange := wt.inner
	if c.channels[c.channelOf(rider)].is(relevant) {
		inRange = wt.outer
	}
	if wt.filtered {
		inRange &= wt.allowed
	}
	if inRange&^wt.held&bit != 0 {
		w.hold(c, wt, p.slot)
	}
}

// lacksCarrier reports whether an actor rides on one that a connection does not hold.
func (g *Graph) lacksCarrier(c *conn, index uint32) bool {
	return g.actors[index].is(riding) && !c.SeesAll && !g.followsCarrier(c, index)
}
