package replication

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
)

// A trail is an actor's recent poses, oldest first: the axes of its position,
// and then its angles.
type trail struct {
	samples []sample
	poses   []float64
	periods []float64 // for each number of a pose, a full turn, or 0 for an axis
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
	if w.client.config.InterpolationDelay == 0 {
		return
	}
	l := r.class.def.layout
	if r.trail == nil {
		r.trail = &trail{periods: l.PosePeriods()}
	}
	t, size := r.trail, len(r.trail.periods)
	if size == 0 {
		return
	}
	// One sample from before the time shown is enough. Twice the delay allows
	// for the clock's being behind the newest packet.
	oldest, spent := float64(frame)-2*w.client.delayFrames()-1, 0
	for spent+1 < len(t.samples) && t.samples[spent+1].frame <= oldest {
		spent++
	}
	t.samples = append(slices.Delete(t.samples, 0, spent), sample{float64(frame), jump})
	t.poses = l.AppendPose(slices.Delete(t.poses, 0, spent*size), r.mirror.Received())
}

// at returns the pose at a frame. A move is spread over the frames since the
// pose before, but over no more than longest, as the actor may have been at rest.
func (t *trail) at(frame, longest float64) []float64 {
	size, next := len(t.periods), 0
	for next < len(t.samples) && t.samples[next].frame <= frame {
		next++
	}
	from := max(next-1, 0)
	pose := slices.Clone(t.poses[from*size:][:size])
	if next == 0 || next == len(t.samples) || t.samples[next].jump {
		return pose
	}
	end := t.samples[next].frame
	start := max(t.samples[from].frame, end-longest)
	share := max(0, (frame-start)/(end-start))
	for i, to := range t.poses[next*size:][:size] {
		if turn := t.periods[i]; turn == 0 {
			pose[i] += share * (to - pose[i])
		} else { // the short way round
			pose[i] = math.Mod(pose[i]+share*math.Remainder(to-pose[i], turn)+turn, turn)
		}
	}
	return pose
}

// Smooth returns a shallow copy of an actor's state with its position and its
// angles as they were [ClientConfig.InterpolationDelay] ago, between the updates
// around that time. It jumps at an [AnyActor.Teleport], and never guesses ahead.
func (r Replica[T]) Smooth() T {
	state := r.Get()
	if !r.typed() || r.r.trail == nil || len(r.r.trail.samples) == 0 {
		return state
	}
	c := r.r.class.client
	pose := r.r.trail.at(c.session.arriving.frame-c.delayFrames(), max(c.delayFrames(), 1))
	r.r.class.def.layout.SetPose(layout.PtrTo(&state), pose)
	return state
}
