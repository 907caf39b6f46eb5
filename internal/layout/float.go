package layout

import (
	"math"
	"strconv"
	"unsafe"
)

// MaxFloats is the most that [Layout.Floats] lists.
const MaxFloats = 64

// A Float is one that is quantized on the wire, and has a fixed place in its struct.
type Float struct {
	Field int
	// Name is the same in two layouts only for a float that means the same.
	Name   string
	offset uintptr
	wide   bool
}

// Load returns the float within v.
func (f Float) Load(v Ptr) float64 { return LoadFloat(unsafe.Add(v.p, f.offset), 0, f.wide) }

// Store sets the float within v.
func (f Float) Store(v Ptr, to float64) { StoreFloat(unsafe.Add(v.p, f.offset), 0, f.wide, to) }

// Floats returns the first [MaxFloats] stepped floats, angles and axes, in the order
// of their encoding. It looks into structs and arrays, but behind no pointer.
func (l *Layout) Floats() (floats []Float) {
	for i := range l.Fields {
		floats = l.Fields[i].Node.appendFloats(floats, Float{Field: i, Name: l.Fields[i].Name, offset: l.Fields[i].Offset})
	}
	return floats[:min(len(floats), MaxFloats)]
}

// appendFloats adds those of the value that lies where a float would.
func (n *Node) appendFloats(floats []Float, at Float) []Float {
	switch n.Kind {
	case KindStepped, KindAngle:
		if n.Kind == KindAngle && n.Scalar.Turn() == 360 {
			at.Name += " in degrees"
		}
		at.wide = n.Scalar.Wide()
		floats = append(floats, at)
	case KindPosition, KindQuat:
		at.wide = n.Scalar.Wide()
		for i := range n.Length {
			floats = append(floats, at.within(n.indexName(i), uintptr(i)*n.Size/uintptr(n.Length)))
		}
	case KindArray, KindVector:
		before := len(floats)
		for i := 0; i < n.Length && len(floats) < MaxFloats && (i == 0 || len(floats) > before); i++ {
			floats = n.Elem.appendFloats(floats, at.within(n.indexName(i), uintptr(i)*n.Elem.Size))
		}
	case KindStruct:
		for _, m := range n.Members {
			floats = m.appendFloats(floats, at.within(m.Name, m.Offset))
		}
	}
	return floats
}

func (f Float) within(name string, offset uintptr) Float {
	f.Name, f.offset = f.Name+"."+name, f.offset+offset
	return f
}

// indexName returns that of an axis or an element.
func (n *Node) indexName(i int) string {
	if i < len(n.Axes) {
		return n.Axes[i]
	}
	return strconv.Itoa(i)
}

// Near is [Layout.Equal], except that floats may differ by a step of their quantization,
// and by what rounding does to a float32.
func (l *Layout) Near(field int, a, b Ptr) bool {
	f := &l.Fields[field]
	return f.Node.near(f.In(a.p), f.In(b.p))
}

func (n *Node) near(a, b unsafe.Pointer) bool {
	switch n.Kind {
	case KindFloat, KindStepped, KindPosition:
		return n.nearFloats(a, b, 1, n.Scalar.Step)
	case KindQuat:
		within := 3 / n.Scalar.Scale // the largest component has the errors of the other three
		return n.nearFloats(a, b, 1, within) || n.nearFloats(a, b, -1, within)
	case KindAngle:
		x, y := LoadFloat(a, 0, n.Scalar.Wide()), LoadFloat(b, 0, n.Scalar.Wide())
		return math.Abs(math.Remainder(x-y, n.Scalar.Turn())) <= n.Scalar.Step+roundingOf(x)
	case KindStruct:
		for _, m := range n.Members {
			if !m.near(unsafe.Add(a, m.Offset), unsafe.Add(b, m.Offset)) {
				return false
			}
		}
		return true
	case KindArray, KindVector, KindSlice, KindOptional:
		a, count := n.Elements(a)
		b, other := n.Elements(b)
		near := count == other
		for i := 0; near && i < count; i++ {
			near = n.Elem.near(n.Elem.Index(a, i), n.Elem.Index(b, i))
		}
		return near
	}
	return n.Equal(a, b, new(CodecFault))
}

// nearFloats compares each float of a with that of b times a sign.
func (n *Node) nearFloats(a, b unsafe.Pointer, sign, within float64) bool {
	for i := range max(n.Length, 1) {
		x, y := LoadFloat(a, i, n.Scalar.Wide()), sign*LoadFloat(b, i, n.Scalar.Wide())
		if near := math.Abs(x-y) <= within+roundingOf(x); !near {
			return false
		}
	}
	return true
}

func roundingOf(v float64) float64 { return 1e-6 * max(math.Abs(v), 1) }

// CopyField gives dst a deep copy of one field of src. A value whose codec fails is
// copied as by assignment.
func (l *Layout) CopyField(field int, dst, src Ptr) {
	f := &l.Fields[field]
	f.Node.Store(f.In(dst.p), f.In(src.p), new(CodecFault))
}
