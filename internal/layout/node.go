package layout

import (
	"math/bits"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A Node says how values of one Go type are encoded, under one tag.
type Node struct {
	Kind   Kind
	Scalar Scalar // of a scalar kind, or of each axis of a position
	Type   reflect.Type
	Size   uintptr

	Length  int      // of an array, a vector or a position
	Limit   int      // the most bytes or elements
	Axes    []string // the field names of a position, vector or quat that is a struct
	Members []Member // of a struct
	Key     *Node
	Elem    *Node
	Dict    Dictionary // of a map or a list
	Codec   *Codec

	weight int64 // of each element of a slice, a dictionary or an optional value, in a command

	MinBits    int  // no encoding is shorter
	flat       bool // the Go value holds no pointer
	Indirect   bool // the value can change while its own bytes stay the same
	hasRefs    bool
	hasSymbols bool
	blends     bool // it is blended, or holds a value that is

	spare sync.Pool // of *Entries for a dictionary, or *[]byte for a codec
	walks sync.Pool // of *MapWalk
}

// WithoutAxes returns a described position, vector, quat or angle whose axes have no names.
func (n *Node) WithoutAxes() *Node {
	return &Node{
		Kind: n.Kind, Scalar: n.Scalar, Type: n.Type, Size: n.Size, Length: n.Length, Elem: n.Elem,
		MinBits: n.MinBits, flat: n.flat, blends: n.blends,
	}
}

// A Member is a replicated field of a struct that is encoded whole.
type Member struct {
	Name   string
	Offset uintptr
	*Node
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

// Value returns the value at p, settable.
func (n *Node) Value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(n.Type, p).Elem() }

// Alloc returns a new zero value.
func (n *Node) Alloc() unsafe.Pointer { return reflect.New(n.Type).UnsafePointer() }

// Index returns the i'th of the values that start at p.
func (n *Node) Index(p unsafe.Pointer, i int) unsafe.Pointer { return unsafe.Add(p, uintptr(i)*n.Size) }

// ByteNode returns the node of the elements of bytes.
func ByteNode() *Node {
	return &Node{Kind: KindInt, Type: reflect.TypeFor[byte](), Size: 1, flat: true}
}

// Elements returns where the elements of an array, vector, slice, bytes or optional
// value start, and their number.
func (n *Node) Elements(p unsafe.Pointer) (unsafe.Pointer, int) {
	switch n.Kind {
	case KindSlice, KindBytes:
		return SliceAt(p).Data, SliceAt(p).Len
	case KindOptional:
		if target := *(*unsafe.Pointer)(p); target != nil {
			return target, 1
		}
		return nil, 0
	}
	return p, n.Length
}

// IsShallow reports whether two values with the same bytes are sure to be the same: all
// that replicates is in those bytes, or in strings.
func (n *Node) IsShallow() bool {
	switch n.Kind {
	case KindStruct:
		return !slices.ContainsFunc(n.Members, func(m Member) bool { return !m.IsShallow() })
	case KindArray:
		return n.Elem.IsShallow()
	case KindBytes, KindOptional, KindSlice, KindMap, KindList, KindCustom:
		return false
	}
	return true
}

// IndexBits returns the size of an index into an array.
func (n *Node) IndexBits() int { return bits.Len(uint(max(n.Length, 1) - 1)) }

// absorb takes on the properties of a node within n.
func (n *Node) absorb(inner *Node) {
	n.Indirect = n.Indirect || inner.Indirect || !inner.flat
	n.blends = n.blends || inner.blends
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
