package layout

import (
	"math"
	"unsafe"
)

// Positions, vectors, angles, quaternions and the numbers tagged smooth are blended,
// wherever they lie. Every other value changes at a stroke.

// Blends reports whether any value within the struct is blended.
func (l *Layout) Blends() bool { return l.Whole.blends }

// Moved reports whether two states differ in a field that holds a blended value.
func (l *Layout) Moved(a, b Ptr) bool {
	for i := range l.Fields {
		if l.Fields[i].Node.blends && !l.Equal(i, a, b) {
			return true
		}
	}
	return false
}

// Blend sets the replicated fields of dst to the state that is a share of the way between
// two, unquantized. What is not blended is as in from, and may share memory with it.
func (l *Layout) Blend(dst, from, to Ptr, share float64) {
	for i := range l.Fields {
		f := &l.Fields[i]
		f.Node.Assign(f.In(dst.p), f.In(from.p))
		if share > 0 && from != to {
			f.Node.blend(f.In(dst.p), f.In(to.p), share)
		}
	}
}

// blend moves the value at p a share of the way to another. It writes to nothing that p points to.
func (n *Node) blend(p, to unsafe.Pointer, share float64) {
	if !n.blends {
		return
	}
	switch n.Kind {
	case KindInt:
		start, _ := n.Scalar.Quantize(p)
		end, _ := n.Scalar.Quantize(to)
		n.Scalar.store(p, start+uint64(int64(math.Round(share*float64(int64(end-start))))))
	case KindStruct:
		for _, m := range n.Members {
			m.blend(unsafe.Add(p, m.Offset), unsafe.Add(to, m.Offset), share)
		}
	case KindArray, KindSlice, KindOptional:
		n.blendElements(p, to, share)
	case KindMap, KindList:
		n.blendEntries(p, to, share)
	default:
		n.blendFloats(p, to, share)
	}
}

// blendElements pairs them by index, which means nothing once the length has changed.
func (n *Node) blendElements(p, to unsafe.Pointer, share float64) {
	ends, count := n.Elements(to)
	if _, before := n.Elements(p); before != count {
		return
	}
	n.Unshare(p)
	values, _ := n.Elements(p)
	for i := range count {
		n.Elem.blend(n.Elem.Index(values, i), n.Elem.Index(ends, i), share)
	}
}

func (n *Node) blendEntries(p, to unsafe.Pointer, share float64) {
	n.Unshare(p)
	all, end := n.SortedEntries(p), n.Elem.Alloc()
	defer all.Release()
	for i := range all.Order {
		if key, value := all.At(i); n.Dict.Load(to, key, end) {
			n.Elem.blend(value, end, share)
			n.Dict.Store(p, key, value)
		}
	}
}

func (n *Node) blendFloats(p, to unsafe.Pointer, share float64) {
	count, wide := max(n.Length, 1), n.Scalar.Wide()
	if n.Kind == KindVector {
		wide = n.Elem.Scalar.Wide()
	}
	var value, end [4]float64
	for k := range count {
		value[k], end[k] = LoadFloat(p, k, wide), LoadFloat(to, k, wide)
	}
	if value == end {
		return
	}
	n.BlendNumbers(value[:count], end[:count], share)
	for k := range count {
		StoreFloat(p, k, wide, value[k])
	}
}

// BlendNumbers moves the floats of one value a share of the way to those of another.
// Rotations go the short way round.
func (n *Node) BlendNumbers(value, to []float64, share float64) {
	switch n.Kind {
	case KindAngle:
		turn := n.Scalar.Turn()
		value[0] = math.Mod(value[0]+share*math.Remainder(to[0]-value[0], turn)+turn, turn)
	case KindQuat:
		blendQuats(value, to, share)
	default:
		for k := range value {
			value[k] += share * (to[k] - value[k])
		}
	}
}

// blendQuats turns at an even rate. Four zeros are no rotation, so there is no
// way to or from them.
func blendQuats(q, to []float64, share float64) {
	if dot4(q, q) == 0 || dot4(to, to) == 0 {
		return
	}
	const least = 1e-6 // keeps the weights finite where the two are the same
	cosine := dot4(q, to)
	arc := max(math.Acos(min(math.Abs(cosine), 1)), least)
	keep, take := math.Sin((1-share)*arc)/math.Sin(arc), math.Sin(share*arc)/math.Sin(arc)
	if cosine < 0 {
		take = -take
	}
	for k := range q {
		q[k] = keep*q[k] + take*to[k]
	}
}

func dot4(a, b []float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] }

// PositionOf returns the position in v, which is zero if it has none.
func (l *Layout) PositionOf(v Ptr) (x, y, z float64) {
	if l.position < 0 {
		return 0, 0, 0
	}
	f := &l.Fields[l.position]
	return LoadAxes(f.In(v.p), uint8(f.Node.Length), f.Node.Scalar.Wide())
}

// Shift adds to the position in v, if it has one.
func (l *Layout) Shift(v Ptr, x, y, z float64) {
	for k, by := range []float64{x, y, z}[:l.Dimensions()] {
		f := &l.Fields[l.position]
		p, wide := f.In(v.p), f.Node.Scalar.Wide()
		StoreFloat(p, k, wide, LoadFloat(p, k, wide)+by)
	}
}
