package layout

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A point is a position in quanta. In two dimensions its z is 0.
type point struct{ x, y, z int32 }

// loadAxes returns the 2 or 3 floats at p.
func loadAxes(p unsafe.Pointer, axes uint8, wide bool) (x, y, z float64) {
	if wide {
		if axes == 3 {
			z = (*[3]float64)(p)[2]
		}
		return *(*float64)(p), (*[2]float64)(p)[1], z
	}
	if axes == 3 {
		z = float64((*[3]float32)(p)[2])
	}
	return float64(*(*float32)(p)), float64((*[2]float32)(p)[1]), z
}

// quantizePoint returns the position at p, and whether it is in range.
func (n *node) quantizePoint(p unsafe.Pointer) (point, bool) {
	s := &n.scalar
	x, y, z := loadAxes(p, uint8(n.length), s.wide())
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

// distance returns the length of a move on its longest axis. Which that is cannot
// be predicted, and the compiler would make branches of max.
func distance(x, y, z int64) uint64 {
	abs := func(v int64) int64 { return (v ^ v>>63) - v>>63 }
	larger := func(a, b int64) int64 { return a - (a-b)&((a-b)>>63) }
	return uint64(larger(larger(abs(x), abs(y)), abs(z)))
}

const (
	widthCodeBits = 3
	wholeCode     = 7         // the width code of a whole position
	maxStep       = 1<<12 - 1 // the longest move that the widest low bits cover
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

// A track is a point and its pace, as two words of a row.
type track struct {
	point
	pace pace
}

const trackWords = 2
