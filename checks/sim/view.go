package sim

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// A view is an actor, with its subobjects, as one session may see it from a frame on.
type view struct {
	from    uint64
	version int
	traits  traits
	carrier *actor
	objects []objectView // the actor, and then its subobjects by ID
}

type objectView struct {
	*object
	prints []uint64
	// These have a bit for each field that is seen: in an open, and in updates too.
	seen, live uint64
}

func traitsOf(st *stay) traits {
	a, s, t := st.actor, st.session, simulated
	if a.owningSession() == s {
		t |= owner
		if a.autonomous || s.pawn == a {
			t = owner | autonomous
		}
	}
	if a.sharedWith&s.groups != 0 {
		t |= grouped
	}
	return t
}

// show lets a session see an actor as it is now, and send its calls.
func (r *run) show(st *stay, anew bool) {
	a, t := st.actor, traitsOf(st)
	for _, c := range slices.Concat(a.recalled, a.calls) {
		if c.isFor(st.session) && c.target.admits(st.session, t|initial) {
			isThere := st.reached && !c.isOptional && (!st.unsure || c.isAddressed())
			st.calls.post(c, isThere && (st.session.kickedAt == 0 || c.serial <= st.session.lastSerial))
			st.session.wire.allow(c.tag)
		}
	}
	if n := len(st.views); !anew && st.views[n-1].version == a.version && st.views[n-1].traits == t {
		return
	}
	v := r.viewFor(a, st.session, t)
	for _, o := range v.objects {
		for i := range o.class.fields {
			if o.class.fields[i].secret && o.seen>>i&1 != 0 {
				st.session.wire.allow(o.prints[i])
			}
		}
	}
	st.views = append(st.views, v)
}

// viewFor takes a nil session for a replay of everything.
func (r *run) viewFor(a *actor, s *session, t traits) view {
	v := view{from: r.frame, version: a.version, traits: t, carrier: cmp.Or(a.carrier, a.endedOn), objects: []objectView{viewOf(&a.object, s, t)}}
	for _, part := range slices.Concat(a.parts, a.lasting) {
		if part.admits(s, t|initial) {
			v.objects = append(v.objects, viewOf(part, s, t))
		}
	}
	slices.SortFunc(v.objects, func(a, b objectView) int { return cmp.Compare(a.id, b.id) })
	return v
}

// admits reports whether a subobject, and all that it is within, is seen.
func (o *object) admits(s *session, t traits) bool {
	return o == nil || (o.condition.admits(t) || o.isChosen(wholePart, s)) && o.parent.admits(s, t)
}

func viewOf(o *object, s *session, t traits) objectView {
	v, updated := objectView{object: o, prints: o.prints}, o.admits(s, t)
	for i, c := range o.conditions {
		if c.admits(t|initial) || o.isChosen(i, s) {
			v.seen |= 1 << i
		}
		if updated && (c.admits(t) || o.isChosen(i, s)) {
			v.live |= 1 << i
		}
	}
	v.seen, v.live = v.seen&^o.off, v.live&^o.off
	return v
}

func (v *view) role() (owned bool, role replication.Role) {
	if v.traits&autonomous != 0 {
		role = replication.Autonomous
	}
	return v.traits&owner != 0, role
}
