package layout

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A point is a position in quanta. In two dimensions its z is 0.
type point struct{ x, y, z int32 }

// quantizePoint returns the position at p, and whether it is in range.
func (n *node) quantizePoint(p unsafe.Pointer) (point, bool) {
	s := &n.scalar
	var x, y, z float64
	if wide := s.wide(); n.length == 3 {
		x, y, z = loadFloat(p, 0, wide), loadFloat(p, 1, wide), loadFloat(p, 2, wide)
	} else {
		x, y = loadFloat(p, 0, wide), loadFloat(p, 1, wide)
	}
	qx, qy, qz := s.quanta(x), s.quanta(y), s.quanta(z)
	ok := max(uint64(qx)-s.lo, uint64(qy)-s.lo, uint64(qz)-s.lo) <= s.span
	return point{int32(qx), int32(qy), int32(qz)}, ok
}

func (n *node) units(q point) [3]float64 {
	return [3]float64{n.scalar.units(int64(q.x)), n.scalar.units(int64(q.y)), n.scalar.units(int64(q.z))}
}

func (n *node) storePoint(p unsafe.Pointer, q point) {
	v := n.units(q)
	for i := range n.length {
		storeFloat(p, i, n.scalar.wide(), v[i])
	}
}

func (n *node) writePoint(w *bitio.Writer, q point) {
	w.Varint(int64(q.x))
	w.Varint(int64(q.y))
	if n.length == 3 {
		w.Varint(int64(q.z))
	}
}

// readPoint reads the low width bits of each axis, or whole axes if width is 0.
func (n *node) readPoint(r *bitio.Reader, width uint) point {
	var q [3]int32
	for i := range n.length {
		if width != 0 {
			q[i] = int32(r.Bits(int(width)))
			continue
		}
		v := r.Varint()
		if v < -math.MaxInt32 || v > math.MaxInt32 {
			r.Fail(errRange)
		}
		q[i] = int32(v)
	}
	return point{q[0], q[1], q[2]}
}

// nearest returns the point closest to q that has the given low bits on each axis.
func (q point) nearest(low point, width uint) point {
	if width == 0 {
		return low
	}
	axis := func(from, low int32) int32 { return from + (low-from)<<(32-width)>>(32-width) }
	return point{axis(q.x, low.x), axis(q.y, low.y), axis(q.z, low.z)}
}

// distance returns how far apart two points are on the axis where they differ most.
func (q point) distance(other point) uint64 {
	x, y, z := int64(q.x)-int64(other.x), int64(q.y)-int64(other.y), int64(q.z)-int64(other.z)
	return uint64(max(max(x, y, z), -min(x, y, z)))
}

const (
	widthCodeBits = 3
	wholeCode     = 7         // the width code of a whole position
	maxStep       = 1<<12 - 1 // the longest move that the widest low bits cover
	maxLowWidth   = 13
	epochFrames   = 32
)

// lowWidth returns the bits per axis of a width code: 4, 5, 6, 7, 8, 10, 13, or 0 for whole.
func lowWidth(code uint) uint { return 0x0da87654 >> (4 * code & 31) & 15 }

// reach returns the longest move that a width code covers. For the code before
// the first, it is 0.
func reach(code uint) uint32 { return 1<<(uint32(0x0c976543)>>(4*code&31)&15) - 1 }

// codeFor returns the narrowest width code that covers a move of up to maxStep.
func codeFor(move uint32) uint {
	return uint(uint64(0x6665543210000) >> (4 * uint(bits.Len32(move)) & 63) & 7)
}

// A pace bounds how far a position has moved lately, without keeping any old
// position. It holds the longest step in the epoch of the last move, the
// longest in the epoch before, and its horizon: how many frames before the last
// move those two speak for. The zero pace speaks for none, which is right for a
// first commit and for a teleport.
type pace uint32

func (p pace) current() uint64  { return uint64(p & maxStep) }
func (p pace) previous() uint64 { return uint64(p >> 12 & maxStep) }
func (p pace) horizon() uint64  { return uint64(p >> 24) }

// after returns the pace after a step in frame, when the move before was in frame last.
func (p pace) after(step, last, frame uint64) pace {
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
	return pace(current | previous<<12 | horizon<<24)
}

// width returns the width code for a reader at a base before the last move,
// and the bases that get the same code.
func (p pace) width(base, last uint64) (uint, Span) {
	step := uint32(max(p.current(), p.previous(), 1))
	frames, horizon := last-base, p.horizon()
	if frames > horizon || uint32(frames)*step > maxStep {
		return wholeCode, Span{0, last - min(horizon, uint64(maxStep/step)) - 1}
	}
	code := codeFor(uint32(frames) * step)
	return code, Span{last - min(horizon, uint64(reach(code)/step)), last - 1 - uint64(reach(code-1)/step)}
}

// A track is a point and its pace, as two words of a row.
type track struct {
	point
	pace pace
}

const trackWords = 2
