package exact

import (
	"fmt"
	"math"
	"unsafe"
)

func (c *Codec) loadInt(p unsafe.Pointer) int64 {
	switch c.size {
	case 1:
		return int64(*(*int8)(p))
	case 2:
		return int64(*(*int16)(p))
	case 4:
		return int64(*(*int32)(p))
	}
	return *(*int64)(p)
}

func (c *Codec) loadUint(p unsafe.Pointer) uint64 {
	switch c.size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// storeBits writes as many low bits as the number at p has.
func (c *Codec) storeBits(p unsafe.Pointer, bits uint64) {
	switch c.size {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
}

// A number is an int, a uint or a float of some width, by its bits. An int's are sign-extended.
type number struct {
	of   *Type
	bits uint64
}

func (n number) float() float64 {
	if n.of.Bits == 32 {
		return float64(math.Float32frombits(uint32(n.bits)))
	}
	return math.Float64frombits(n.bits)
}

func (n number) String() string {
	switch {
	case n.of.Kind == Int:
		return fmt.Sprint(int64(n.bits))
	case n.of.Kind == Uint:
		return fmt.Sprint(n.bits)
	case n.of.Bits == 32:
		return fmt.Sprint(float32(n.float()))
	}
	return fmt.Sprint(n.float())
}

// whole returns the number's size and sign, if it is an integer of at most 64 bits.
func (n number) whole() (size uint64, negative, ok bool) {
	switch {
	case n.of.Kind == Float:
		f := n.float()
		return uint64(math.Abs(f)), f < 0, f == math.Trunc(f) && math.Abs(f) < 1<<64
	case n.of.Kind == Int && int64(n.bits) < 0:
		return -n.bits, true, true
	}
	return n.bits, false, true
}

// convert returns the bits that a number has in a codec's Go type, if it is exactly the same there.
func (c *Codec) convert(n number) (bits uint64, fits bool) {
	if c.Kind == Float {
		return c.convertToFloat(n)
	}
	size, negative, ok := n.whole()
	highest := uint64(math.MaxUint64) >> (64 - 8*c.size)
	if c.Kind == Int {
		highest >>= 1
	}
	if negative {
		return -size, ok && c.Kind == Int && size-1 <= highest
	}
	return size, ok && size <= highest
}

func (c *Codec) convertToFloat(n number) (bits uint64, fits bool) {
	if n.of.Kind == Float && n.of.Bits == c.Bits {
		return n.bits, true
	}
	f, fits := n.float(), true
	if n.of.Kind != Float {
		size, negative, _ := n.whole()
		f = float64(size)
		fits = f < 1<<64 && uint64(f) == size
		if negative {
			f = -f
		}
	}
	if c.Bits == 64 {
		return math.Float64bits(f), fits
	}
	return uint64(math.Float32bits(float32(f))), fits && (float64(float32(f)) == f || math.IsNaN(f))
}
