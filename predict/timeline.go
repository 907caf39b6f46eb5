package predict

import (
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication"
)

// A shape is a class's layout, and those of its fields that its owner is sent: at first, and as they change.
type shape struct {
	*layout.Layout
	opened, updated layout.Mask
}

func newShape[T any](role layout.Traits) shape {
	l, err := layout.Compile(reflect.TypeFor[T]())
	if err != nil { // no client has such a class, and this one has reported that
		return shape{}
	}
	traits := role | layout.Owner | layout.Group
	return shape{l, l.Visible(traits | layout.Initial), l.Visible(traits)}
}

// A timeline is one actor's state in each frame, from the last that the server has
// confirmed up to the client's input clock.
type timeline[T any] struct {
	shape
	client *replication.Client
	step   func(state *T, frame uint64, replayed bool)

	states []T
	first  uint64  // the frame of states[0]
	share  float64 // of the way from the last state but one to the last, at which it is drawn
	easing easing
	// heard has, of the fields that are not updated, the values that are no news.
	heard T

	confirmed, teleported uint64 // the frames of the last that it has taken
	// stepping is the frame for which step is running, or zero.
	stepping  uint64
	replaying bool
}

func newTimeline[T any](s shape, client *replication.Client, step func(*T, uint64, bool)) timeline[T] {
	return timeline[T]{shape: s, client: client, step: step}
}

func (t *timeline[T]) last() uint64 { return t.first + uint64(len(t.states)) - 1 }

// span returns the most frames that a timeline covers.
func (t *timeline[T]) span() uint64 {
	return uint64(wire.MaxLead.Seconds()+1) * uint64(t.client.TickRate())
}

// isRunning is false until it has started, and once it has been left too far behind.
func (t *timeline[T]) isRunning() bool {
	now, _ := t.client.InputClock()
	return len(t.states) > 0 && now != 0 && now <= t.last()+t.span()
}

func (t *timeline[T]) clear() {
	t.states, t.confirmed, t.teleported = nil, 0, 0
	t.easing.clear()
}

// start gives it the state at the end of a frame.
func (t *timeline[T]) start(state T, frame uint64) {
	now, share := t.client.InputClock()
	t.clear()
	t.states, t.first, t.share = append(t.states, t.copyOf(&state)), max(frame, now-min(now, t.span())), share
	t.heard = *new(T)
	for i := range t.opened.All() {
		t.CopyField(i, layout.PtrTo(&t.heard), layout.PtrTo(&state))
	}
}

func (t *timeline[T]) copyOf(state *T) (copied T) {
	_ = t.Copy(layout.PtrTo(&copied), layout.PtrTo(state)) // a value whose codec fails is shared
	return copied
}

// extend steps until it has the state of a frame.
func (t *timeline[T]) extend(to uint64, replaying bool) {
	defer func() { t.stepping, t.replaying = 0, false }()
	for t.last() < to {
		t.stepping, t.replaying = t.last()+1, replaying
		t.states = append(t.states, t.copyOf(&t.states[len(t.states)-1]))
		t.step(&t.states[len(t.states)-1], t.stepping, replaying)
	}
}

func (t *timeline[T]) forgetBefore(frame uint64) {
	if frame > t.first {
		t.states, t.first = slices.Delete(t.states, 0, int(frame-t.first)), frame
	}
}

// advance brings it up to the input clock.
func (t *timeline[T]) advance() {
	now, share := t.client.InputClock()
	if now < t.last() {
		return
	}
	frames := float64(now-t.last()) + share - t.share
	t.easing.decay(frames / float64(t.client.TickRate()))
	t.share = share
	t.extend(now, false)
	t.forgetBefore(now - min(now, t.span()))
}

// confirm takes the server's state, unless it has had that, and steps the later frames again
// if it differs at all. It returns the fields that were wrong by more than their quantization.
func (t *timeline[T]) confirm(c replication.Confirmed[T]) (wrong []string, taken bool) {
	if c.Frame <= t.confirmed || c.Frame < t.first || c.Frame > t.last()+t.span() {
		return nil, false
	}
	t.extend(c.Frame, false)
	drawn, last := t.between(), t.last()
	t.forgetBefore(c.Frame)
	wrong, changed := t.merge(layout.PtrTo(&t.states[0]), layout.PtrTo(&t.heard), layout.PtrTo(&c.State), c.Exact)
	if changed {
		t.states = slices.Delete(t.states, 1, len(t.states))
		t.extend(last, true)
		corrected := t.between()
		t.easing.add(t.Layout, layout.PtrTo(&drawn), layout.PtrTo(&corrected))
	}
	if c.Teleported != t.teleported {
		t.easing.clear()
	}
	t.confirmed, t.teleported = c.Frame, c.Teleported
	return wrong, true
}

// merge corrects a predicted state. It keeps the floats that are as near
// to the server's as their quantization can tell.
func (s shape) merge(predicted, heard, confirmed layout.Ptr, exact bool) (wrong []string, changed bool) {
	for i := range s.Fields {
		if !s.isTold(i, heard, confirmed) || s.Equal(i, predicted, confirmed) {
			continue
		}
		near := s.Near(i, predicted, confirmed)
		if !near {
			wrong = append(wrong, s.Fields[i].Name)
		}
		if !near || exact && s.Fields[i].Node.IsShallow() {
			s.CopyField(i, predicted, confirmed)
			changed = true
		}
	}
	return wrong, changed
}

// isTold reports whether a confirmed field says anything. One whose tags keep its changes from
// the owner does only if it has changed all the same, as it may once the server has shown it.
func (s shape) isTold(field int, heard, confirmed layout.Ptr) bool {
	if s.updated.Has(field) {
		return true
	}
	if s.Equal(field, heard, confirmed) {
		return false
	}
	s.CopyField(field, heard, confirmed)
	return true
}

func (t *timeline[T]) newest() (state T) {
	if len(t.states) > 0 {
		state = t.states[len(t.states)-1]
	}
	return state
}

// between returns the state that is drawn, before any easing.
func (t *timeline[T]) between() T {
	state := t.newest()
	if n := len(t.states); n > 1 {
		// It goes back from the newest, so that what is not blended is as in that one.
		t.Blend(layout.PtrTo(&state), layout.PtrTo(&t.states[n-1]), layout.PtrTo(&t.states[n-2]), 1-t.share)
	}
	return state
}

func (t *timeline[T]) smooth() T {
	state := t.between()
	t.easing.apply(t.Layout, layout.PtrTo(&state))
	return state
}
