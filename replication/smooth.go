package replication

import (
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// A trail is an actor's recent poses, oldest first.
type trail struct {
	samples []sample
	poses   []float64
}

type sample struct {
	frame float64
	jump  bool // it was reached by a teleport
}

// delayFrames returns the interpolation delay in frames.
func (c *Client) delayFrames() float64 {
	return c.config.InterpolationDelay.Seconds() * float64(c.TickRate())
}

// trace adds the pose that an actor was last sent to its trail.
func (w *replicaWorld) trace(r *replica, frame uint64, jump bool) {
	if w.client.config.InterpolationDelay == 0 || !r.class.def.layout.HasPose() {
		return
	}
	if r.trail == nil {
		r.trail = new(trail)
	}
	t := r.trail
	// One sample from before the time shown is enough. Twice the delay allows
	// for the clock's being behind the newest packet.
	oldest, spent := float64(frame)-2*w.client.delayFrames()-1, 0
	for spent+1 < len(t.samples) && t.samples[spent+1].frame <= oldest {
		spent++
	}
	t.poses = mirror.AppendPose(r.class.def.layout, slices.Delete(t.poses, 0, t.offset(spent)), r.mirror.Received())
	t.samples = append(slices.Delete(t.samples, 0, spent), sample{float64(frame), jump})
}

// around returns the poses on either side of a frame, and how far it is from the
// first to the second. A move is spread over the frames since the pose before, but
// over no more than longest, as the actor may have been at rest.
func (t *trail) around(frame, longest float64) (from, to []float64, share float64) {
	next := 0
	for next < len(t.samples) && t.samples[next].frame <= frame {
		next++
	}
	from = t.poses[t.offset(max(next-1, 0)):]
	if next == 0 || next == len(t.samples) || t.samples[next].jump {
		return from, from, 0
	}
	end := t.samples[next].frame
	start := max(t.samples[next-1].frame, end-longest)
	return from, t.poses[t.offset(next):], max(0, (frame-start)/(end-start))
}

// offset returns where a sample's pose starts.
func (t *trail) offset(sample int) int { return sample * len(t.poses) / max(len(t.samples), 1) }

// Smooth returns a shallow copy of an actor's state with its position, angles and
// quaternions as they were [ClientConfig.InterpolationDelay] ago, between the
// updates around that time. It jumps at an [AnyActor.Teleport],
// and never guesses ahead.
func (r Replica[T]) Smooth() T {
	state := r.Get()
	if !r.typed() || r.r.trail == nil || len(r.r.trail.samples) == 0 {
		return state
	}
	c := r.r.class.client
	from, to, share := r.r.trail.around(c.session.arriving.frame-c.delayFrames(), max(c.delayFrames(), 1))
	mirror.SetPose(r.r.class.def.layout, layout.PtrTo(&state), from, to, share)
	return state
}
