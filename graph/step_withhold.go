package graph

import "slices"

// A doubt says which of the connections that hold a class's outdated actors may
// lose them by its revision.
type doubt uint8

const (
	noDoubt         doubt = iota
	doubtOutOfRange       // those beyond the new cull distance
	doubtAll
)

// doubtOf compares a class's new settings and route with those that it has.
func (g *Graph) doubtOf(c *class, settings *Settings, next route) doubt {
	was := c.resolved
	switch {
	case !next.covers(c.route):
		if g.filters == 0 && !next.untilOwned && slices.ContainsFunc(next.nodes, (*entry).isCuller) {
			return doubtOutOfRange
		}
		return doubtAll
	case settings.CullDistance < was.CullDistance, settings.Hysteresis < was.Hysteresis, was.Cull2D && !settings.Cull2D:
		return doubtOutOfRange
	}
	return noDoubt
}

// inDoubt reports whether an actor that a connection holds may have been taken from it
// by a revision.
func (g *Graph) inDoubt(index uint32, c *conn) bool {
	if !g.revisions.outdated.Contains(index) {
		return false
	}
	if a := g.handle(index); a == c.pawn && g.Owner(a) == c.handle { // no policy takes that away
		return false
	}
	d := &g.details[index]
	if d.class.doubt != doubtOutOfRange {
		return d.class.doubt == doubtAll
	}
	if x := d.extras; x != nil && (len(x.settings) > 0 || x.overrides != nil) {
		return true
	}
	s := d.class.resolved
	return len(c.viewpoints) == 0 || g.distanceSq(index, s.Cull2D, c.viewpoints) > s.CullDistance*s.CullDistance
}

// withhold takes out of a plan the enters and updates that are in doubt. They are
// planned again if their actors, which go first in the next turn, are still relevant.
func (w *worker) withhold(j *job) {
	g, c, p := w.g, j.conn, &j.plan
	if c.SeesAll {
		return
	}
	before := len(w.withheld)
	p.Enters = slices.DeleteFunc(p.Enters, func(e Enter) bool {
		if !g.inDoubt(e.Actor.Index, c) {
			return false
		}
		w.withheld = append(w.withheld, e.Actor.Index)
		return true
	})
	p.Updates = slices.DeleteFunc(p.Updates, func(u Update) bool {
		if !g.inDoubt(u.Actor.Index, c) {
			return false
		}
		w.withheld = append(w.withheld, u.Actor.Index)
		c.owe(u.Channel, g.frame-Frame(u.Waited), g.frame)
		return true
	})
	if len(w.withheld) > before {
		j.direct = 0
	}
}

// gatherWithheld lists the last step's withheld actors, in an order that does not
// depend on the workers.
func (g *Graph) gatherWithheld() {
	r := &g.revisions
	for _, w := range g.pool.workers {
		r.withheld = append(r.withheld, w.withheld...)
		w.withheld = nil
	}
	slices.Sort(r.withheld)
}
