package layout

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

// A dictionary is the operations on a map or a Keyed. Each takes its address.
type dictionary interface {
	length(p unsafe.Pointer) int
	// load copies an element to value, and reports whether there is one.
	load(p, key, value unsafe.Pointer) bool
	// reserve replaces the dictionary by an empty one with room for count elements.
	reserve(p unsafe.Pointer, count int)
	store(p, key, value unsafe.Pointer)
	remove(p, key unsafe.Pointer)
	// fill copies the elements, of which there are some, to the slots of dst.
	fill(p unsafe.Pointer, dst *entries)
	// unshare replaces the dictionary by a shallow copy.
	unshare(p unsafe.Pointer)
}

// goMap is the dictionary of a map type.
type goMap struct{ typ reflect.Type }

func at(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

func (m goMap) length(p unsafe.Pointer) int { return at(m.typ, p).Len() }

func (m goMap) load(p, key, value unsafe.Pointer) bool {
	found := at(m.typ, p).MapIndex(at(m.typ.Key(), key))
	if found.IsValid() {
		at(m.typ.Elem(), value).Set(found)
	}
	return found.IsValid()
}

func (m goMap) reserve(p unsafe.Pointer, count int) {
	at(m.typ, p).Set(reflect.MakeMapWithSize(m.typ, count))
}

func (m goMap) store(p, key, value unsafe.Pointer) {
	v := at(m.typ, p)
	if v.IsNil() {
		v.Set(reflect.MakeMap(m.typ))
	}
	v.SetMapIndex(at(m.typ.Key(), key), at(m.typ.Elem(), value))
}

func (m goMap) remove(p, key unsafe.Pointer) {
	at(m.typ, p).SetMapIndex(at(m.typ.Key(), key), reflect.Value{})
}

func (m goMap) fill(p unsafe.Pointer, dst *entries) {
	for i, it := 0, at(m.typ, p).MapRange(); it.Next(); i++ {
		dst.keys.Index(i).SetIterKey(it)
		dst.values.Index(i).SetIterValue(it)
	}
}

func (m goMap) unshare(p unsafe.Pointer) {
	v := at(m.typ, p)
	if v.IsNil() {
		return
	}
	own := reflect.MakeMapWithSize(m.typ, v.Len())
	for key, value := range v.Seq2() {
		own.SetMapIndex(key, value)
	}
	v.Set(own)
}

// entries is a shallow copy of a dictionary's elements, in key order, so that
// nothing depends on the order in which Go walks a map.
type entries struct {
	of           *node
	keys, values reflect.Value // slices of at least len(order) slots
	order        []int32
}

// borrow returns entries with at least count slots, to be released after use.
func (n *node) borrow(count int) *entries {
	e, ok := n.spare.Get().(*entries)
	if !ok {
		e = &entries{of: n}
	}
	if !ok || e.keys.Len() < count {
		room := count + count/4 + 1
		e.keys = reflect.MakeSlice(reflect.SliceOf(n.key.typ), room, room)
		e.values = reflect.MakeSlice(reflect.SliceOf(n.elem.typ), room, room)
	}
	e.order = e.order[:0]
	return e
}

// gather returns the entries of the dictionary at p, to be released after use.
func (n *node) gather(p unsafe.Pointer) *entries {
	count := n.dict.length(p)
	e := n.borrow(count)
	if count > 0 {
		n.dict.fill(p, e)
	}
	for i := range int32(count) {
		e.order = append(e.order, i)
	}
	keys := e.keys.UnsafePointer()
	slices.SortFunc(e.order, func(a, b int32) int {
		return n.key.compareKeys(n.key.index(keys, int(a)), n.key.index(keys, int(b)))
	})
	return e
}

func (e *entries) release() { e.of.spare.Put(e) }

func (e *entries) slot(i int) (key, value unsafe.Pointer) {
	return e.of.key.index(e.keys.UnsafePointer(), i), e.of.elem.index(e.values.UnsafePointer(), i)
}

// at returns the entry with the i'th lowest key.
func (e *entries) at(i int) (key, value unsafe.Pointer) { return e.slot(int(e.order[i])) }

func (n *node) compareKeys(a, b unsafe.Pointer) int {
	switch n.kind {
	case KindString:
		return cmp.Compare(*(*string)(a), *(*string)(b))
	case KindRef:
		return cmp.Compare(*(*ID)(a), *(*ID)(b))
	}
	first, _ := n.scalar.quantize(a)
	second, _ := n.scalar.quantize(b)
	return cmp.Compare(first, second)
}
