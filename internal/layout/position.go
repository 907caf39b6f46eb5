package layout

import (
	"math"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A Point is a position in quanta. In two dimensions its z is 0.
type Point [3]int32

// LoadAxes returns the 2 or 3 floats at p.
func LoadAxes(p unsafe.Pointer, axes uint8, wide bool) (x, y, z float64) {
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

// QuantizePoint returns the position at p, and whether it is in range.
func (n *Node) QuantizePoint(p unsafe.Pointer) (Point, bool) {
	s := &n.Scalar
	x, y, z := LoadAxes(p, uint8(n.Length), s.Wide())
	qx, qy, qz := s.quanta(x), s.quanta(y), s.quanta(z)
	return Point{int32(qx), int32(qy), int32(qz)}, FitsPoint(qx) && FitsPoint(qy) && FitsPoint(qz)
}

// FitsPoint reports whether an axis of a position can be so many quanta.
func FitsPoint(q int64) bool { return uint64(q+math.MaxInt32) <= 2*math.MaxInt32 }

// Units returns a position in the game's units.
func (n *Node) Units(q *Point) (x, y, z float64) {
	s := &n.Scalar
	return s.units(int64(q[0])), s.units(int64(q[1])), s.units(int64(q[2]))
}

// StorePoint writes q, in the game's units, to the position at p.
func (n *Node) StorePoint(p unsafe.Pointer, q Point) {
	for i, axis := range q[:n.Length] {
		StoreFloat(p, i, n.Scalar.Wide(), n.Scalar.units(int64(axis)))
	}
}

// WritePoint encodes a whole position.
func (n *Node) WritePoint(w *bitio.Writer, q Point) {
	w.Varint(int64(q[0]))
	w.Varint(int64(q[1]))
	if n.Length == 3 {
		w.Varint(int64(q[2]))
	}
}

// ReadPoint reads the low width bits of each axis, or whole axes if width is 0.
func (n *Node) ReadPoint(r *bitio.Reader, width uint) Point {
	var q Point
	for i := range n.Length {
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
	return q
}

// Nearest returns the point closest to q that has the given low bits on each axis.
func (q Point) Nearest(low Point, width uint) Point {
	if width == 0 {
		return low
	}
	axis := func(from, low int32) int32 { return from + (low-from)<<(32-width)>>(32-width) }
	return Point{axis(q[0], low[0]), axis(q[1], low[1]), axis(q[2], low[2])}
}
