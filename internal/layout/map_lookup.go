package layout

import (
	"reflect"
	"unsafe"
)

// A MapMatcher reports whether the map at p has just some entries, which are laid out as
// [Node.EntryNode] says.
type MapMatcher func(p, entries unsafe.Pointer, count int) bool

// Matcher returns one for a map whose values are numbers or strings, and otherwise nil. It is
// several times as quick as a [MapWalk], since it reads the map with no reflection. For that it
// takes the map to be one of unsigned integers of the same sizes, which hash and lie alike.
func (n *Node) Matcher() MapMatcher {
	switch plainKind(n.Key.Type) {
	case reflect.Uint8:
		return matcherOf[uint8](n.Elem.Type)
	case reflect.Uint16:
		return matcherOf[uint16](n.Elem.Type)
	case reflect.Uint32:
		return matcherOf[uint32](n.Elem.Type)
	case reflect.Uint64:
		return matcherOf[uint64](n.Elem.Type)
	case reflect.String:
		return matcherOf[string](n.Elem.Type)
	}
	return nil
}

func matcherOf[K comparable](value reflect.Type) MapMatcher {
	switch plainKind(value) {
	case reflect.Uint8:
		return matchMap[K, uint8]
	case reflect.Uint16:
		return matchMap[K, uint16]
	case reflect.Uint32:
		return matchMap[K, uint32]
	case reflect.Uint64:
		return matchMap[K, uint64]
	case reflect.String:
		return matchMap[K, string]
	}
	return nil
}

// plainKind returns that of the unsigned integer with a number's size, or any other type's own.
func plainKind(t reflect.Type) reflect.Kind {
	if t.Kind() > reflect.Float64 {
		return t.Kind()
	}
	return [...]reflect.Kind{1: reflect.Uint8, 2: reflect.Uint16, 4: reflect.Uint32, 8: reflect.Uint64}[t.Size()]
}

func matchMap[K, V comparable](p, entries unsafe.Pointer, count int) bool {
	type entry struct {
		key   K
		value V
	}
	m := *(*map[K]V)(p)
	if len(m) != count {
		return false
	}
	for _, want := range unsafe.Slice((*entry)(entries), count) {
		if value, has := m[want.key]; !has || value != want.value {
			return false
		}
	}
	return true
}
