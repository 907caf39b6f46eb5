package sim

import (
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// wholePart stands for a subobject among the indexes of its fields.
const wholePart = -1

// showToChosen has a field, or a whole subobject that may be new, seen by some sessions alone.
func (r *run) showToChosen(a *actor, s *session) bool {
	if r.has(Subobjects) && r.chance(0.2) {
		r.attachAny(a, s)
	}
	o, field, name := r.anyObjectOf(a), wholePart, ""
	if o.parent != nil && r.flip() {
		o.condition = parseCondition("to=never")
	} else {
		field = r.IntN(len(o.conditions))
		name, o.conditions[field] = o.class.fields[field].name, parseCondition("to=never")
	}
	var sessions []*session
	var conns []*replication.Conn
	for _, s := range r.joined {
		if s.usable() && r.flip() {
			sessions, conns = append(sessions, s), append(conns, s.conn)
		}
	}
	if o.chosen == nil {
		o.chosen = map[int][]*session{}
	}
	o.chosen[field] = sessions
	a.version++
	return r.did(a, o.handle.ShowTo(name, conns...), "%q in %v is shown to %v", name, o, sessions)
}

func (o *object) isChosen(field int, s *session) bool { return slices.Contains(o.chosen[field], s) }

// passChosen has what is shown to a session shown to its heir too.
func (o *object) passChosen(last, heir *session) {
	for field := range o.chosen {
		if o.isChosen(field, last) {
			o.chosen[field] = append(o.chosen[field], heir)
		}
	}
}
