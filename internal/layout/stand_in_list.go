package layout

import (
	"cmp"
	"iter"
	"reflect"
	"unsafe"
)

// Reflection cannot make a Keyed of a new type of element. So a stand-in's list is a
// Keyed of boxes, after an empty array that gives the type in them.

// A box holds one element of a stand-in's list, in memory of its own.
type box struct{ element reflect.Value }

// A boxedList is a Keyed of boxes, whatever its keys.
type boxedList interface {
	holding(elem reflect.Type) KeyedDictionary
	Len() int
	unboxed() iter.Seq2[reflect.Value, reflect.Value]
}

type boxes[K cmp.Ordered] struct{ Keyed[K, box] }

func (boxes[K]) holding(elem reflect.Type) KeyedDictionary {
	return boxOps[K]{keyedOps[K, box]{}, elem}
}

func (b boxes[K]) unboxed() iter.Seq2[reflect.Value, reflect.Value] {
	return func(yield func(key, element reflect.Value) bool) {
		for key, box := range b.All() {
			if !yield(reflect.ValueOf(key), box.element) {
				return
			}
		}
	}
}

// StandInList returns the length and the elements of a value, if it stands in for a list.
func StandInList(v reflect.Value) (length int, elements iter.Seq2[reflect.Value, reflect.Value], ok bool) {
	if _, ok := asStandInList(v.Type()); !ok {
		return 0, nil, false
	}
	list := v.Field(1).Interface().(boxedList)
	return list.Len(), list.unboxed(), true
}

// standInListOf returns the type of a list whose key is one from keyOf.
func standInListOf(key, elem reflect.Type) reflect.Type {
	list := map[reflect.Type]boxedList{
		reflect.TypeFor[int8](): boxes[int8]{}, reflect.TypeFor[uint8](): boxes[uint8]{},
		reflect.TypeFor[int16](): boxes[int16]{}, reflect.TypeFor[uint16](): boxes[uint16]{},
		reflect.TypeFor[int32](): boxes[int32]{}, reflect.TypeFor[uint32](): boxes[uint32]{},
		reflect.TypeFor[int64](): boxes[int64]{}, reflect.TypeFor[uint64](): boxes[uint64]{},
		reflect.TypeFor[string](): boxes[string]{}, reflect.TypeFor[ID](): boxes[ID]{},
	}[key]
	return reflect.StructOf([]reflect.StructField{
		{Name: "Of", Type: reflect.ArrayOf(0, elem)},
		{Name: "Elements", Type: reflect.TypeOf(list)},
	})
}

// asStandInList returns the operations on t, if it is from standInListOf.
func asStandInList(t reflect.Type) (KeyedDictionary, bool) {
	if t.Kind() != reflect.Struct || t.NumField() != 2 || !t.Field(1).Type.Implements(reflect.TypeFor[boxedList]()) {
		return nil, false
	}
	return reflect.Zero(t.Field(1).Type).Interface().(boxedList).holding(t.Field(0).Type.Elem()), true
}

// boxOps is the operations on a Keyed of boxes, with the elements in place of those.
type boxOps[K cmp.Ordered] struct {
	KeyedDictionary
	elem reflect.Type
}

func (o boxOps[K]) types() (key, elem reflect.Type) { return reflect.TypeFor[K](), o.elem }

func (o boxOps[K]) Load(p, key, value unsafe.Pointer) bool {
	b, ok := (*Keyed[K, box])(p).Get(*(*K)(key))
	if ok {
		at(o.elem, value).Set(b.element)
	}
	return ok
}

func (o boxOps[K]) Store(p, key, value unsafe.Pointer) {
	list := (*Keyed[K, box])(p)
	b, ok := list.Get(*(*K)(key))
	if !ok {
		b.element = reflect.New(o.elem).Elem()
	}
	b.element.Set(at(o.elem, value))
	list.Set(*(*K)(key), b)
}

func (o boxOps[K]) fill(p unsafe.Pointer, dst *Entries) {
	i := 0
	for key, b := range (*Keyed[K, box])(p).s.items {
		k, v := dst.Slot(i)
		*(*K)(k) = key
		at(o.elem, v).Set(b.element)
		i++
	}
}

// unshare copies the boxes too, since Store writes into them.
func (o boxOps[K]) unshare(p unsafe.Pointer) {
	list := (*Keyed[K, box])(p)
	shared := list.s
	if shared == nil {
		return
	}
	o.reserve(p, len(shared.items))
	for key, b := range shared.items {
		own := box{reflect.New(o.elem).Elem()}
		own.element.Set(b.element)
		list.Set(key, own)
	}
}
