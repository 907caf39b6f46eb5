package sim

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func graphActions() []action {
	return []action{
		{"swap the policy", Swaps, 1, (*run).swapPolicy},
		{"shift the fog", Vetoes, 1, (*run).shiftFog},
		{"set for an actor", Settings, 4, (*run).set},
		{"set for a connection", Settings, 3, withSession((*run).setFor)},
		{"force", Settings, 2, func(r *run, a *actor, _ *session) bool { return r.did(a, r.graph.Force(a.inGraph), "forced") }},
		{"set a bandwidth", Budgets, 1, withSession((*run).setBandwidth)},
		{"hide", Vetoes, 4, withSession((*run).hide)},
		{"hide from a group", Vetoes | Disbanding, 2, (*run).hideFromGroup},
		{"hide from all but the owner", Vetoes, 1, (*run).setOwnerOnly},
		{"set a scope", Scopes, 2, (*run).setScope},
		{"set a connection's scope", Scopes, 2, withSession((*run).setConnScope)},
		{"set a level", Levels, 4, (*run).setLevel},
		{"group an actor", Groups, 3, (*run).setInGroup},
		{"add for a connection", Groups, 2, withSession((*run).addFor)},
		{"depend", Dependents, 6, (*run).depend},
		{"get on", Riders, 6, (*run).board},
		{"get off", Riders, 2, (*run).getOff},
		{"set viewers", Viewers, 3, withSession((*run).moveViewers)},
		{"set extents", Extents, 3, (*run).setExtents},
		{"set dormancy", Dormancy, 4, (*run).setDormancy},
		{"sleep on a connection", Dormancy, 4, withSession((*run).setAsleep)},
		{"flush", Dormancy, 3, func(r *run, a *actor, _ *session) bool { return r.did(a, r.graph.Flush(a.inGraph), "flushed") }},
	}
}

func withSession(do func(*run, *actor, *session) bool) func(*run, *actor, *session) bool {
	return func(r *run, a *actor, s *session) bool { return s != nil && do(r, a, s) }
}

func (r *run) swapPolicy(*actor, *session) bool {
	if r.frame < r.swappedAt+10 || slices.ContainsFunc(r.gateways, (*gateway).isReloading) {
		return false
	}
	r.swappedAt = r.frame
	old := r.rules
	r.noteFilters()
	r.serverConfig.Policy = r.newPolicy()
	r.must(r.server.SetPolicy(r.serverConfig.Policy))
	r.noteOutdated(old)
	for _, s := range r.joined {
		for _, a := range r.actors {
			s.stay(a).added = s.stay(a).added && r.rules.mine
		}
	}
	return true
}

func (r *run) shiftFog(*actor, *session) bool {
	r.fog, r.disturbedAt = r.Uint64(), r.frame
	r.log("the fog shifts")
	r.noteFilters()
	for _, filter := range r.filters {
		filter.Recheck()
	}
	return true
}

func (r *run) noteFilters() {
	for _, n := range r.graph.Nodes() {
		if filter, ok := n.(*nodes.Filter); ok && !slices.Contains(r.filters, filter) {
			r.filters = append(r.filters, filter)
		}
	}
}

func (r *run) set(a *actor, _ *session) bool {
	choice := r.newSetting()
	a.settings, a.pacedAt = append(a.settings, choice), r.frame
	return r.did(a, r.graph.Set(a.inGraph, choice.inGo), "set to %v", choice)
}

func (r *run) setFor(a *actor, s *session) bool {
	st, choice := s.stay(a), r.newSetting()
	st.settings, a.pacedAt = append(st.settings, choice), r.frame
	return r.did(a, r.graph.SetFor(a.inGraph, s.conn.InGraph(), choice.inGo), "set to %v on %v", choice, s)
}

func (r *run) setBandwidth(_ *actor, s *session) bool {
	s.bandwidth = pick(r.dice, 0, r.newBandwidth())
	return r.didFor(s, r.graph.SetBandwidth(s.conn.InGraph(), s.bandwidth), "its bandwidth is %d", s.bandwidth)
}

func (r *run) hide(a *actor, s *session) bool {
	st := s.stay(a)
	st.hidden = !st.hidden
	return r.did(a, r.graph.SetHidden(a.inGraph, s.conn.InGraph(), st.hidden), "hidden from %v is %v", s, st.hidden)
}

func (r *run) hideFromGroup(a *actor, _ *session) bool {
	group, hidden := r.anyGroup(), r.flip()
	a.hiddenFrom.set(group, hidden)
	for _, s := range r.sessions {
		if !hidden {
			s.stay(a).hiddenAsMemberOf.set(group, false)
		}
	}
	return r.did(a, r.graph.SetHiddenFromGroup(a.inGraph, group.String(), hidden), "hidden from %v is %v", group, hidden)
}

func (r *run) setOwnerOnly(a *actor, _ *session) bool {
	a.ownerOnly = !a.ownerOnly
	return r.did(a, r.graph.SetOwnerOnly(a.inGraph, a.ownerOnly), "owner only is %v", a.ownerOnly)
}

func (r *run) setScope(a *actor, _ *session) bool {
	a.scope = graph.Scope(r.IntN(3))
	return r.did(a, r.graph.SetScope(a.inGraph, a.scope), "its scope is %d", a.scope)
}

func (r *run) setConnScope(_ *actor, s *session) bool {
	s.scope = graph.Scope(r.IntN(3))
	return r.didFor(s, r.graph.SetConnScope(s.conn.InGraph(), s.scope), "its scope is %d", s.scope)
}

func (r *run) setLevel(a *actor, _ *session) bool {
	if a.spot != nil {
		return false
	}
	a.level = pick(r.dice, append(levelNames(), "")...)
	return r.did(a, r.graph.SetLevel(a.inGraph, a.level), "its level is %q", a.level)
}

func (r *run) setInGroup(a *actor, _ *session) bool {
	group, in := r.anyGroup(), r.chance(0.7)
	a.groups.set(group, in)
	return r.did(a, r.graph.SetInGroup(a.inGraph, group.String(), in), "in %v is %v", group, in)
}

func (r *run) addFor(a *actor, s *session) bool {
	mine, ok := r.graph.Node("mine").(*nodes.PerConnection)
	if !ok {
		return false
	}
	st, change := s.stay(a), mine.RemoveFor
	st.added = !st.added
	if st.added {
		change = mine.AddFor
	}
	return r.did(a, change(s.conn.InGraph(), a.inGraph), "added for %v is %v", s, st.added)
}

func (r *run) depend(a *actor, _ *session) bool {
	parent, on := pick(r.dice, a.parents...), false
	if parent == nil || r.flip() {
		parent, on = pickIf(r.dice, r.actors, func(p *actor) bool { return p.usable() && !p.dependsOn(a) }), true
	}
	if parent == nil {
		return false
	}
	a.parents = slices.DeleteFunc(a.parents, func(p *actor) bool { return p == parent })
	if on {
		a.parents = append(a.parents, parent)
	}
	a.linkedAt = r.frame
	return r.did(a, r.graph.SetDependent(a.inGraph, parent.inGraph, on), "dependent on %v is %v", parent, on)
}

func (r *run) moveViewers(a *actor, s *session) bool {
	var (
		viewers []viewer
		inGraph []graph.Viewer
	)
	for i := range r.IntN(4) {
		v, target := viewer{offset: r.anywhere()}, graph.Actor{}
		if i == 0 && r.flip() && a.class != r.scores {
			v, target = viewer{target: a, offset: r.point(4)}, a.inGraph
		}
		viewers = append(viewers, v)
		inGraph = append(inGraph, graph.Viewer{Target: target, Position: v.offset.vec(), Direction: r.point(0.5).vec()})
	}
	r.setViewers(s, viewers)
	return r.didFor(s, r.graph.SetViewers(s.conn.InGraph(), inGraph...), "its viewers are %v", inGraph)
}

func (r *run) setExtents(a *actor, _ *session) bool {
	for axis, size := range r.point(pick(r.dice, 0, 4, 40.0)) {
		a.extents[axis] = math.Abs(size)
	}
	return r.did(a, r.graph.SetExtents(a.inGraph, a.extents.vec()), "its extents are %v", a.extents)
}

func (r *run) setDormancy(a *actor, _ *session) bool {
	mode := r.anyDormancy()
	if r.graph.Dormancy(a.inGraph) == graph.NeverDormant {
		mode = graph.Awake
	}
	return r.did(a, r.graph.SetDormancy(a.inGraph, mode), "its dormancy is %v", mode)
}

func (r *run) setAsleep(a *actor, s *session) bool {
	asleep := r.chance(0.7)
	return r.graph.Dormancy(a.inGraph) == graph.PartlyDormant &&
		r.did(a, r.graph.SetAsleep(a.inGraph, s.conn.InGraph(), asleep), "asleep on %v is %v", s, asleep)
}
