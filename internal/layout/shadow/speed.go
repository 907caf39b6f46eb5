package shadow

const (
	// maxHorizon is the most frames that a speed speaks for. A longer one would make it
	// slower to forget that its field once moved fast.
	maxHorizon = 32
	// speedScale is a speed's unit: it has five bits of fraction.
	speedScale = maxHorizon
)

// A speed bounds how far a number has moved lately, without keeping any old value. In
// the last n frames up to its latest move, it has gone at most n times its speed.
type speed uint32

// after returns the speed that holds after one more move, made gap frames after the last. A
// slower move lowers it only as far as is right for the longest run of frames.
func (s speed) after(step, gap uint64) speed {
	next, earlier := step*speedScale, maxHorizon-min(gap, maxHorizon)
	return speed(max(next, (uint64(s)*earlier+next+maxHorizon-1)/maxHorizon))
}

// over returns the farthest that the number can have gone in so many frames.
func (s speed) over(frames uint64) uint64 { return uint64(s) * frames / speedScale }

// A speedBound is a speed, and its horizon: how many frames before the latest move it
// speaks for. The zero bound speaks for none, so a client from before then gets the
// whole value.
type speedBound struct {
	speed   speed
	horizon uint32
}

// covers reports whether the bound speaks for so many frames, and they are not none.
func (b *speedBound) covers(frames uint64) bool { return frames-1 < uint64(b.horizon) }

// stepLimits tell a field's ordinary moves from its jumps.
type stepLimits struct {
	longest uint32 // that low bits can cover
	slack   uint32 // by which a move may be more than four times as fast as those before
}

// isJump reports whether a move, made gap frames after the last, would make the updates
// long for seconds. It is better to clear the bound, and so send one round trip's whole.
func (b *speedBound) isJump(step, gap uint64, limits stepLimits) bool {
	const promptly = 4
	settingOff := b.horizon == 0 && gap <= promptly
	return step > b.speed.over(4)+uint64(limits.slack) && !settingOff || step > uint64(limits.longest) || gap == 0
}

// advance takes any other move.
func (b *speedBound) advance(step, gap uint64) {
	b.speed, b.horizon = b.speed.after(step, gap), uint32(min(uint64(b.horizon)+gap, maxHorizon))
}
