package graph

import (
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/fastpath"
)

// A revision is a change to a class's settings or route. It leaves the class's actors
// outdated: each goes on as it was until it catches up, which is at once or, after
// Graph.Gradually, in its turn. Meanwhile, step_withhold.go keeps it from the
// connections that the revision may have taken it from.
type revisions struct {
	gradual  bool     // a call of Gradually is under way
	staged   []*class // by that call
	behind   []*class // those that may have outdated actors
	outdated bitmap.Bitmap
	narrows  bool // some class that is behind does
	// A sweep gives the outdated actors their turns, but the withheld ones go first.
	sweeping  bool
	cursor    uint32
	withheld  []uint32
	leastTurn int // zero for the usual
}

const (
	// usualTurn is how many actors a frame takes through work that is spread.
	usualTurn = 2048
	// mostTurns is how many frames that may take. A larger world has larger turns.
	mostTurns = 100
)

func (g *Graph) turnSize() int {
	if least := g.revisions.leastTurn; least > 0 {
		return least
	}
	return max(usualTurn, len(g.actors)/mostTurns+1)
}

// SetTurnSize is for repgraph's own tests. It spreads work over frames in a small world.
func (g *Graph) SetTurnSize(_ fastpath.Key, actors int) { g.revisions.leastTurn = actors }

// Gradually runs change, and spreads over the next steps what its calls of [Graph.Configure],
// [Graph.SetClass] and [Graph.SetNode] would do to the actors. That takes about 100 steps at
// most, and none for up to 2,048 actors. Until its turn, an actor is [Graph.Outdated]. It is
// neither entered nor updated on a connection that the change may have taken it from.
//
// A node that is replaced or removed gathers until the last actor has had its turn, so it
// must give connections nothing but the actors that were routed to it.
func (g *Graph) Gradually(change func()) {
	r := &g.revisions
	if r.gradual || g.busy {
		change()
		return
	}
	r.gradual = true
	defer func() {
		staged := r.staged
		r.gradual, r.staged = false, nil
		g.outdate(staged)
		if r.outdated.Count() <= g.turnSize() {
			g.sweepOutdated(len(g.actors))
		}
	}()
	change()
}

// Outdated reports whether an actor still has the settings and the route that its
// class had before [Graph.Gradually]. A call, a tear-off or a setting of its own ends that.
func (g *Graph) Outdated(a Actor) bool { return g.Alive(a) && g.revisions.outdated.Contains(a.Index) }

// revise acts on the new definitions of some classes.
func (g *Graph) revise(classes ...*class) {
	if g.revisions.gradual {
		g.revisions.staged = append(g.revisions.staged, classes...)
		return
	}
	if g.outdate(classes) {
		g.sweepOutdated(len(g.actors))
	}
}

// outdate resolves the classes, and marks the actors of those that have changed.
// It reports whether there are any.
func (g *Graph) outdate(classes []*class) (marked bool) {
	r := &g.revisions
	// An outdated actor knows of one former route, and no more.
	if slices.ContainsFunc(classes, func(c *class) bool { return !c.former.equals(c.route) && c.isRedefined(g) }) {
		g.catchUpSome(len(g.actors))
	}
	for _, c := range classes {
		if !c.isRedefined(g) {
			continue
		}
		c.resolve(g)
		if c.alive > 0 {
			c.unmarked, marked = true, true
			r.behind = append(r.behind, c)
			r.narrows = r.narrows || c.doubt != noDoubt
		}
	}
	if marked {
		g.markOutdated()
	}
	return marked
}

func (g *Graph) markOutdated() {
	r := &g.revisions
	r.sweeping, r.cursor = true, 0
	r.outdated.Grow(uint32(len(g.actors)))
	urgent := slices.Concat(g.changes.tornOff, g.changes.called)
	for i := range g.details {
		d := &g.details[i]
		if !d.class.unmarked {
			continue
		}
		r.outdated.Set(uint32(i))
		// Its dependents would go on reaching whoever it does.
		if d.class.doubt != noDoubt && d.extras != nil && g.actors[i].is(hasDependents) {
			urgent = append(urgent, g.handle(uint32(i)))
		}
	}
	for _, c := range r.behind {
		c.unmarked = false
	}
	for _, a := range urgent {
		g.catchUp(a.Index)
	}
}

// catchUp gives an actor its class's route and settings, if it is outdated.
func (g *Graph) catchUp(index uint32) {
	if !g.revisions.outdated.Contains(index) {
		return
	}
	g.revisions.outdated.Remove(index)
	a, d := g.handle(index), &g.details[index]
	if !g.Alive(a) {
		return
	}
	g.tellFollower(a)
	c := d.class
	if !c.former.equals(c.route) {
		g.followRoute(a, c.former.of(d))
	}
	if g.Alive(a) && g.actors[index].settings != c.resolved {
		g.resolveSettings(a)
	}
}

// catchUpForCall sees to it that a call goes by the rules that are in force at its step.
func (g *Graph) catchUpForCall(a Actor) {
	g.catchUp(a.Index)
	g.changes.called = append(g.changes.called, a)
}

// sweepOutdated has about so many actors catch up, and ends the revisions with the last.
func (g *Graph) sweepOutdated(actors int) {
	if !g.catchUpSome(actors) {
		return
	}
	g.revisions.sweeping = false
	for _, e := range slices.Clone(g.nodes) {
		if e.draining {
			g.nodes = without(g.nodes, e)
			g.retire(e)
			g.Regather()
		}
	}
}

// catchUpSome reports whether no outdated actor is left.
func (g *Graph) catchUpSome(actors int) (done bool) {
	r := &g.revisions
	all := actors >= len(g.actors)
	for len(r.withheld) > 0 && (actors > 0 || all) {
		index := r.withheld[0]
		r.withheld = r.withheld[1:]
		actors -= g.catchUpBlock(index)
	}
	r.withheld = nil // those that are left will be withheld again
	for len(r.behind) > 0 && int(r.cursor) < len(g.actors) {
		if actors <= 0 && !all {
			return false
		}
		r.cursor++
		actors -= g.catchUpBlock(r.cursor - 1)
	}
	for _, c := range r.behind {
		c.former, c.doubt = c.route, noDoubt
	}
	r.behind, r.outdated, r.narrows = nil, nil, false
	return true
}

// catchUpBlock has an outdated actor catch up with those beside it in its list, so that
// a turn disturbs few blocks, and so few connections. It returns how many that is.
func (g *Graph) catchUpBlock(index uint32) (n int) {
	outdated := &g.revisions.outdated
	if !outdated.Contains(index) {
		return 0
	}
	if b := g.actors[index].block; b != nil {
		for slot := range slotsOf(b.live) {
			if beside := b.actors[slot].Index; beside != index && outdated.Contains(beside) {
				g.catchUp(beside)
				n++
			}
		}
	}
	g.catchUp(index)
	return n + 1
}

// takeTurns does a frame's share of the work that is spread over frames.
func (g *Graph) takeTurns() {
	if r := &g.revisions; r.sweeping && !r.gradual {
		g.gatherWithheld()
		g.sweepOutdated(g.turnSize())
	}
	g.everything.takeTurn(g.turnSize())
}
