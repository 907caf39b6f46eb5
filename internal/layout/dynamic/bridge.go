package dynamic

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

// A Bridge carries values of a [Shape] into a [layout.Layout] that may have changed
// since. Fields and members match by name, if their types are of one family.
type Bridge struct {
	from    *Shape
	to      *layout.Layout
	sources []int // for each of the layout's fields, the shape's, or -1
	patches mirror.Patches
}

// NewBridge matches the fields of a shape with those of a layout.
func NewBridge(from *Shape, to *layout.Layout) *Bridge {
	b := &Bridge{from: from, to: to}
	for _, f := range to.Fields {
		b.sources = append(b.sources, slices.IndexFunc(from.fields, func(old layout.Field) bool {
			return old.Name == f.Name && converts(old.Node, f.Node)
		}))
	}
	return b
}

// familyOf returns the same kind for all whose values can stand for each other.
func familyOf(k layout.Kind) layout.Kind {
	switch k {
	case layout.KindFloat, layout.KindStepped, layout.KindAngle:
		return layout.KindInt
	case layout.KindPosition:
		return layout.KindVector
	case layout.KindName:
		return layout.KindString
	case layout.KindArray:
		return layout.KindSlice
	case layout.KindList:
		return layout.KindMap
	}
	return k
}

func converts(from, to *layout.Node) bool {
	switch family := familyOf(to.Kind); {
	case familyOf(from.Kind) != family:
		return false
	case family == layout.KindCustom:
		return from.Codec.Name == to.Codec.Name
	case family == layout.KindMap:
		return converts(from.Key, to.Key) && converts(from.Elem, to.Elem)
	case family == layout.KindSlice, family == layout.KindOptional:
		return converts(from.Elem, to.Elem)
	}
	return true
}

// Patch returns an update with some of v's fields or, for a nil mask, an open.
// It lasts until [Bridge.Reset].
func (b *Bridge) Patch(v *State, fields layout.Mask, names layout.Names) (*mirror.Patch, error) {
	p := b.patches.NewPatch(b.to, fields == nil)
	for i, source := range b.sources {
		if source < 0 || fields != nil && !fields.Has(source) {
			continue
		}
		err := p.Set(i, func(dst unsafe.Pointer) error {
			return adopt(b.to.Fields[i].Node, dst, b.from.fields[source].Node, b.from.loose(v, source, names))
		})
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Reset ends the life of the patches so far.
func (b *Bridge) Reset() { b.patches.Reset() }

// Fill sets the fields of v from what [Shape.Read] returned.
func (b *Bridge) Fill(v layout.Ptr, values map[string]any) error {
	for i, source := range b.sources {
		if f := &b.to.Fields[i]; source >= 0 {
			if err := adopt(f.Node, f.In(v.Addr()), b.from.fields[source].Node, values[f.Name]); err != nil {
				return layout.InField(f.Name, err)
			}
		}
	}
	return nil
}

// adopt sets the value at p from a loose value of another node, which converts
// to n. Only a custom codec can fail, or a number that needs a 64-bit program.
func adopt(n *layout.Node, p unsafe.Pointer, from *layout.Node, loose any) (err error) {
	n.Clear(p)
	if loose == nil {
		return nil
	}
	switch familyOf(n.Kind) {
	case layout.KindBool:
		*(*bool)(p), _ = loose.(bool)
	case layout.KindInt:
		if !adoptNumber(n, p, reflect.ValueOf(loose)) && n.Scalar.OverflowsInt {
			return layout.OverflowError(loose)
		}
	case layout.KindVector, layout.KindQuat:
		adoptFloats(n, p, from, loose)
	case layout.KindString:
		*(*string)(p), _ = loose.(string)
	case layout.KindRef:
		*(*layout.ID)(p), _ = loose.(layout.ID)
	case layout.KindBytes:
		if b, _ := loose.([]byte); len(b) > 0 {
			*(*[]byte)(p) = bytes.Clone(b)
		}
	case layout.KindCustom:
		b, _ := loose.([]byte)
		return n.ReadState(p, slices.Clip(b))
	case layout.KindOptional:
		target := n.Elem.Alloc()
		*(*unsafe.Pointer)(p) = target
		return adopt(n.Elem, target, from.Elem, loose)
	case layout.KindStruct:
		members, _ := loose.(map[string]any)
		for _, m := range n.Members {
			i := slices.IndexFunc(from.Members, func(old layout.Member) bool { return old.Name == m.Name })
			if i >= 0 && err == nil && converts(from.Members[i].Node, m.Node) {
				err = adopt(m.Node, unsafe.Add(p, m.Offset), from.Members[i].Node, members[m.Name])
			}
		}
	case layout.KindSlice:
		elements, _ := loose.([]any)
		if n.Kind == layout.KindSlice && len(elements) > 0 {
			n.Value(p).Set(reflect.MakeSlice(n.Type, len(elements), len(elements)))
		}
		first, count := n.Elements(p)
		for i := 0; i < min(count, len(elements)) && err == nil; i++ {
			err = adopt(n.Elem, n.Elem.Index(first, i), from.Elem, elements[i])
		}
	case layout.KindMap:
		return adoptDictionary(n, p, from, loose)
	}
	return err
}

func adoptDictionary(n *layout.Node, p unsafe.Pointer, from *layout.Node, loose any) error {
	elements, _ := loose.(looseDictionary)
	key, value := n.Key.Alloc(), n.Elem.Alloc()
	for k, v := range elements {
		if n.Key.Kind != layout.KindInt {
			_ = adopt(n.Key, key, from.Key, k) // a key has no codec
		} else if !adoptNumber(n.Key, key, reflect.ValueOf(k)) {
			if n.Key.Scalar.OverflowsInt {
				return layout.OverflowError(k)
			}
			continue
		}
		if err := adopt(n.Elem, value, from.Elem, v); err != nil {
			return err
		}
		n.Dict.Store(p, key, value)
	}
	return nil
}

// adoptNumber reports whether the number fits. If not, the value is zero.
func adoptNumber(n *layout.Node, p unsafe.Pointer, number reflect.Value) (fits bool) {
	dst := n.Value(p)
	approximate := number.Convert(reflect.TypeFor[float64]()).Float()
	if number.CanFloat() && !dst.CanFloat() {
		approximate = math.Round(approximate)
		number = reflect.ValueOf(approximate)
	}
	dst.Set(number.Convert(n.Type))
	if dst.CanFloat() {
		fits = !math.IsInf(dst.Float(), 0)
	} else if _, inRange := n.Scalar.Quantize(p); inRange {
		fits = dst.Convert(reflect.TypeFor[float64]()).Float() == approximate
	}
	if !fits {
		n.Clear(p)
	}
	return fits
}

func adoptFloats(n *layout.Node, p unsafe.Pointer, from *layout.Node, loose any) {
	floats, _ := loose.([]any)
	if named, ok := loose.(map[string]any); ok {
		for _, axis := range from.Axes {
			floats = append(floats, named[axis])
		}
	}
	wide := n.Size == 8*uintptr(n.Length)
	for i, v := range floats[:min(len(floats), n.Length)] {
		if float := reflect.ValueOf(v); float.CanFloat() {
			layout.StoreFloat(p, i, wide, float.Float())
		}
	}
}
