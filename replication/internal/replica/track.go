package replica

import (
	"math"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/spatial"
)

// A track is an object's interpolation buffer: the states that it was sent, from the one
// that is being drawn on. Only the classes that the game smooths have them.
type track struct {
	samples      []sample  // oldest first
	came, leaves float64   // the frames between which the object is drawn
	leftAs       layout.ID // a placed object may have another by now
}

type sample struct {
	frame float64
	state layout.Ptr
	ride  *ride // in whose terms the state is
}

// smooth starts to keep tracks for the class, unless it does already.
func (class *Class) smooth() {
	if !class.smoothed {
		class.smoothed = true
		class.beginTracks()
	}
}

func (class *Class) beginTracks() {
	for _, r := range class.replicas {
		class.client.world.beginTrack(r)
	}
}

// beginTrack is for an object that was there before the game began to smooth its class.
func (w *world) beginTrack(r *Object) {
	actor, frame := r.actor(), w.frame
	if actor.channel != 0 {
		frame = float64(w.channels.peek(actor.channel).frame)
	}
	if actor.course == nil {
		actor.course = newCourse(frame)
	}
	r.track = &track{came: math.Inf(-1), leaves: math.Inf(1)}
	r.addSample(actor.course.last().end, nil)
}

// noteOpen comes before an open is applied. If the actor has been away, then however it
// got to where it is, the client did not see it move.
func (w *world) noteOpen(actor *Object) {
	switch {
	case actor.phase == absent:
		w.client.session.lags.note(actor)
		actor.course = nil
	case actor.stale && actor.course != nil:
		actor.course.restart(w.frame)
		actor.track.forget()
		for _, part := range actor.parts {
			part.track.forget()
		}
	}
}

// restartTracks has all that is there drawn as it is, and nothing else.
func (w *world) restartTracks() {
	w.forgetDeparted(true)
	for _, r := range w.byID {
		r.track, r.course = nil, nil
	}
	for _, class := range w.classes {
		if class.smoothed {
			class.beginTracks()
		}
	}
}

func (t *track) forget() {
	if t != nil {
		t.samples = nil
	}
}

// sample notes that a patch has just been applied to an object, in the world's frame.
func (w *world) sample(r *Object, patch *mirror.Patch) {
	actor, s := r.actor(), w.client.session
	if actor.course == nil {
		actor.course = newCourse(w.frame)
	}
	c := actor.course
	c.extendTo(s, w.frame)
	if !r.class.smoothed {
		return
	}
	if r.track == nil || r.track.hasLeft() { // a placed object keeps its replica between stays
		w.dropDeparted(r)
		r.track = &track{came: w.frame, leaves: math.Inf(1)}
	}
	if moved := r.addSample(c.last().end, patch); !moved {
		return
	}
	c.noteMove(s)
	if w.client.config.InterpolationDelay == 0 && s.timeline.set && c.adaptLag(s) {
		s.lags.note(actor)
	}
}

// noteTeleport has an actor jump to its state in the world's frame.
func (w *world) noteTeleport(actor *Object) {
	if c := actor.course; c != nil {
		c.extendTo(w.client.session, w.frame)
		c.last().jump, c.lastJump = true, c.last().end
	}
}

// addSample copies the state last received, and reports whether that moved anything.
func (r *Object) addSample(frame float64, patch *mirror.Patch) (moved bool) {
	t, l, c := r.track, r.class.def.Layout, r.actor().course
	state := r.spareState(c.moment(r.class.client.session))
	before := sample{frame: frame}
	if len(t.samples) > 0 {
		before = t.samples[len(t.samples)-1]
	}
	r.mirror.Sample(state, before.state, patch)
	t.samples = append(t.samples, sample{frame, state, r.ride})
	if r.ride != nil && c.handover == nil {
		c.handover = new(handover)
	}
	if r.root == nil {
		x, y, z := l.PositionOf(state)
		c.notePosition(spatial.Vec3{X: x, Y: y, Z: z}, frame-before.frame)
	}
	return !before.state.IsNil() && l.Moved(before.state, state)
}

// spareState drops the samples that will not be drawn again, and returns room for another.
func (r *Object) spareState(moment float64) layout.Ptr {
	t, spent := r.track, 0
	for spent+1 < len(t.samples) && (t.samples[spent+1].frame <= moment || len(t.samples)-spent > maxLegs) {
		spent++
	}
	if spent == 0 {
		return layout.PtrOf(newState(r.class.def.Layout))
	}
	spare := t.samples[0].state
	t.samples = slices.Delete(t.samples, 0, spent)
	return spare
}

// around returns the sample in force at a moment, and the one that the next record brought, if
// that changed the object. Otherwise the two are the same.
func (t *track) around(moment, next float64) (from, to *sample) {
	from = &t.samples[0]
	for i := range t.samples {
		if s := &t.samples[i]; s.frame <= moment {
			from = s
		} else if s.frame == next {
			return from, s
		}
	}
	return from, from
}

// Smooth sets the replicated fields of a copy of the state to what they were at the drawn moment.
// A rider's come in the world's terms.
func (r *Object) Smooth(state layout.Ptr) {
	r.class.smooth()
	if !r.hasSamples() {
		r.ToWorld(state)
		return
	}
	t, c, s := r.track, r.actor().course, r.class.client.session
	moment, l := c.moment(s), r.class.def.Layout
	next, share, guess := c.at(s, moment)
	from, to := t.around(moment, next)
	l.Blend(state, from.state, to.state, share)
	switch {
	case r.root != nil:
	case c.handover != nil:
		l.SetTransform(state, r.drawnPlace(0).Transform, r.class.client.world.height)
	case guess != spatial.Vec3{}:
		l.Shift(state, guess.X, guess.Y, guess.Z)
	}
}

func (r *Object) hasSamples() bool {
	return r.track != nil && len(r.track.samples) > 0 && r.actor().course != nil
}

// DrawnTime returns the server's time at which the object is drawn.
func (r *Object) DrawnTime() time.Duration {
	return max(r.actor().course.drawnTime(r.class.client.session), 0)
}
