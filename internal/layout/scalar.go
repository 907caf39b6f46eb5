package layout

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A scalar is a value whose quantized form is one code of at most 64 bits.
//
// Integers and stepped floats are whole numbers from lo to lo+span, and their
// code is the distance from lo. The arithmetic wraps, so one comparison with
// span checks both ends, signed or not.
type scalar struct {
	op       scalarOp
	bits     uint8 // the width of a code
	varying  bool  // travels as a varint of the number, not as the code's bits
	signed   bool
	cramped  bool // the range is wider than the Go type, as for an int in a 32-bit program
	lo, span uint64
	scale    float64 // quanta per unit
	step     float64 // units per quantum
	min, max float64 // the range of a raw float
}

// A scalarOp is a Go representation together with a way to quantize it.
type scalarOp uint8

const (
	opUint8 scalarOp = iota // and bool
	opUint16
	opUint32
	opUint64
	opInt8
	opInt16
	opInt32
	opInt64
	opRaw32 // each 64-bit float op follows its 32-bit one
	opRaw64
	opStep32
	opStep64
	opAngle32
	opAngle64
	opQuat32
	opQuat64
)

// maxQuanta bounds a stepped float, to keep it where round is exact.
const maxQuanta = 1 << 50

var errRange = errors.New("a number is outside its range")

// round returns the integer nearest to x, ties to even. Adding 1.5×2^52 leaves
// that integer in the low bits of the sum. NaN, and any x beyond ±maxQuanta,
// gives a result beyond ±maxQuanta, so a range check on it catches them all.
func round(x float64) int64 {
	const magic = 3 << 51
	return int64(math.Float64bits(x+magic) - math.Float64bits(magic))
}

// quanta returns v in steps. The conversion forbids a fused multiply-add, which
// would round differently on some processors.
func quanta(v, scale float64) int64 { return round(float64(v * scale)) }

func (s *scalar) quanta(v float64) int64 { return quanta(v, s.scale) }

// units undoes quanta. Dividing by a whole scale gives 7/100 = 0.07, where
// 7×0.01 would not.
func (s *scalar) units(q int64) float64 {
	if s.scale == math.Trunc(s.scale) {
		return float64(q) / s.scale
	}
	return float64(q) * s.step
}

// wide reports whether a float op is on float64.
func (s *scalar) wide() bool { return s.op&1 != 0 }

func loadFloat(p unsafe.Pointer, i int, wide bool) float64 {
	if wide {
		return *(*float64)(unsafe.Add(p, 8*i))
	}
	return float64(*(*float32)(unsafe.Add(p, 4*i)))
}

func storeFloat(p unsafe.Pointer, i int, wide bool, v float64) {
	if wide {
		*(*float64)(unsafe.Add(p, 8*i)) = v
	} else {
		*(*float32)(unsafe.Add(p, 4*i)) = float32(v)
	}
}

// quantize returns the code of the value at p, and whether it has one.
func (s *scalar) quantize(p unsafe.Pointer) (uint64, bool) {
	var v uint64
	switch s.op {
	case opUint8:
		v = uint64(*(*uint8)(p))
	case opUint16:
		v = uint64(*(*uint16)(p))
	case opUint32:
		v = uint64(*(*uint32)(p))
	case opUint64, opInt64:
		v = *(*uint64)(p)
	case opInt8:
		v = uint64(*(*int8)(p))
	case opInt16:
		v = uint64(*(*int16)(p))
	case opInt32:
		v = uint64(*(*int32)(p))
	case opRaw32:
		return uint64(*(*uint32)(p)), s.admits(float64(*(*float32)(p)))
	case opRaw64:
		return *(*uint64)(p), s.admits(*(*float64)(p))
	case opStep32, opStep64:
		v = uint64(s.quanta(loadFloat(p, 0, s.wide())))
	case opAngle32, opAngle64:
		q := s.quanta(loadFloat(p, 0, s.wide()))
		return s.angleCode(q), uint64(q+maxQuanta) <= 2*maxQuanta
	case opQuat32, opQuat64:
		return s.quantizeQuat(p)
	}
	return v - s.lo, v-s.lo <= s.span
}

func (s *scalar) admits(raw float64) bool { return raw >= s.min && raw <= s.max }

// store writes the value of a code to p.
func (s *scalar) store(p unsafe.Pointer, code uint64) {
	v := code + s.lo
	switch s.op {
	case opUint8, opInt8:
		*(*uint8)(p) = uint8(v)
	case opUint16, opInt16:
		*(*uint16)(p) = uint16(v)
	case opUint32, opInt32, opRaw32:
		*(*uint32)(p) = uint32(v)
	case opUint64, opInt64, opRaw64:
		*(*uint64)(p) = v
	case opStep32, opStep64:
		storeFloat(p, 0, s.wide(), s.units(int64(v)))
	case opAngle32, opAngle64:
		storeFloat(p, 0, s.wide(), float64(v)*s.step)
	case opQuat32, opQuat64:
		s.storeQuat(p, code)
	}
}

func (s *scalar) write(w *bitio.Writer, code uint64) {
	switch {
	case !s.varying:
		w.Bits(code, int(s.bits))
	case s.signed:
		w.Varint(int64(code + s.lo))
	default:
		w.Uvarint(code + s.lo)
	}
}

// read decodes a value to p, and fails r if it is out of range.
func (s *scalar) read(r *bitio.Reader, p unsafe.Pointer) {
	var code uint64
	switch {
	case !s.varying:
		code = r.Bits(int(s.bits))
	case s.signed:
		code = uint64(r.Varint()) - s.lo
	default:
		code = r.Uvarint() - s.lo
	}
	s.store(p, code)
	if code > s.span || s.isRaw() && !s.admits(loadFloat(p, 0, s.wide())) {
		r.Fail(errRange)
	}
	if v := code + s.lo; strconv.IntSize == 32 && s.cramped && !s.fits32(v) {
		r.Fail(errCramped(s.decimal(v)))
	}
}

func (s *scalar) isRaw() bool { return s.op == opRaw32 || s.op == opRaw64 }

// blank returns the code of the valid value nearest to zero.
func (s *scalar) blank() uint64 {
	switch {
	case s.op == opRaw32:
		return uint64(math.Float32bits(float32(min(max(0, s.min), s.max))))
	case s.op == opRaw64:
		return math.Float64bits(min(max(0, s.min), s.max))
	case -s.lo <= s.span:
		return -s.lo
	case s.signed && int64(s.lo) < 0:
		return s.span
	}
	return 0
}

// bounds returns the ends of the range of whole numbers, in decimal.
func (s *scalar) bounds() (lo, hi string) { return s.decimal(s.lo), s.decimal(s.lo + s.span) }

func (s *scalar) decimal(v uint64) string {
	if s.signed {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatUint(v, 10)
}

// fault says why v has no code.
func (s *scalar) fault(v reflect.Value) error {
	var lo, hi any
	switch s.op {
	case opRaw32, opRaw64:
		lo, hi = s.min, s.max
	case opStep32, opStep64:
		lo, hi = s.units(int64(s.lo)), s.units(int64(s.lo+s.span))
	case opAngle32, opAngle64:
		lo, hi = -maxQuanta*s.step, maxQuanta*s.step
	case opQuat32, opQuat64:
		return fmt.Errorf("%v is not a rotation: its length is not finite", v)
	default:
		lo, hi = s.bounds()
	}
	if v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)) {
		return fmt.Errorf("%v is not a finite number", v.Float())
	}
	return fmt.Errorf("%v is outside the range %v to %v", v, lo, hi)
}

func (s *scalar) setRange(lo, hi uint64) {
	s.lo, s.span = lo, hi-lo
	s.bits = uint8(bits.Len64(s.span))
}

func integerScalar(t reflect.Type, options *tag) scalar {
	s := scalar{op: opUint8 + scalarOp(bits.TrailingZeros(uint(t.Size()))), signed: reflect.Zero(t).CanInt()}
	width := t.Bits()
	if t.Kind() == reflect.Int || t.Kind() == reflect.Uint {
		width = 64 // they travel alike whatever their size is here
	}
	s.varying = width == 64 && (!options.has("min") || !options.has("max"))
	lo, hi := uint64(0), ^uint64(0)>>(64-width)
	if s.signed {
		s.op += opInt8
		lo, hi = ^(hi >> 1), hi>>1
	}
	bound := func(name string, v uint64) uint64 {
		text, ok := options.take(name)
		if !ok {
			return v
		}
		v, err := strconv.ParseUint(text, 10, width)
		if s.signed {
			var i int64
			i, err = strconv.ParseInt(text, 10, width)
			v = uint64(i)
		}
		if err != nil {
			options.failf("%s=%s is not valid; use a whole number that fits %s", name, text, t.Kind())
		}
		return v
	}
	lo, hi = bound("min", lo), bound("max", hi)
	if s.signed && int64(lo) >= int64(hi) || !s.signed && lo >= hi {
		options.failf("the range holds fewer than two values; make min= less than max=")
	}
	s.setRange(lo, hi)
	s.cramped = width > t.Bits() && (!s.fits32(lo) || !s.fits32(hi))
	return s
}

// fits32 reports whether a whole number fits an integer of 32 bits.
func (s *scalar) fits32(v uint64) bool {
	if s.signed {
		return int64(v) == int64(int32(v))
	}
	return v <= math.MaxUint32
}

func errCramped(number any) error {
	return fmt.Errorf("%v does not fit an int or uint of this 32-bit program; declare the field int64 or uint64", number)
}

// floatOp returns the op for floats of type t, given the op for float32.
func floatOp(op32 scalarOp, t reflect.Type) scalarOp { return op32 + scalarOp(t.Size()/8) }

func rawScalar(t reflect.Type, options *tag) scalar {
	s := scalar{op: floatOp(opRaw32, t)}
	s.setRange(0, ^uint64(0)>>(64-t.Bits()))
	s.min, s.max = options.float("min", -math.MaxFloat64), options.float("max", math.MaxFloat64)
	if !s.wide() {
		// With max=0.1, float32(0.1) must pass, though it is a little above 0.1.
		narrow := func(v float64) float64 { return float64(float32(min(max(v, -math.MaxFloat32), math.MaxFloat32))) }
		s.min, s.max = narrow(s.min), narrow(s.max)
	}
	if s.min >= s.max {
		options.failf("the range holds fewer than two values; make min= less than max=")
	}
	return s
}

// unboundedSteps returns a stepped float of up to limit steps either side of zero.
func unboundedSteps(t reflect.Type, options *tag, limit int64) scalar {
	const defaultStep, minStep, maxStep = 0.01, 1e-12, 1e12
	s := scalar{op: floatOp(opStep32, t), signed: true, varying: true, step: options.float("step", defaultStep)}
	if s.step < minStep || s.step > maxStep {
		options.failf("step=%v is not valid; use a number from %v to %v", s.step, minStep, maxStep)
	}
	s.scale = 1 / s.step
	s.setRange(uint64(-limit), uint64(limit))
	return s
}

func steppedScalar(t reflect.Type, options *tag) scalar {
	s := unboundedSteps(t, options, maxQuanta)
	s.varying = !options.has("min") || !options.has("max")
	lo, hi := int64(-maxQuanta), int64(maxQuanta)
	if options.has("min") {
		lo = s.quanta(options.float("min", 0))
	}
	if options.has("max") {
		hi = s.quanta(options.float("max", 0))
	}
	if min(lo, hi) < -maxQuanta || max(lo, hi) > maxQuanta {
		options.failf("the range reaches beyond 2^50 steps; narrow it, or use a larger step=")
	} else if lo >= hi {
		options.failf("the range holds fewer than two values; make min= at least a step less than max=")
	}
	s.setRange(uint64(lo), uint64(hi))
	return s
}

func angleScalar(t reflect.Type, options *tag) scalar {
	const defaultBits, maxBits = 16, 32
	turn := 2 * math.Pi
	if options.flag("degrees") {
		turn = 360
	}
	codes := uint64(1) << options.integer("bits", defaultBits, 1, maxBits)
	s := scalar{op: floatOp(opAngle32, t), scale: float64(codes) / turn, step: turn / float64(codes)}
	s.setRange(0, codes-1)
	return s
}

// isFineAngle reports whether an angle has more codes than a float32 can tell
// apart near a full turn.
func (s *scalar) isFineAngle() bool { return s.op == opAngle32 && s.bits >= 24 }

// angleCode wraps a number of steps. For a fine angle, it gives the code of the
// float32 that will arrive, so that writing that back is no change.
func (s *scalar) angleCode(q int64) uint64 {
	code := uint64(q) & s.span
	if s.isFineAngle() {
		arrives := float32(float64(code) * s.step)
		code = uint64(s.quanta(float64(arrives))) & s.span
	}
	return code
}

// turn returns a full turn in the unit of an angle.
func (s *scalar) turn() float64 { return s.step * float64(s.span+1) }
