package sim

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/replication"
)

// A sight is what a client shows of an actor and its subobjects, in order of ID.
type sight []objectSight

type objectSight struct {
	replication.AnyReplica
	prints []uint64
}

func stateOf(r replication.AnyReplica) reflect.Value { return reflect.ValueOf(r.State()).Elem() }

func sightOf(actor replication.AnyReplica) sight {
	s := sight{{AnyReplica: actor}}
	for i := 0; i < len(s); i++ {
		state := stateOf(s[i].AnyReplica)
		s[i].prints = make([]uint64, state.NumField())
		for f := range s[i].prints {
			s[i].prints[f] = fingerprint(state.Field(f), 0)
		}
		for part := range s[i].Subobjects() {
			s = append(s, objectSight{AnyReplica: part})
		}
	}
	slices.SortFunc(s, func(a, b objectSight) int { return cmp.Compare(a.ID(), b.ID()) })
	return s
}

// find returns the first view, from one on, that is what the client shows; or -1.
func (st *stay) find(s sight, from int) int {
	for i := from; i < len(st.views); i++ {
		if st.agrees(s, i) {
			return i
		}
	}
	return -1
}

func (st *stay) agrees(s sight, index int) bool {
	v := &st.views[index]
	if owned, role := v.role(); len(s) != len(v.objects) || s[0].Owned() != owned || s[0].Role() != role || !v.hasRideOf(s[0].AnyReplica) {
		return false
	}
	for i, o := range v.objects {
		if s[i].ID() != o.id || o.parent != nil && s[i].Parent().ID() != o.parent.id {
			return false
		}
		for f, shown := range s[i].prints {
			if !st.allowsValue(index, &o, f, shown) {
				return false
			}
		}
	}
	return true
}

func (st *stay) allowsValue(index int, o *objectView, field int, shown uint64) bool {
	switch {
	case st.session.player.build.lacks(o.class, field):
		return shown == o.class.fields[field].zero
	case o.live>>field&1 != 0:
		return shown == o.prints[field]
	case o.seen>>field&1 == 0:
		return shown == o.class.fields[field].zero
	}
	// It is as it was in the last open, which may have been at any time.
	return slices.ContainsFunc(st.views[:index+1], func(v view) bool {
		return slices.ContainsFunc(v.objects, func(old objectView) bool {
			return old.object == o.object && old.seen>>field&1 != 0 && old.prints[field] == shown
		})
	})
}

// checkState checks that a client shows a state that it was allowed, and none
// older than the last.
func (r *run) checkState(st *stay) {
	s := sightOf(st.replica)
	if at := st.find(s, st.at); at >= 0 {
		st.at = at
		r.log("%v: it shows the state of frame %d", st, st.views[at].from)
		return
	}
	switch old := st.find(s, 0); {
	case len(st.views) == 0:
		r.fail(secrecy, "%v is shown, but was never relevant", st)
	case st.at == len(st.views):
		r.fail(lifecycle, "%v is shown again, but has not been relevant since it left", st)
	case old >= 0:
		r.fail(noTornState, "%v went back from frame %d to frame %d", st, st.views[st.at].from, st.views[old].from)
	}
	r.fail(noTornState, "%v shows a state that it was never allowed. %s", st, st.nearest(s))
}

// nearest says how a sight differs from the view that it is most like.
func (st *stay) nearest(s sight) string {
	best := st.at
	for i := st.at; i < len(st.views); i++ {
		if len(st.differences(s, i)) <= len(st.differences(s, best)) {
			best = i
		}
	}
	return st.contrast(s, best)
}

func (st *stay) contrast(s sight, index int) string {
	return fmt.Sprintf("Against frame %d: %s", st.views[index].from, strings.Join(st.differences(s, index), "; "))
}

func (st *stay) differences(s sight, index int) (found []string) {
	v := &st.views[index]
	if owned, role := v.role(); s[0].Owned() != owned || s[0].Role() != role {
		found = append(found, fmt.Sprintf("owned is %v and its role %d, not %v and %d", s[0].Owned(), s[0].Role(), owned, role))
	}
	if !v.hasRideOf(s[0].AnyReplica) {
		found = append(found, fmt.Sprintf("its carrier is %d, not %v", s[0].Carrier().ID(), v.carrier))
	}
	for _, shown := range s {
		if !slices.ContainsFunc(v.objects, func(o objectView) bool { return o.id == shown.ID() }) {
			found = append(found, fmt.Sprintf("subobject %d should not be there", shown.ID()))
		}
	}
	for _, o := range v.objects {
		i := slices.IndexFunc(s, func(shown objectSight) bool { return shown.ID() == o.id })
		if i < 0 {
			found = append(found, fmt.Sprintf("%v is missing", o.object))
			continue
		}
		for f, shown := range s[i].prints {
			if !st.allowsValue(index, &o, f, shown) {
				found = append(found, fmt.Sprintf("%v has %s %.60s, %s",
					o.object, o.class.fields[f].name, fmt.Sprint(plain(stateOf(s[i].AnyReplica).Field(f))), st.origin(&o, f, shown)))
			}
		}
	}
	return found
}

// origin says where a wrong value may have come from.
func (st *stay) origin(o *objectView, field int, shown uint64) string {
	if o.seen>>field&1 == 0 {
		return "which it may not see"
	}
	for _, v := range slices.Backward(st.views) {
		if slices.ContainsFunc(v.objects, func(old objectView) bool { return old.object == o.object && old.prints[field] == shown }) {
			return fmt.Sprint("as in frame ", v.from)
		}
	}
	return "as in no frame"
}
