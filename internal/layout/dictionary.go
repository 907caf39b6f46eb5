package layout

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

// A Dictionary is the operations on a map or a Keyed. Each takes its address.
type Dictionary interface {
	Len(p unsafe.Pointer) int
	// Load copies an element to value, and reports whether there is one.
	Load(p, key, value unsafe.Pointer) bool
	// reserve replaces the dictionary by an empty one with room for count elements.
	reserve(p unsafe.Pointer, count int)
	Store(p, key, value unsafe.Pointer)
	Remove(p, key unsafe.Pointer)
	// fill copies the elements, of which there are some, to the slots of dst.
	fill(p unsafe.Pointer, dst *Entries)
	// unshare replaces the dictionary by a shallow copy.
	unshare(p unsafe.Pointer)
}

// goMap is the dictionary of a map type.
type goMap struct{ typ reflect.Type }

func at(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

func (m goMap) Len(p unsafe.Pointer) int { return at(m.typ, p).Len() }

func (m goMap) Load(p, key, value unsafe.Pointer) bool {
	found := at(m.typ, p).MapIndex(at(m.typ.Key(), key))
	if found.IsValid() {
		at(m.typ.Elem(), value).Set(found)
	}
	return found.IsValid()
}

func (m goMap) reserve(p unsafe.Pointer, count int) {
	at(m.typ, p).Set(reflect.MakeMapWithSize(m.typ, count))
}

func (m goMap) Store(p, key, value unsafe.Pointer) {
	v := at(m.typ, p)
	if v.IsNil() {
		v.Set(reflect.MakeMap(m.typ))
	}
	v.SetMapIndex(at(m.typ.Key(), key), at(m.typ.Elem(), value))
}

func (m goMap) Remove(p, key unsafe.Pointer) {
	at(m.typ, p).SetMapIndex(at(m.typ.Key(), key), reflect.Value{})
}

func (m goMap) fill(p unsafe.Pointer, dst *Entries) {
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

// Entries is a shallow copy of a dictionary's elements, in key order, so that
// nothing depends on the order in which Go walks a map.
type Entries struct {
	of           *Node
	keys, values reflect.Value // slices of at least len(order) slots
	Order        []int32
}

// BorrowEntries returns entries with at least count slots, to be released after use.
func (n *Node) BorrowEntries(count int) *Entries {
	e, ok := n.spare.Get().(*Entries)
	if !ok {
		e = &Entries{of: n}
	}
	if !ok || e.keys.Len() < count {
		room := count + count/4 + 1
		e.keys = reflect.MakeSlice(reflect.SliceOf(n.Key.Type), room, room)
		e.values = reflect.MakeSlice(reflect.SliceOf(n.Elem.Type), room, room)
	}
	e.Order = e.Order[:0]
	return e
}

// SortedEntries returns the entries of the dictionary at p, to be released after use.
func (n *Node) SortedEntries(p unsafe.Pointer) *Entries {
	count := n.Dict.Len(p)
	e := n.BorrowEntries(count)
	if count > 0 {
		n.Dict.fill(p, e)
	}
	for i := range int32(count) {
		e.Order = append(e.Order, i)
	}
	keys := e.keys.UnsafePointer()
	slices.SortFunc(e.Order, func(a, b int32) int {
		return n.Key.compareKeys(n.Key.Index(keys, int(a)), n.Key.Index(keys, int(b)))
	})
	return e
}

// Release gives the entries back for reuse.
func (e *Entries) Release() { e.of.spare.Put(e) }

// Slot returns the addresses of the i'th key and value, in no order.
func (e *Entries) Slot(i int) (key, value unsafe.Pointer) {
	return e.of.Key.Index(e.keys.UnsafePointer(), i), e.of.Elem.Index(e.values.UnsafePointer(), i)
}

// At returns the entry with the i'th lowest key.
func (e *Entries) At(i int) (key, value unsafe.Pointer) { return e.Slot(int(e.Order[i])) }

func (n *Node) compareKeys(a, b unsafe.Pointer) int {
	switch n.Kind {
	case KindString:
		return cmp.Compare(*(*string)(a), *(*string)(b))
	case KindRef:
		return cmp.Compare(*(*ID)(a), *(*ID)(b))
	}
	first, _ := n.Scalar.Quantize(a)
	second, _ := n.Scalar.Quantize(b)
	return cmp.Compare(first, second)
}
