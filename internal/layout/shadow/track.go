package shadow

import (
	"math/bits"

	"github.com/repgraph/repgraph/internal/layout"
)

// distance returns the length of a move on its longest axis. Which that is cannot
// be predicted, and the compiler would make branches of max.
func distance(x, y, z int64) uint64 {
	abs := func(v int64) int64 { return (v ^ v>>63) - v>>63 }
	larger := func(a, b int64) int64 { return a - (a-b)&((a-b)>>63) }
	return uint64(larger(larger(abs(x), abs(y)), abs(z)))
}

// reach returns the longest move that a width code covers. For the code before
// the first, it is 0.
func reach(code uint) uint32 { return 1<<(uint32(0x0c976543)>>(4*code&31)&15) - 1 }

// codeFor returns the narrowest width code that covers a move of up to maxStep.
func codeFor(move uint32) uint {
	return uint(uint64(0x6665543210000) >> (4 * uint(bits.Len32(move)) & 63) & 7)
}

// A speedBound bounds how far a position has moved lately, without keeping any old
// position. It holds the longest step in the epoch of the last move, the
// longest in the epoch before, and its horizon: how many frames before the last
// move those two speak for. The zero speed bound speaks for none, which is right for a
// first commit and for a teleport.
type speedBound uint32

func (p speedBound) current() uint64 { return uint64(p & maxStep) }

func (p speedBound) previous() uint64 { return uint64(p >> 12 & maxStep) }

func (p speedBound) horizon() uint64 { return uint64(p >> 24) }

// after returns the speed bound after a step in frame, when the move before was in
// frame last.
func (p speedBound) after(step, last, frame uint64) speedBound {
	current, previous := p.current(), p.previous()
	switch frame/epochFrames - last/epochFrames {
	case 0:
		if frame == last { // a second commit in one frame adds to the first
			step += current
		}
		current = max(current, step)
	case 1:
		current, previous = step, current
	default:
		current, previous = step, 0
	}
	if step > maxStep {
		return 0
	}
	horizon := min(p.horizon()+frame-last, epochFrames+frame%epochFrames+1)
	return speedBound(current | previous<<12 | horizon<<24)
}

// A track is a point and its speed bound, as two words of a row.
type track struct {
	layout.Point
	speed speedBound
}

const trackWords = 2

const (
	maxStep     = 1<<12 - 1 // the longest move that the widest low bits cover
	epochFrames = 32
)
