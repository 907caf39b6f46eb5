package layout

import (
	"reflect"
	"unsafe"
)

// A MapView shows the lists of one type as the Go maps that they hold.
type MapView interface {
	// MapType returns the type of those maps.
	MapType() reflect.Type
	// Map returns that of the list at p, to be read. It is nil for the zero list.
	Map(p unsafe.Pointer) reflect.Value
	// SetMap replaces the list at p by one that holds a map.
	SetMap(p unsafe.Pointer, items reflect.Value)
}

// AsList returns the view of a type, if it is a list.
func AsList(t reflect.Type) (MapView, bool) {
	list, _ := asKeyed(unwrap(t))
	view, ok := list.(MapView)
	return view, ok
}

// IsRef reports whether a type is an [ID] or a reference, whose memory is one.
func IsRef(t reflect.Type) bool { return unwrap(t) == reflect.TypeFor[ID]() }

func (keyedOps[K, V]) MapType() reflect.Type { return reflect.TypeFor[map[K]V]() }

func (keyedOps[K, V]) Map(p unsafe.Pointer) reflect.Value {
	if s := (*Keyed[K, V])(p).s; s != nil {
		return reflect.ValueOf(s.items)
	}
	return reflect.ValueOf(map[K]V(nil))
}

func (keyedOps[K, V]) SetMap(p unsafe.Pointer, items reflect.Value) {
	list := (*Keyed[K, V])(p)
	list.s = nil
	if !items.IsNil() {
		list.s = &keyedState[K, V]{items: items.Interface().(map[K]V)}
	}
}
