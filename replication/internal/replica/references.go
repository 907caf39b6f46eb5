package replica

import (
	"cmp"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// A reference is one that a replica's field holds. They are tracked so that the
// game can be told when they resolve.
type reference struct {
	field  int
	target layout.ID
	// told says that the game has been notified since the target last appeared.
	told bool
}

// trackReferences brings the index of references up to date with some fields.
func (w *world) trackReferences(r *Object, fields []mirror.FieldChange) {
	l := r.class.def.Layout
	if !l.HasRefs() || r.mirror.Received().IsNil() { // one that has left enters only for its calls
		return
	}
	w.unindex(r)
	for _, f := range fields {
		if !l.Fields[f.Index].HasRefs {
			continue
		}
		r.refs = slices.DeleteFunc(r.refs, func(ref reference) bool { return ref.field == f.Index })
		l.Refs(f.Index, r.mirror.Received(), func(id layout.ID) { r.refs = append(r.refs, reference{field: f.Index, target: id}) })
	}
	for _, ref := range r.refs {
		if w.referrers[ref.target] == nil {
			w.referrers[ref.target] = map[*Object]struct{}{}
		}
		w.referrers[ref.target][r] = struct{}{}
	}
}

func (w *world) unindex(r *Object) {
	for _, ref := range r.refs {
		delete(w.referrers[ref.target], r)
		if len(w.referrers[ref.target]) == 0 {
			delete(w.referrers, ref.target)
		}
	}
}

// forgetReferences is for a replica that leaves.
func (w *world) forgetReferences(r *Object) {
	w.unindex(r)
	r.refs = nil
	if !r.placement.isStanding() {
		w.unresolve(r.id)
	}
}

// unresolve has those that refer to a replica notified again if it comes back.
func (w *world) unresolve(target layout.ID) {
	for referrer := range w.referrers[target] {
		for i := range referrer.refs {
			if ref := &referrer.refs[i]; ref.target == target {
				ref.told = false
			}
		}
	}
}

// withoutUnresolved drops from a change the fields that are a single reference
// whose target is absent: their notifications wait for it.
func (w *world) withoutUnresolved(r *Object, fields []mirror.FieldChange) []mirror.FieldChange {
	if r.phase == absent { // it left in the same packet, and its references are not tracked
		return slices.DeleteFunc(fields, func(f mirror.FieldChange) bool { return w.leadsNowhere(r, f.Index) })
	}
	if len(r.refs) == 0 {
		return fields
	}
	return slices.DeleteFunc(fields, func(f mirror.FieldChange) (unresolved bool) {
		for i := range r.refs {
			if ref := &r.refs[i]; ref.field == f.Index {
				ref.told = w.present(ref.target) != nil
				unresolved = !ref.told && r.class.def.Layout.Fields[f.Index].Kind == layout.KindRef
			}
		}
		return unresolved
	})
}

// leadsNowhere reports whether a field is a single reference whose target is absent.
func (w *world) leadsNowhere(r *Object, field int) (unresolved bool) {
	if l := r.class.def.Layout; l.Fields[field].Kind == layout.KindRef {
		l.Refs(field, r.state, func(id layout.ID) { unresolved = w.present(id) == nil })
	}
	return unresolved
}

// noteResolved notes a change for each replica with a reference that has just
// resolved, and has not been notified for another reason.
func (w *world) noteResolved(appeared []layout.ID) {
	if len(w.referrers) == 0 {
		return
	}
	affected := map[*Object]struct{}{}
	for _, id := range appeared {
		maps.Copy(affected, w.referrers[id])
	}
	n := &w.client.notifier
	for _, r := range slices.SortedFunc(maps.Keys(affected), func(a, b *Object) int { return cmp.Compare(a.id, b.id) }) {
		resolved := note{kind: EventChange, replica: r, old: n.copyOld(r)}
		for i := range r.refs {
			ref, l := &r.refs[i], r.class.def.Layout
			if ref.told || w.present(ref.target) == nil {
				continue
			}
			ref.told = true
			if change := (mirror.FieldChange{Index: ref.field, Differs: true}); !slices.Contains(resolved.fields, change) {
				resolved.fields = append(resolved.fields, change)
			}
			if resolved.old.IsValid() && l.Fields[ref.field].Kind == layout.KindRef {
				l.Value(ref.field, layout.PtrOf(resolved.old)).SetZero() // it led nowhere until now
			}
		}
		if len(resolved.fields) > 0 {
			n.note(resolved)
		}
	}
}
