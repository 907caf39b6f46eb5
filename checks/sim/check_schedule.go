package sim

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// readStatuses notes what the graph says it holds for a session.
func (r *run) readStatuses(s *session) {
	for _, a := range r.actors {
		s.stay(a).status = graph.StatusAbsent
	}
	s.channels = 0
	planner, conn := r.planner(s)
	byHandle := r.byHandle
	if s.seat != nil {
		byHandle = s.seat.gateway.mirrored
	}
	for handle, status := range planner.Held(conn) {
		if a := byHandle[handle]; a != nil { // a gateway may have had one for this frame alone
			s.stay(a).status = status
		}
		if status == graph.StatusOpen || status == graph.StatusClosing {
			s.channels++
		}
	}
}

// checkStatus compares the graph with the oracle. It finds a wrong decision in the
// frame in which it is made, on any link.
func (r *run) checkStatus(st *stay) {
	want := graph.StatusAbsent
	switch {
	case st.actor.doomed:
		return
	case st.relevant && st.open:
		want = graph.StatusOpen
	case st.relevant:
		want = graph.StatusWaiting
	case st.open:
		want = graph.StatusClosing
	case st.kept:
		want = graph.StatusKept
	}
	if st.status != want {
		r.fail(scheduling, "%v is %v, and should be %v. %v", st, st.status, want, r.explain(st))
	}
}

func (r *run) explain(st *stay) any {
	planner, conn := r.planner(st.session)
	handle := st.actor.inGraph
	if seat := st.session.seat; seat != nil {
		handle = seat.gateway.handleOf(st.actor)
	}
	why, err := planner.Explain(handle, conn)
	if err != nil {
		return "Its graph does not have it."
	}
	return why
}

// hindrances are the features that can hold a change back for any length of time.
const hindrances = Drops | Pauses | SlowClients | Limits | Dormancy | LargeState | Deferred | Bursts | LargeCalls | busFaults | Failovers

// disturbances are the features whose actions may bring any actor's update forward.
const disturbances = Churn | Swaps | Settings | Vetoes | Scopes | Levels | Groups | Viewers | Owners | Disbanding | Farewells | ClockSteps

// starvation is how many frames a short budget may keep an actor waiting. Priorities
// differ by at most 9, which waiting makes up in 180 frames.
const starvation = 240

// patience returns how many frames a change may take to show on a perfect link.
func (r *run) patience(st *stay) uint64 {
	a, frames := st.actor, r.settingsOn(st).period
	for _, n := range r.rules.classes[a.class].route {
		frames = max(frames, n.period)
		if n.limits {
			frames += len(r.actors) * longestPeriod
		}
	}
	large := (a.class == r.crates || a.class == r.pawns || a.class == r.doors) && r.has(Collections|SmallPackets)
	if large || a.spot != nil || r.has(Calls|Farewells|Dependents|Riders|Subobjects) || r.has(Placed) && r.has(Mismatches|Builds) {
		// This is for round trips. A snapshot must be acked, and so must the close of a name's
		// last actor; and a packet that builds on level data that the client lacks is lost.
		frames += 30
	}
	if r.has(Budgets) {
		frames += starvation
	}
	return uint64(frames - 1)
}

// checkNotLate checks that a client on a perfect link has every change that is
// older than its actor's period.
func (p *player) checkNotLate() {
	if p.has(linkFaults|hindrances|Horde) || p.straggles() || p.has(Budgets) && p.has(Calls|Farewells|Crowd|Throng) {
		return
	}
	for _, a := range p.actors {
		st := p.session.stay(a)
		if !st.relevant || st.entered && st.at == len(st.views)-1 {
			continue
		}
		patience := p.patience(st)
		if calm := max(st.since, a.pacedAt, p.swappedAt); calm+patience > p.frame {
			continue
		}
		due := len(st.views) - 1
		for st.views[due].from+patience > p.frame {
			due--
		}
		p.reach("lateness checked")
		switch {
		case !st.entered:
			p.fail(bounds, "%v has been relevant since frame %d, and has not entered", st, st.since)
		case st.at < due:
			shown := sightOf(st.replica)
			st.at = st.find(shown, due)
			if st.at < 0 {
				p.fail(bounds, "%v is over %d frames late. %s", st, patience, st.contrast(shown, due))
			}
		}
	}
}

// checkNotEarly checks that a client on a perfect link gets an actor's changes
// at most once a period, while nothing calls for more.
func (p *player) checkNotEarly(st *stay) {
	a, last := st.actor, st.changedAt
	route := p.rules.classes[a.class].route
	unsteady := func(n node) bool { return n.limits || n.paces && len(route) > 1 } // the phase may change
	st.changedAt = [2]uint64{p.frame, last[0]}
	if p.has(linkFaults|Drops|Pauses|SlowClients|Budgets|Deferred|Dependents|Riders|Bursts|Horde) || p.straggles() ||
		p.has(Placed) && p.has(Mismatches|Builds) || // a resend ignores the period
		a.class != p.walkers || len(a.parts) > 0 ||
		slices.ContainsFunc(route, unsteady) ||
		max(st.since, a.disturbedAt, p.disturbedAt, p.swappedAt)+4 >= last[1] {
		return
	}
	if period := uint64(p.settingsOn(st).period); period > 1 {
		p.reach("period checked")
		if p.frame-last[0] < period {
			p.fail(scheduling, "%v changes in frames %d and %d, with a period of %d", st, last[0], p.frame, period)
		}
	}
}
