package layout

import (
	"math"
	"reflect"
	"unsafe"
)

// A unit quaternion is coded as the index of its largest component, in 2 bits,
// and then its other three. Those lie within ±1/√2 and fix the largest, which
// is made positive, since q and -q are one rotation. Each is a number from 1 to
// 2^bits-1, whose middle is exactly zero. That leaves code 0 for the
// quaternion of four zeros, so that a struct's zero value survives the trip.

func quatScalar(t reflect.Type, options *tag) Scalar {
	const defaultBits, minBits, maxBits = 10, 4, 20
	width := options.takeInteger("bits", defaultBits, minBits, maxBits)
	s := Scalar{op: floatOp(opQuat32, t), Scale: float64(int(1)<<(width-1)-1) * math.Sqrt2}
	s.setRange(0, 1<<(2+3*width)-1)
	return s
}

func (s *Scalar) componentBits() int { return (int(s.Bits) - 2) / 3 }

// A quat is the four components of a quaternion.
type quat [4]float64

func (s *Scalar) quantizeQuat(p unsafe.Pointer) (uint64, bool) {
	var q quat
	if s.Wide() {
		q = *(*quat)(p)
	} else {
		narrow := (*[4]float32)(p)
		q = quat{float64(narrow[0]), float64(narrow[1]), float64(narrow[2]), float64(narrow[3])}
	}
	const tiny = 1e-300 // below it, the squares have lost their precision
	if squares := q.squares(); squares < tiny || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return 0, squares < tiny
	}
	code, nearTie := s.nearestQuat(&q)
	if nearTie && !s.isStableQuat(code) {
		code = s.nearestStableQuat(q, code)
	}
	return code, true
}

func (q *quat) squares() float64 {
	return float64(q[0]*q[0]) + float64(q[1]*q[1]) + float64(q[2]*q[2]) + float64(q[3]*q[3])
}

// largest returns the index of the largest component. Of two that differ by no
// more than rounding, as in a quarter turn, it is the first.
func (q *quat) largest() (index int) {
	const margin = 1 + 1.0/(1<<21)
	bar := math.Abs(q[0]) * margin
	for i := 1; i < len(q); i++ {
		if size := math.Abs(q[i]); size > bar {
			index, bar = i, size*margin
		}
	}
	return index
}

// unit returns q with a length of 1, and one component positive.
func (q quat) unit(positive int) quat {
	length := math.Copysign(math.Sqrt(q.squares()), q[positive])
	return quat{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}

// nearestQuat rounds each component, and reports whether that may have made
// another one the largest.
func (s *Scalar) nearestQuat(q *quat) (code uint64, nearTie bool) {
	const safeSteps = 4
	largest, width := q.largest(), uint(s.componentBits())&63
	length, others := math.Copysign(math.Sqrt(q.squares()), q[largest]), &otherComponents[largest]
	x, y, z := q[others[0]]/length, q[others[1]]/length, q[others[2]]/length
	middle := int64(1) << width >> 1
	numbers := (s.quanta(x) + middle) | (s.quanta(y)+middle)<<width | (s.quanta(z)+middle)<<width<<width
	second := max(math.Abs(x), math.Abs(y), math.Abs(z))
	return uint64(numbers)<<2 | uint64(largest), (q[largest]/length-second)*s.Scale < safeSteps
}

// otherComponents has the three that are coded, by the one that is left out.
var otherComponents = [4][3]uint8{{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}}

// isStableQuat reports whether the value that arrives has the same code again.
func (s *Scalar) isStableQuat(code uint64) bool {
	arrived := s.quatOf(code)
	again, _ := s.nearestQuat(&arrived)
	return again == code
}

// nearestStableQuat tries each component as the one left out, with each of the
// others rounded down and up. Rounding all but the largest towards zero keeps it
// the largest, so one of these is stable.
func (s *Scalar) nearestStableQuat(q quat, nearest uint64) uint64 {
	best, bestError := nearest, math.Inf(1)
	for omitted := range q {
		unit := q.unit(omitted)
		for ups := range 8 {
			code, ok := s.cornerQuat(unit, omitted, ups)
			if !ok {
				continue
			}
			miss := s.quatOf(code)
			for i := range miss {
				miss[i] -= unit[i]
			}
			if miss.squares() < bestError && s.isStableQuat(code) {
				best, bestError = code, miss.squares()
			}
		}
	}
	return best
}

// cornerQuat codes a unit quaternion, and rounds up the components that have a
// bit in ups. It reports whether all are in range.
func (s *Scalar) cornerQuat(unit quat, omitted, ups int) (code uint64, ok bool) {
	width := s.componentBits()
	code, shift := uint64(omitted), 2
	for i, c := range unit {
		if i == omitted {
			continue
		}
		number := int64(math.Floor(c*s.Scale)) + int64(ups&1) + 1<<(width-1)
		if number < 1 || number >= 1<<width {
			return 0, false
		}
		code |= uint64(number) << shift
		shift, ups = shift+width, ups>>1
	}
	return code, true
}

// quatOf returns the value that arrives for a code.
func (s *Scalar) quatOf(code uint64) (q quat) {
	if code == 0 {
		return q
	}
	width := s.componentBits()
	largest, rest := int(code&3), code>>2
	for i := range q {
		if i != largest {
			q[i] = float64(int64(rest&(1<<width-1))-1<<(width-1)) / s.Scale
			rest >>= width
		}
	}
	q[largest] = math.Sqrt(max(0, 1-q.squares()))
	if !s.Wide() {
		for i, c := range q {
			q[i] = float64(float32(c))
		}
	}
	return q
}

func (s *Scalar) storeQuat(p unsafe.Pointer, code uint64) {
	for i, c := range s.quatOf(code) {
		StoreFloat(p, i, s.Wide(), c)
	}
}
