package sim

import "github.com/repgraph/repgraph/internal/fastpath"

// A reload is spread over frames. The oracle takes the graph's word for when each actor's
// turn has come, and judges it by its class's former rules until then. What a client may
// be shown meanwhile is judged by the new rules too.

// shortenTurns makes a small world take as many frames over a reload or a mass teleport as a large one.
func (r *run) shortenTurns() {
	if r.has(Swaps|Teleports) && !r.has(Horde) && r.chance(0.7) {
		r.graph.SetTurnSize(fastpath.Key{}, r.between(1, 3))
	}
}

// noteOutdated follows a swap from the old rules.
func (r *run) noteOutdated(old *rules) {
	for _, a := range r.actors {
		if r.graph.Outdated(a.inGraph) {
			a.formerRules = old.classes[a.class]
		}
	}
	r.reloadedAt = r.frame
}

// followReload notes which actors have had their turns.
func (r *run) followReload() {
	for _, a := range r.actors {
		if a.formerRules == nil {
			continue
		}
		r.swappedAt = r.frame + 1 // what is withheld goes in the frame of its turn
		if !r.graph.Outdated(a.inGraph) {
			r.log("%v takes up the policy", a)
			a.formerRules = nil
			continue
		}
		r.reach("actor outdated")
		if r.frame > r.reloadedAt+uint64(len(r.objects)) {
			r.fail(bounds, "%v has waited for the policy since frame %d", a, r.reloadedAt)
		}
	}
}

func (r *run) rulesOf(a *actor) *classRules {
	if a.formerRules != nil && !r.byNewRules {
		return a.formerRules
	}
	return r.rules.classes[a.class]
}

// withholds reports whether an actor is relevant only by its former rules.
func (r *run) withholds(st *stay) bool {
	if st.actor.formerRules == nil {
		return false
	}
	r.byNewRules = true
	defer func() { r.byNewRules = false }()
	return !r.reaches(st)
}
