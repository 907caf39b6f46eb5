package sim

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// checkArrival checks that a placed actor arrives as the client's copy of it.
func (p *player) checkArrival(a *actor, replica replication.AnyReplica) {
	c := p.copies[a.spot]
	if c == nil || c.class != a.class {
		return
	}
	if p.mayBeRenewed(c) {
		c.replica = replica
	}
	p.reach("copy arrived")
	if replica != c.replica {
		p.fail(lifecycle, "%v arrives as another replica than the one that was placed", p.session.stay(a))
	}
}

// mayBeRenewed reports whether the client may have made a copy in the place of this
// one. The game keeps a copy that was torn off, or that it still defers.
func (p *player) mayBeRenewed(c *placedCopy) bool {
	return c.isTornOff() || slices.ContainsFunc(p.deferred, func(d deferral) bool { return d.replica == c.replica })
}

// noteHeld is for an actor that enters.
func (p *player) noteHeld(st *stay) {
	if !p.has(Deferred) { // or its arrival has been seen
		p.checkArrival(st.actor, st.replica)
	}
	if c := p.copies[st.actor.spot]; c != nil && c.replica == st.replica {
		c.held = st.actor
	}
}

// checkGone checks a placed object that entered only to leave.
func (p *player) checkGone(replica replication.AnyReplica, why replication.Reason) {
	o := p.objects[replica.ID()]
	misplaced := slices.ContainsFunc(p.spots, func(sp *spot) bool {
		c := p.copies[sp]
		return c != nil && (c.replica == replica || p.mayBeRenewed(c)) &&
			slices.ContainsFunc(sp.actors, func(a *actor) bool { return a.class != c.class })
	})
	due := replica.Class() == p.gears.name || o != nil && !o.actor.usable() || misplaced
	if why != replication.Destroyed || !due {
		p.fail(lifecycle, "%v is told that placed %s %d left for %v", p.session, replica.Class(), replica.ID(), why)
	}
}

// checkCopies checks that none passes for current before it has entered.
func (p *player) checkCopies() {
	for _, sp := range p.spots {
		if c := p.copies[sp]; c != nil && c.replica.Present() && p.entered[c.replica] == nil && !c.replica.Stale() {
			p.fail(convergence, "%v has not entered, and its copy is not stale", p.session.stay(sp.last()))
		}
	}
}

// copyDivergence is for a spot at which the client has a copy.
func (p *player) copyDivergence(sp *spot) *Violation {
	a, c := sp.last(), p.copies[sp]
	st, present := p.session.stay(a), c.replica.Present()
	switch {
	case !p.hasLoaded(sp.Level):
		if present {
			return p.violation(convergence, "%v is in a level that is not loaded, and its copy is present", st)
		}
	case sp.forgotten, c.isTornOff():
	case p.standsFor(a):
		if !present && (!p.session.hasRejoined || len(sp.actors) == 1) { // it may have been placed again between gateways
			return p.violation(convergence, "%v lives, and its copy is not present", st)
		}
	case a.usable() || !present:
	case c.held == a:
		return p.violation(convergence, "%v was held and has gone, and its copy stays", st)
	case p.isNear(sp):
		return p.violation(convergence, "%v has gone near a viewer, and its copy stays", st)
	default:
		p.reach("far copy left standing")
	}
	return nil
}

// isNear reports whether the client must by now have heard of a destruction at a spot.
func (p *player) isNear(sp *spot) bool {
	notice := 1.75 * max(sp.reach, p.reachOf(p.rules.classes[sp.last().class], nil))
	return math.IsInf(notice, 1) || slices.ContainsFunc(p.session.viewers, func(v viewer) bool {
		return within(sp.home, point{}, v.at, p.rules.up, notice)
	})
}
