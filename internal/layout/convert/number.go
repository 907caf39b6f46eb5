package convert

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// Room holds a number, a vector or a quat of a type that is only described.
type Room [4]uint64

// Addr returns where the value starts.
func (r *Room) Addr() unsafe.Pointer { return unsafe.Pointer(r) }

// A number is any integer or float, exactly.
type number struct {
	isFloat bool
	float   float64

	negative  bool
	magnitude uint64
}

func (x number) String() string {
	switch {
	case x.isFloat:
		return strconv.FormatFloat(x.float, 'g', -1, 64)
	case x.negative:
		return "-" + strconv.FormatUint(x.magnitude, 10)
	}
	return strconv.FormatUint(x.magnitude, 10)
}

// load returns the number of one type at p, in the unit of another.
func load(n *layout.Node, p unsafe.Pointer, unit *layout.Node) number {
	s := &n.Scalar
	if n.Kind != layout.KindInt {
		v := layout.LoadFloat(p, 0, s.Wide())
		if n.Kind == layout.KindAngle && unit.Kind == layout.KindAngle && s.Turn() != unit.Scalar.Turn() {
			v = v / s.Turn() * unit.Scalar.Turn()
		}
		return number{isFloat: true, float: v}
	}
	code, _ := s.Quantize(p) // in range or not, it is the distance from Lo
	v := code + s.Lo
	if s.IsSignedInteger() && int64(v) < 0 {
		return number{negative: true, magnitude: -v}
	}
	return number{magnitude: v}
}

// store sets the value at p to the nearest that its type holds, whatever the range in
// its tag. It reports whether that is x, give or take the rounding of a float.
func (x number) store(n *layout.Node, p unsafe.Pointer) (fits bool) {
	if n.Kind == layout.KindInt {
		return x.storeInteger(n, p)
	}
	if x.isFloat {
		return StoreFloat(p, 0, n.Scalar.Wide(), x.float)
	}
	v := float64(x.magnitude)
	if x.negative {
		v = -v
	}
	StoreFloat(p, 0, n.Scalar.Wide(), v)
	back, exact := whole(layout.LoadFloat(p, 0, n.Scalar.Wide()))
	return exact && back == x
}

// StoreNumber sets the value at p to the nearest to a described number, and reports whether that fits.
func StoreNumber(local *layout.Node, p unsafe.Pointer, remote *layout.Node, room *Room) (fits bool) {
	return load(remote, room.Addr(), local).store(local, p)
}

// StoreFloat sets one of the floats at p to the nearest to v, and reports whether that fits.
func StoreFloat(p unsafe.Pointer, i int, wide bool, v float64) (fits bool) {
	fits = wide || math.Abs(v) <= math.MaxFloat32
	if !fits {
		v = math.Copysign(math.MaxFloat32, v)
	}
	layout.StoreFloat(p, i, wide, v)
	return fits
}

// whole returns the integer nearest to v, and whether that is v.
func whole(v float64) (x number, exact bool) {
	rounded := math.RoundToEven(v)
	if math.Abs(rounded) >= 1<<64 {
		return number{negative: v < 0, magnitude: math.MaxUint64}, false
	}
	return number{negative: rounded < 0, magnitude: uint64(math.Abs(rounded))}, rounded == v
}

func (x number) storeInteger(n *layout.Node, p unsafe.Pointer) (fits bool) {
	exact, size := true, n.Size
	if x.isFloat {
		x, exact = whole(x.float)
	}
	if n.Type == nil {
		size = 8 // it is in a Room
	}
	most := uint64(math.MaxUint64) >> (64 - 8*size)
	switch signed := n.Scalar.IsSignedInteger(); {
	case signed && x.negative:
		most = most>>1 + 1
	case signed:
		most >>= 1
	case x.negative:
		most = 0
	}
	v := min(x.magnitude, most)
	if x.negative {
		v = -v
	}
	switch size {
	case 1:
		*(*uint8)(p) = uint8(v)
	case 2:
		*(*uint16)(p) = uint16(v)
	case 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*uint64)(p) = v
	}
	return exact && x.magnitude <= most
}

// isWide reports whether the axes of a position, a vector or a quat are float64.
func isWide(n *layout.Node) bool {
	if n.Kind == layout.KindVector {
		return n.Elem.Scalar.Wide()
	}
	return n.Scalar.Wide()
}

// axisAt returns the address of one of those axes.
func axisAt(n *layout.Node, p unsafe.Pointer, i int) unsafe.Pointer {
	if isWide(n) {
		return unsafe.Add(p, 8*i)
	}
	return unsafe.Add(p, 4*i)
}
