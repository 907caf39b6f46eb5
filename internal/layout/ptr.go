package layout

import (
	"reflect"
	"unsafe"
)

// A Ptr is the address of a value. It carries no type: the caller must pass a
// layout only values of the type that it was compiled from. The zero Ptr is nil.
type Ptr struct{ p unsafe.Pointer }

// PtrTo returns v as a Ptr.
func PtrTo[T any](v *T) Ptr { return Ptr{unsafe.Pointer(v)} }

// PtrAfter returns the address of the field that follows *v in a struct. There must be
// one, and the size of T must be a multiple of that field's alignment.
func PtrAfter[T any](v *T) Ptr { return Ptr{unsafe.Add(unsafe.Pointer(v), unsafe.Sizeof(*v))} }

// PtrOf returns the address that v holds if it is a pointer, and otherwise the
// address of v, which must be addressable.
func PtrOf(v reflect.Value) Ptr {
	if v.Kind() != reflect.Pointer {
		v = v.Addr()
	}
	return Ptr{v.UnsafePointer()}
}

// As undoes [PtrTo]. T must be the type of the value.
func As[T any](p Ptr) *T { return (*T)(p.p) }

// PtrAt returns an address as a Ptr.
func PtrAt(p unsafe.Pointer) Ptr { return Ptr{p} }

// Addr undoes [PtrAt].
func (p Ptr) Addr() unsafe.Pointer { return p.p }

// IsNil reports whether p points to nothing.
func (p Ptr) IsNil() bool { return p.p == nil }

// SliceHeader is the memory of a slice of any type.
type SliceHeader struct {
	Data     unsafe.Pointer
	Len, cap int
}

// SliceAt returns the slice at p.
func SliceAt(p unsafe.Pointer) *SliceHeader { return (*SliceHeader)(p) }

func bytesAt(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

// bytesOf returns the memory of s, which must not be written to.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// StringOf returns b as a string. Nothing may write to b afterwards.
func StringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
