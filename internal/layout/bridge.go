package layout

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// A Bridge carries values of a [Shape] into a [Layout] that may have changed
// since. Fields and members match by name, if their types are of one family.
type Bridge struct {
	from    *Shape
	to      *Layout
	sources []int // for each of the layout's fields, the shape's, or -1
	patches Patches
}

// NewBridge matches the fields of a shape with those of a layout.
func NewBridge(from *Shape, to *Layout) *Bridge {
	b := &Bridge{from: from, to: to}
	for _, f := range to.Fields {
		b.sources = append(b.sources, slices.IndexFunc(from.fields, func(old Field) bool {
			return old.Name == f.Name && converts(old.node, f.node)
		}))
	}
	return b
}

// family returns the same kind for all whose values can stand for each other.
func (k Kind) family() Kind {
	switch k {
	case KindFloat, KindStepped, KindAngle:
		return KindInt
	case KindPosition:
		return KindVector
	case KindName:
		return KindString
	case KindArray:
		return KindSlice
	case KindList:
		return KindMap
	}
	return k
}

func converts(from, to *node) bool {
	switch family := to.kind.family(); {
	case from.kind.family() != family:
		return false
	case family == KindCustom:
		return from.codec.name == to.codec.name
	case family == KindMap:
		return converts(from.key, to.key) && converts(from.elem, to.elem)
	case family == KindSlice, family == KindOptional:
		return converts(from.elem, to.elem)
	}
	return true
}

// Patch returns an update with some of v's fields or, for a nil mask, an open.
// It lasts until [Bridge.Reset].
func (b *Bridge) Patch(v *State, fields Mask, names Names) (*Patch, error) {
	p := &Patch{layout: b.to, arena: &b.patches, open: fields == nil, sent: NewMask(len(b.sources)), value: b.patches.take(b.to.whole)}
	for i, source := range b.sources {
		if source < 0 || !p.open && !fields.Has(source) {
			continue
		}
		f := &b.to.Fields[i]
		if err := f.node.adopt(f.in(p.value), b.from.fields[source].node, b.from.loose(v, source, names)); err != nil {
			return nil, inField(f.Name, err)
		}
		p.sent.Set(i)
		if f.form == formPosition {
			if q, ok := f.node.quantizePoint(f.in(p.value)); ok {
				p.point = q
			}
		}
	}
	return p, nil
}

// Reset ends the life of the patches so far.
func (b *Bridge) Reset() { b.patches.Reset() }

// Fill sets the fields of v from what [Shape.Read] returned.
func (b *Bridge) Fill(v Ptr, values map[string]any) error {
	for i, source := range b.sources {
		if f := &b.to.Fields[i]; source >= 0 {
			if err := f.node.adopt(f.in(v.p), b.from.fields[source].node, values[f.Name]); err != nil {
				return inField(f.Name, err)
			}
		}
	}
	return nil
}

// adopt sets the value at p from a loose value of another node, which converts
// to n. Only a custom codec can fail, or a number that needs a 64-bit program.
func (n *node) adopt(p unsafe.Pointer, from *node, loose any) (err error) {
	n.clear(p)
	if loose == nil {
		return nil
	}
	switch n.kind.family() {
	case KindBool:
		*(*bool)(p), _ = loose.(bool)
	case KindInt:
		if !n.adoptNumber(p, reflect.ValueOf(loose)) && n.scalar.cramped {
			return errCramped(loose)
		}
	case KindVector, KindQuat:
		n.adoptFloats(p, from, loose)
	case KindString:
		*(*string)(p), _ = loose.(string)
	case KindRef:
		*(*ID)(p), _ = loose.(ID)
	case KindBytes:
		if b, _ := loose.([]byte); len(b) > 0 {
			*(*[]byte)(p) = bytes.Clone(b)
		}
	case KindCustom:
		b, _ := loose.([]byte)
		return n.readState(p, slices.Clip(b))
	case KindOptional:
		target := n.elem.alloc()
		*(*unsafe.Pointer)(p) = target
		return n.elem.adopt(target, from.elem, loose)
	case KindStruct:
		members, _ := loose.(map[string]any)
		for _, m := range n.members {
			i := slices.IndexFunc(from.members, func(old member) bool { return old.name == m.name })
			if i >= 0 && err == nil && converts(from.members[i].node, m.node) {
				err = m.adopt(unsafe.Add(p, m.offset), from.members[i].node, members[m.name])
			}
		}
	case KindSlice:
		elements, _ := loose.([]any)
		if n.kind == KindSlice && len(elements) > 0 {
			n.value(p).Set(reflect.MakeSlice(n.typ, len(elements), len(elements)))
		}
		first, count := n.elements(p)
		for i := 0; i < min(count, len(elements)) && err == nil; i++ {
			err = n.elem.adopt(n.elem.index(first, i), from.elem, elements[i])
		}
	case KindMap:
		return n.adoptDictionary(p, from, loose)
	}
	return err
}

func (n *node) adoptDictionary(p unsafe.Pointer, from *node, loose any) error {
	elements, _ := loose.(looseDictionary)
	key, value := n.key.alloc(), n.elem.alloc()
	for k, v := range elements {
		if n.key.kind != KindInt {
			_ = n.key.adopt(key, from.key, k) // a key has no codec
		} else if !n.key.adoptNumber(key, reflect.ValueOf(k)) {
			if n.key.scalar.cramped {
				return errCramped(k)
			}
			continue
		}
		if err := n.elem.adopt(value, from.elem, v); err != nil {
			return err
		}
		n.dict.store(p, key, value)
	}
	return nil
}

// adoptNumber reports whether the number fits. If not, the value is zero.
func (n *node) adoptNumber(p unsafe.Pointer, number reflect.Value) (fits bool) {
	dst := n.value(p)
	approximate := number.Convert(reflect.TypeFor[float64]()).Float()
	if number.CanFloat() && !dst.CanFloat() {
		approximate = math.Round(approximate)
		number = reflect.ValueOf(approximate)
	}
	dst.Set(number.Convert(n.typ))
	if dst.CanFloat() {
		fits = !math.IsInf(dst.Float(), 0)
	} else if _, fits = n.scalar.quantize(p); fits {
		fits = dst.Convert(reflect.TypeFor[float64]()).Float() == approximate
	}
	if !fits {
		n.clear(p)
	}
	return fits
}

func (n *node) adoptFloats(p unsafe.Pointer, from *node, loose any) {
	floats, _ := loose.([]any)
	if named, ok := loose.(map[string]any); ok {
		for _, axis := range from.axes {
			floats = append(floats, named[axis])
		}
	}
	wide := n.size == 8*uintptr(n.length)
	for i, v := range floats[:min(len(floats), n.length)] {
		if float := reflect.ValueOf(v); float.CanFloat() {
			storeFloat(p, i, wide, float.Float())
		}
	}
}
