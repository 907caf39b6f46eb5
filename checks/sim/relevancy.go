package sim

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// veto returns the reason for which an actor is kept from a session, or zero.
func veto(st *stay) replication.Reason {
	switch a, s := st.actor, st.session; {
	case a.level != "" && !slices.Contains(s.levels.loaded, a.level):
		return replication.LevelUnloaded
	case st.hidden, st.hiddenAsMemberOf != 0, a.hiddenFrom&s.groups != 0, a.scope != 0 && a.scope != s.scope, a.ownerOnly && a.owningSession() != s:
		return replication.Relevancy
	case a.carrier != nil:
		return veto(s.stay(a.carrier))
	}
	return 0
}

// reaches reports whether anything brings an actor to a session in this frame.
// For hysteresis, it reads whether the actor was relevant in the last.
func (r *run) reaches(st *stay) bool {
	a, s := st.actor, st.session
	if a.dead || a.tornOff || veto(st) != 0 {
		return false
	}
	follows := func(v viewer) bool { return v.target == a }
	route := r.rulesOf(a).route
	if a.carrier != nil && !r.reaches(s.stay(a.carrier)) {
		return false
	}
	if a.carrier != nil && !slices.ContainsFunc(route, func(n node) bool { return n.foggy }) || s.pawn.ridesOn(a) {
		return true
	}
	if a.owningSession() == s && (len(route) == 0 || s.pawn == a) ||
		r.rules.mine && (st.added || a.owningSession() == s || slices.ContainsFunc(s.viewers, follows)) ||
		a.groups&s.groups&r.rules.served != 0 ||
		slices.ContainsFunc(a.parents, func(p *actor) bool { return (!p.tearing || a.tearing) && r.reaches(s.stay(p)) }) {
		return true
	}
	for i := range route {
		if r.gathers(&route[i], st) {
			return true
		}
	}
	return false
}

func (r *run) gathers(n *node, st *stay) bool {
	a, s, at := st.actor, st.session, r.whereIs(st.actor)
	switch {
	case n.foggy && !allows(r.fog, s, a):
		return false
	case n.volumes != nil:
		return slices.ContainsFunc(n.volumes, func(b box) bool {
			return b.contains(at) && slices.ContainsFunc(s.viewers, func(v viewer) bool { return b.contains(v.at) })
		})
	case !n.culls:
		return true
	}
	set, ignored := r.settingsOn(st), -1
	if st.relevant {
		set.cull += set.hysteresis
	}
	if set.flat {
		ignored = r.rules.up
	}
	return slices.ContainsFunc(s.viewers, func(v viewer) bool { return within(at, a.extents, v.at, ignored, set.cull) })
}

// allows is the fog of the game's filters, which hides a third of all pairs.
func allows(fog uint64, s *session, a *actor) bool {
	return mix(mix(fog, uint64(s.index)), uint64(a.index))>>32%3 != 0
}

// judge works out what the frame that has just been sent allows a session to see.
func (r *run) judge(s *session) {
	r.look(s)
	for _, a := range r.actors {
		st := s.stay(a)
		st.reached = r.reaches(st)
	}
	if planner, conn := r.planner(s); planner.Suspended(conn) {
		r.judgeSuspended(s)
		return
	}
	s.framesSuspended = 0
	for _, a := range r.actors {
		if s.seat != nil {
			r.allowForMirror(s.stay(a))
		}
		r.advance(s.stay(a))
		if s.isPlanned() {
			r.checkStatus(s.stay(a))
		}
	}
}

// judgeLastFrame is for a session that was kicked in this frame. It is still owed
// the frame's calls, and may see what is relevant.
func (r *run) judgeLastFrame(s *session) {
	for _, a := range r.actors {
		if st := s.stay(a); s.admitted || st.status != graph.StatusAbsent {
			st.status = graph.StatusOpen
		}
	}
	r.judge(s)
}

// noteUnowned is for the commands that a session has on their way, which may now be refused.
func (r *run) noteUnowned(s *session) {
	for _, a := range r.actors {
		if a.dead || a.doomed || a.owningSession() != s {
			s.stay(a).unownedAt = r.frame
		}
	}
}
