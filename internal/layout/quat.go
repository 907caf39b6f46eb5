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

func quatScalar(t reflect.Type, options *tag) scalar {
	const defaultBits, minBits, maxBits = 10, 4, 20
	width := options.integer("bits", defaultBits, minBits, maxBits)
	s := scalar{op: floatOp(opQuat32, t), scale: float64(int(1)<<(width-1)-1) * math.Sqrt2}
	s.setRange(0, 1<<(2+3*width)-1)
	return s
}

func (s *scalar) componentBits() int { return (int(s.bits) - 2) / 3 }

func (s *scalar) quantizeQuat(p unsafe.Pointer) (uint64, bool) {
	var q [4]float64
	largest, squares := 0, 0.0
	for i := range q {
		q[i] = loadFloat(p, i, s.wide())
		squares += float64(q[i] * q[i])
		if math.Abs(q[i]) > math.Abs(q[largest]) {
			largest = i
		}
	}
	const tiny = 1e-300 // below it, the squares have lost their precision
	if squares < tiny || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return 0, squares < tiny
	}
	length := math.Copysign(math.Sqrt(squares), q[largest])
	width := s.componentBits()
	code, shift := uint64(largest), 2
	for i, c := range q {
		if i != largest {
			code |= uint64(s.quanta(c/length)+1<<(width-1)) << shift
			shift += width
		}
	}
	return code, true
}

func (s *scalar) storeQuat(p unsafe.Pointer, code uint64) {
	var q [4]float64
	if code != 0 {
		width := s.componentBits()
		largest, rest, squares := int(code&3), code>>2, 0.0
		for i := range q {
			if i != largest {
				q[i] = float64(int64(rest&(1<<width-1))-1<<(width-1)) / s.scale
				squares += float64(q[i] * q[i])
				rest >>= width
			}
		}
		q[largest] = math.Sqrt(max(0, 1-squares))
	}
	for i, c := range q {
		storeFloat(p, i, s.wide(), c)
	}
}
