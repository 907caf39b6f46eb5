package replica

import (
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// A poseBuffer is an actor's interpolation buffer: its recent poses, oldest first.
type poseBuffer struct {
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

// addPose adds the pose that an actor was last sent to its buffer.
func (w *world) addPose(r *Object, frame uint64, jump bool) {
	if w.client.config.InterpolationDelay == 0 || !r.class.def.Layout.HasPose() {
		return
	}
	if r.poses == nil {
		r.poses = new(poseBuffer)
	}
	b := r.poses
	// One sample from before the time shown is enough. Twice the delay allows
	// for the clock's being behind the newest packet.
	oldest, spent := float64(frame)-2*w.client.delayFrames()-1, 0
	for spent+1 < len(b.samples) && b.samples[spent+1].frame <= oldest {
		spent++
	}
	b.poses = mirror.AppendPose(r.class.def.Layout, slices.Delete(b.poses, 0, b.offset(spent)), r.mirror.Received())
	b.samples = append(slices.Delete(b.samples, 0, spent), sample{float64(frame), jump})
}

// around returns the poses on either side of a frame, and how far it is from the
// first to the second. A move is spread over the frames since the pose before, but
// over no more than longest, as the actor may have been at rest.
func (b *poseBuffer) around(frame, longest float64) (from, to []float64, share float64) {
	next := 0
	for next < len(b.samples) && b.samples[next].frame <= frame {
		next++
	}
	from = b.poses[b.offset(max(next-1, 0)):]
	if next == 0 || next == len(b.samples) || b.samples[next].jump {
		return from, from, 0
	}
	end := b.samples[next].frame
	start := max(b.samples[next-1].frame, end-longest)
	return from, b.poses[b.offset(next):], max(0, (frame-start)/(end-start))
}

// offset returns where a sample's pose starts.
func (b *poseBuffer) offset(sample int) int { return sample * len(b.poses) / max(len(b.samples), 1) }

// Smooth gives a copy of an actor's state the pose that it had one interpolation delay ago.
func (r *Object) Smooth(state layout.Ptr) {
	if r.poses == nil || len(r.poses.samples) == 0 {
		return
	}
	c := r.class.client
	from, to, share := r.poses.around(c.session.arriving.frame-c.delayFrames(), max(c.delayFrames(), 1))
	mirror.SetPose(r.class.def.Layout, state, from, to, share)
}

// DrawnTime returns the server's time that the client draws, as of the last Receive.
func (c *Client) DrawnTime() time.Duration {
	s := c.session
	return max(s.clock.At(float64(s.origin)+s.arriving.frame-c.delayFrames()), 0)
}
