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

// A Scalar is a value whose quantized form is one code of at most 64 bits.
//
// Integers and stepped floats are whole numbers from lo to lo+span, and their
// code is the distance from lo. The arithmetic wraps, so one comparison with
// span checks both ends, signed or not.
type Scalar struct {
	op              scalarOp
	Bits            uint8 // the width of a code
	Varying         bool  // travels as a varint of the number, not as the code's bits
	signed          bool
	OverflowsInt    bool // the range is wider than the Go type, as for an int in a 32-bit program
	Lo, Span        uint64
	Scale           float64 // quanta per unit
	Step            float64 // units per quantum
	Divisor, Factor float64 // of a stepped float: q quanta are q / Divisor × Factor units
	min, max        float64 // the range of a raw float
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

// MaxQuanta bounds a stepped float, to keep it where round is exact.
const MaxQuanta = 1 << 50

var errRange = errors.New("a number is outside its range")

// round returns the integer nearest to x, ties to even. Adding 1.5×2^52 leaves
// that integer in the low bits of the sum. NaN, and any x beyond ±maxQuanta,
// gives a result beyond ±maxQuanta, so a range check on it catches them all.
func round(x float64) int64 {
	const magic = 3 << 51
	return int64(math.Float64bits(x+magic) - math.Float64bits(magic))
}

// Quanta returns v in steps. The conversion forbids a fused multiply-add, which
// would round differently on some processors.
func Quanta(v, scale float64) int64 { return round(float64(v * scale)) }

func (s *Scalar) quanta(v float64) int64 { return Quanta(v, s.Scale) }

// units undoes quanta.
func (s *Scalar) units(q int64) float64 { return float64(q) / s.Divisor * s.Factor }

// Wide reports whether a float op is on float64.
func (s *Scalar) Wide() bool { return s.op&1 != 0 }

// LoadFloat returns the i'th float at p, which is a float64 if wide.
func LoadFloat(p unsafe.Pointer, i int, wide bool) float64 {
	if wide {
		return *(*float64)(unsafe.Add(p, 8*i))
	}
	return float64(*(*float32)(unsafe.Add(p, 4*i)))
}

// StoreFloat sets the i'th float at p, which is a float64 if wide.
func StoreFloat(p unsafe.Pointer, i int, wide bool, v float64) {
	if wide {
		*(*float64)(unsafe.Add(p, 8*i)) = v
	} else {
		*(*float32)(unsafe.Add(p, 4*i)) = float32(v)
	}
}

// Quantize returns the code of the value at p, and whether it has one.
func (s *Scalar) Quantize(p unsafe.Pointer) (uint64, bool) {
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
		v = uint64(s.quanta(LoadFloat(p, 0, s.Wide())))
	case opAngle32, opAngle64:
		q := s.quanta(LoadFloat(p, 0, s.Wide()))
		return s.angleCode(q), uint64(q+MaxQuanta) <= 2*MaxQuanta
	case opQuat32, opQuat64:
		return s.quantizeQuat(p)
	}
	return v - s.Lo, v-s.Lo <= s.Span
}

func (s *Scalar) admits(raw float64) bool { return raw >= s.min && raw <= s.max }

// store writes the value of a code to p.
func (s *Scalar) store(p unsafe.Pointer, code uint64) {
	v := code + s.Lo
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
		StoreFloat(p, 0, s.Wide(), s.units(int64(v)))
	case opAngle32, opAngle64:
		StoreFloat(p, 0, s.Wide(), float64(v)*s.Step)
	case opQuat32, opQuat64:
		s.storeQuat(p, code)
	}
}

// Write encodes a code.
func (s *Scalar) Write(w *bitio.Writer, code uint64) {
	switch {
	case !s.Varying:
		w.Bits(code, int(s.Bits))
	case s.signed:
		w.Varint(int64(code + s.Lo))
	default:
		w.Uvarint(code + s.Lo)
	}
}

// readCode undoes [Scalar.Write], and fails r if the code is out of range.
func (s *Scalar) readCode(r *bitio.Reader) (code uint64) {
	switch {
	case !s.Varying:
		code = r.Bits(int(s.Bits))
	case s.signed:
		code = uint64(r.Varint()) - s.Lo
	default:
		code = r.Uvarint() - s.Lo
	}
	if code > s.Span {
		r.Fail(errRange)
	}
	return code
}

// Read decodes a value to p, and fails r if it is out of range.
func (s *Scalar) Read(r *bitio.Reader, p unsafe.Pointer) {
	code := s.readCode(r)
	s.store(p, code)
	if s.isRaw() && !s.admits(LoadFloat(p, 0, s.Wide())) {
		r.Fail(errRange)
	}
	if v := code + s.Lo; strconv.IntSize == 32 && s.OverflowsInt && !s.fits32(v) {
		r.Fail(OverflowError(s.decimal(v)))
	}
}

// IsSignedInteger reports whether the value is held as a signed integer.
func (s *Scalar) IsSignedInteger() bool { return s.op >= opInt8 && s.op <= opInt64 }

func (s *Scalar) isRaw() bool { return s.op == opRaw32 || s.op == opRaw64 }

// Blank returns the code of the valid value nearest to zero.
func (s *Scalar) Blank() uint64 {
	switch {
	case s.op == opRaw32:
		return uint64(math.Float32bits(float32(min(max(0, s.min), s.max))))
	case s.op == opRaw64:
		return math.Float64bits(min(max(0, s.min), s.max))
	case -s.Lo <= s.Span:
		return -s.Lo
	case s.signed && int64(s.Lo) < 0:
		return s.Span
	}
	return 0
}

// bounds returns the ends of the range of whole numbers, in decimal.
func (s *Scalar) bounds() (lo, hi string) { return s.decimal(s.Lo), s.decimal(s.Lo + s.Span) }

func (s *Scalar) decimal(v uint64) string {
	if s.signed {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatUint(v, 10)
}

// Fault says why v has no code.
func (s *Scalar) Fault(v reflect.Value) error {
	var lo, hi any
	switch s.op {
	case opRaw32, opRaw64:
		lo, hi = s.min, s.max
	case opStep32, opStep64:
		lo, hi = s.units(int64(s.Lo)), s.units(int64(s.Lo+s.Span))
	case opAngle32, opAngle64:
		lo, hi = -MaxQuanta*s.Step, MaxQuanta*s.Step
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

func (s *Scalar) setRange(lo, hi uint64) {
	s.Lo, s.Span = lo, hi-lo
	s.Bits = uint8(bits.Len64(s.Span))
}

func integerScalar(t reflect.Type, options *tag) Scalar {
	s := Scalar{op: opUint8 + scalarOp(bits.TrailingZeros(uint(t.Size()))), signed: reflect.Zero(t).CanInt()}
	width := t.Bits()
	if t.Kind() == reflect.Int || t.Kind() == reflect.Uint {
		width = 64 // they travel alike whatever their size is here
	}
	s.Varying = width == 64 && (!options.has("min") || !options.has("max"))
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
	s.OverflowsInt = width > t.Bits() && (!s.fits32(lo) || !s.fits32(hi))
	return s
}

// fits32 reports whether a whole number fits an integer of 32 bits.
func (s *Scalar) fits32(v uint64) bool {
	if s.signed {
		return int64(v) == int64(int32(v))
	}
	return v <= math.MaxUint32
}

// OverflowError is the error for a number that an int of 32 bits cannot hold.
func OverflowError(number any) error {
	return fmt.Errorf("%v does not fit an int or uint of this 32-bit program; declare the field int64 or uint64", number)
}

// floatOp returns the op for floats of type t, given the op for float32.
func floatOp(op32 scalarOp, t reflect.Type) scalarOp { return op32 + scalarOp(t.Size()/8) }

func rawScalar(t reflect.Type, options *tag) Scalar {
	s := Scalar{op: floatOp(opRaw32, t)}
	s.setRange(0, ^uint64(0)>>(64-t.Bits()))
	s.min, s.max = options.takeFloat("min", -math.MaxFloat64), options.takeFloat("max", math.MaxFloat64)
	if !s.Wide() {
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
func unboundedSteps(t reflect.Type, options *tag, limit int64) Scalar {
	const defaultStep, minStep, maxStep = 0.01, 1e-12, 1e12
	s := Scalar{op: floatOp(opStep32, t), signed: true, Varying: true, Step: options.takeFloat("step", defaultStep)}
	if s.Step < minStep || s.Step > maxStep {
		options.failf("step=%v is not valid; use a number from %v to %v", s.Step, minStep, maxStep)
	}
	s.Scale = 1 / s.Step
	s.Divisor, s.Factor = 1, s.Step
	if s.Scale == math.Trunc(s.Scale) { // 7/100 is 0.07, where 7×0.01 is not
		s.Divisor, s.Factor = s.Scale, 1
	}
	s.setRange(uint64(-limit), uint64(limit))
	return s
}

func steppedScalar(t reflect.Type, options *tag) Scalar {
	s := unboundedSteps(t, options, MaxQuanta)
	s.Varying = !options.has("min") || !options.has("max")
	lo, hi := int64(-MaxQuanta), int64(MaxQuanta)
	if options.has("min") {
		lo = s.quanta(options.takeFloat("min", 0))
	}
	if options.has("max") {
		hi = s.quanta(options.takeFloat("max", 0))
	}
	if min(lo, hi) < -MaxQuanta || max(lo, hi) > MaxQuanta {
		options.failf("the range reaches beyond 2^50 steps; narrow it, or use a larger step=")
	} else if lo >= hi {
		options.failf("the range holds fewer than two values; make min= at least a step less than max=")
	}
	s.setRange(uint64(lo), uint64(hi))
	return s
}

func angleScalar(t reflect.Type, options *tag) Scalar {
	const defaultBits, maxBits = 16, 32
	turn := 2 * math.Pi
	if options.takeFlag("degrees") {
		turn = 360
	}
	codes := uint64(1) << options.takeInteger("bits", defaultBits, 1, maxBits)
	s := Scalar{op: floatOp(opAngle32, t), Scale: float64(codes) / turn, Step: turn / float64(codes)}
	s.setRange(0, codes-1)
	return s
}

// IsFineAngle reports whether an angle has more codes than a float32 can tell
// apart near a full turn.
func (s *Scalar) IsFineAngle() bool { return s.op == opAngle32 && s.Bits >= 24 }

// angleCode wraps a number of steps. For a fine angle, it gives the code of the
// float32 that will arrive, so that writing that back is no change.
func (s *Scalar) angleCode(q int64) uint64 {
	code := uint64(q) & s.Span
	if s.IsFineAngle() {
		arrives := float32(float64(code) * s.Step)
		code = uint64(s.quanta(float64(arrives))) & s.Span
	}
	return code
}

// Turn returns a full turn in the unit of an angle.
func (s *Scalar) Turn() float64 { return s.Step * float64(s.Span+1) }
