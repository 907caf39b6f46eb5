package replica

import (
	"iter"
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
)

// Drawn yields the objects that are there at their drawn moments, some of which have left since.
func (class *Class) Drawn() iter.Seq[*Object] {
	class.smooth()
	return func(yield func(*Object) bool) {
		for _, r := range class.replicas {
			if r.isDrawn() && !yield(r) {
				return
			}
		}
		for _, r := range class.departed {
			successor := class.client.world.byID[r.id]
			replaced := successor != nil && successor != r && successor.phase == entered && successor.isDrawn()
			if r.isDrawn() && !replaced && !yield(r) {
				return
			}
		}
	}
}

func (r *Object) isDrawn() bool {
	if r.track == nil {
		return r.phase == entered
	}
	moment := r.moment()
	return r.track.came <= moment && moment < r.track.leaves
}

// moment returns the frame at which the object is drawn.
func (r *Object) moment() float64 { return r.actor().course.moment(r.class.client.session) }

func (t *track) hasLeft() bool { return !math.IsInf(t.leaves, 1) }

// depart is for an object that is about to leave. It is drawn until the world's frame is.
func (w *world) depart(r *Object, why wire.Reason) {
	if r.phase == absent {
		return
	}
	if r.track == nil || r.phase == deferred || why == wire.Disconnected {
		w.dropDeparted(r)
		w.dropTrack(r)
		return
	}
	if earlier := w.departed[r.id]; earlier != nil {
		w.dropDeparted(earlier)
	}
	r.track.leaves, r.track.leftAs = w.frame, r.id
	r.class.departed = append(r.class.departed, r)
	w.departed[r.id] = r
}

func (w *world) dropTrack(r *Object) {
	r.track = nil
	w.client.session.lags.note(r)
}

// dropDeparted stops drawing an object, if it has left.
func (w *world) dropDeparted(r *Object) {
	if r.track != nil && r.track.hasLeft() {
		r.class.departed = slices.DeleteFunc(r.class.departed, func(other *Object) bool { return other == r })
		delete(w.departed, r.track.leftAs)
	}
}

// forgetDeparted lets go of the objects whose leaves have been drawn or, if all is set, that have left.
func (w *world) forgetDeparted(all bool) {
	for i := 0; len(w.departed) > 0 && i < len(w.classes); i++ {
		class := w.classes[i]
		class.departed = slices.DeleteFunc(class.departed, func(r *Object) bool {
			if !all && r.moment() < r.track.leaves {
				return false
			}
			delete(w.departed, r.track.leftAs)
			w.dropTrack(r)
			return true
		})
	}
}
