package layout

import (
	"reflect"
	"sync"
	"unsafe"
)

// A node says how values of one Go type are encoded, under one tag.
type node struct {
	kind   Kind
	scalar scalar // of a scalar kind, or of each axis of a position
	typ    reflect.Type
	size   uintptr

	length  int      // of an array, a vector or a position
	limit   int      // the most bytes or elements
	axes    []string // the field names of a position, vector or quat that is a struct
	members []member // of a struct
	key     *node
	elem    *node
	dict    dictionary // of a map or a list
	codec   *codec

	weight int64 // of each element of a slice, a dictionary or an optional value, in a command

	minBits    int  // no encoding is shorter
	flat       bool // the Go value holds no pointer
	indirect   bool // the value can change while its own bytes stay the same
	hasRefs    bool
	hasSymbols bool

	spare sync.Pool // of *entries for a dictionary, or *[]byte for a codec
}

// A member is a replicated field of a struct that is encoded whole.
type member struct {
	name   string
	offset uintptr
	*node
}

// A Kind is a way to encode a value.
type Kind uint8

// The kinds of value. docs/protocol-values.md gives the bits of each.
const (
	KindBool Kind = iota
	KindInt
	KindFloat
	KindStepped
	KindAngle
	KindQuat
	KindPosition
	KindVector
	KindString
	KindBytes
	KindName
	KindRef
	KindArray
	KindStruct
	KindOptional
	KindSlice
	KindMap
	KindList
	KindCustom
)

// String returns the kind's name in a [Description].
func (k Kind) String() string {
	return [...]string{
		"bool", "int", "float", "stepped", "angle", "quat", "position", "vector", "string", "bytes",
		"name", "ref", "array", "struct", "optional", "slice", "map", "list", "custom",
	}[k]
}

func (k Kind) isScalar() bool { return k <= KindQuat }

// value returns the value at p, settable.
func (n *node) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(n.typ, p).Elem() }

// alloc returns a new zero value.
func (n *node) alloc() unsafe.Pointer { return reflect.New(n.typ).UnsafePointer() }

// index returns the i'th of the values that start at p.
func (n *node) index(p unsafe.Pointer, i int) unsafe.Pointer { return unsafe.Add(p, uintptr(i)*n.size) }

// elements returns where the elements of an array, vector, slice or optional
// value start, and their number.
func (n *node) elements(p unsafe.Pointer) (unsafe.Pointer, int) {
	switch n.kind {
	case KindSlice:
		return sliceAt(p).data, sliceAt(p).len
	case KindOptional:
		if target := *(*unsafe.Pointer)(p); target != nil {
			return target, 1
		}
		return nil, 0
	}
	return p, n.length
}

// absorb takes on the properties of a node within n.
func (n *node) absorb(inner *node) {
	n.indirect = n.indirect || inner.indirect || !inner.flat
	n.hasRefs = n.hasRefs || inner.hasRefs
	n.hasSymbols = n.hasSymbols || inner.hasSymbols
}

// isFlat reports whether values of type t hold no pointer.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isFlat(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}
