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

// after returns the speed that holds after one more move. A slower move lowers it only
// as far as is right for the longest run of frames.
func (s speed) after(step uint64) speed {
	next := speed(step * speedScale)
	return max(next, s-(s-min(s, next))/maxHorizon)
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

// stepLimits tell a field's ordinary moves from its jumps.
type stepLimits struct {
	longest uint32 // that low bits can cover
	slack   uint32 // by which a move may be more than four times as fast as those before
}

// advance takes a move, made gap frames after the last. A jump would make the updates
// long for seconds, so it clears the bound instead, and advance returns false.
func (b *speedBound) advance(step, gap uint64, limits stepLimits) bool {
	const promptly = 4
	settingOff := b.horizon == 0 && gap <= promptly
	isJump := step > b.speed.over(4)+uint64(limits.slack) && !settingOff
	if isJump || step > uint64(limits.longest) || gap == 0 {
		*b = speedBound{}
		return false
	}
	b.speed, b.horizon = b.speed.after(step), uint32(min(uint64(b.horizon)+gap, maxHorizon))
	return true
}
