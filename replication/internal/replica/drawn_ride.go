package replica

import (
	"math"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/transform"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/spatial"
)

// A rider is drawn on its carrier as that is drawn, even if the two have different lags.

// A placing is where an actor is drawn in the world.
type placing struct {
	transform.Transform
	ride   *ride // in whose terms its state is
	moment float64
	skew   float64 // the sum of the frames between each rider's moment and its carrier's
}

// A handover takes an actor that gets on or off from where it was last drawn to its new place.
type handover struct {
	last       placing
	drawn      bool
	gap        transform.Transform // a shift and a turn, which shrink to nothing
	start, end float64
}

// noteRide is for an actor whose last sample is in the terms of another carrier than before.
func (r *Object) noteRide() {
	if !r.hasSamples() {
		return
	}
	r.track.samples[len(r.track.samples)-1].ride = r.ride
	c := r.course
	c.velocity, c.speedup = spatial.Vec3{}, 0
	if c.handover == nil {
		c.handover = new(handover)
	}
}

// drawnPlace returns where an actor is drawn, looking through no more than so many carriers.
func (r *Object) drawnPlace(depth int) placing {
	r.class.smooth()
	if !r.hasSamples() {
		return placing{Transform: r.WorldTransform(), moment: r.moment()}
	}
	c, w, l := r.course, &r.class.client.world, r.class.def.Layout
	moment := r.moment()
	next, share, guess := c.at(w.client.session, moment)
	from, to := r.track.around(moment, next)
	own, end := l.Transform(from.state, w.height), l.Transform(to.state, w.height)
	if from.ride == to.ride {
		own = own.Toward(end, share)
	}
	own.Position = own.Position.Add(l.InSpace(guess.X, guess.Y, guess.Z, w.height))

	h := c.handover
	if h == nil {
		return w.placeOn(nil, own, moment, depth)
	}
	if !h.drawn {
		h.last, h.drawn = w.placeOn(from.ride, own, moment, depth), true
	}
	if from.ride != to.ride && share > 0 { // the two cannot be blended
		from, own = to, end
	}
	return h.ease(w.placeOn(from.ride, own, moment, depth), from.frame, c.lastJump)
}

// placeOn puts a transform on a ride's carrier as that is drawn or, with no ride, in the world.
func (w *world) placeOn(on *ride, own transform.Transform, moment float64, depth int) placing {
	p := placing{Transform: own, ride: on, moment: moment}
	if on == nil {
		return p
	}
	basis := placing{Transform: on.boarded, moment: moment}
	if carrier := w.find(on); carrier != nil && depth < wire.MaxCarriers {
		basis = carrier.drawnPlace(depth + 1)
	}
	p.Transform, p.skew = basis.Apply(own), basis.skew+math.Abs(moment-basis.moment)
	return p
}

// ease adds what is left of the gap to a placing by the record of some frame. Where a carrier
// is drawn at another moment than its rider the gap is wider, and takes longer to close.
func (h *handover) ease(p placing, frame, lastJump float64) placing {
	const framesPerSkew = 3
	switch last := h.last; {
	case last.moment < lastJump && lastJump <= p.moment:
		h.end = 0
	case p.ride != last.ride:
		h.gap = transform.Transform{Position: last.Position.Sub(p.Position), Rotation: last.Apply(p.Inverse()).Rotation}
		h.start, h.end = last.moment, frame+framesPerSkew*max(p.skew, last.skew)
	}
	if h.start <= p.moment && p.moment < h.end {
		left := transform.Identity().Toward(h.gap, (h.end-p.moment)/(h.end-h.start))
		p.Transform = transform.Transform{Position: p.Position.Add(left.Position), Rotation: left.Apply(p.Transform).Rotation}
	}
	h.last = p
	return p
}

// ToDrawnWorld is [Object.ToWorld] with the carrier as it is drawn.
func (r *Object) ToDrawnWorld(state layout.Ptr) {
	if w := &r.class.client.world; r.ride != nil {
		r.class.def.Layout.Rebase(state, w.placeOn(r.ride, transform.Identity(), r.moment(), 0).Transform, w.height)
	}
}
