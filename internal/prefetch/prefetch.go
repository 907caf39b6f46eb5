// Package prefetch asks the processor to start loading memory that will be read
// soon. It is only a hint: it reads and writes nothing, and any address will do,
// nil included. Where there is no such instruction, it does nothing.
package prefetch

import "unsafe"

// Value prefetches all of *p.
func Value[T any](p *T) { bytes(unsafe.Pointer(p), unsafe.Sizeof(*p)) }

// Slice prefetches a slice's elements.
func Slice[T any](s []T) {
	if len(s) > 0 {
		bytes(unsafe.Pointer(&s[0]), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
}

// Interface prefetches the start of the value behind an interface of any type.
func Interface[I any](v I) {
	if unsafe.Sizeof(v) == unsafe.Sizeof(any(nil)) {
		bytes((*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1], 1)
	}
}

// Before prefetches the fields of *p that come before the field *end.
func Before[T, F any](p *T, end *F) {
	bytes(unsafe.Pointer(p), uintptr(unsafe.Pointer(end))-uintptr(unsafe.Pointer(p)))
}

// Indexed prefetches, for each of some records, the element of s that is picked
// by the uint32 at the start of that record.
func Indexed[T, R any](s []T, records []R) {
	if len(s) > 0 && len(records) > 0 && unsafe.Sizeof(records[0]) >= 4 {
		indexed(unsafe.Pointer(&s[0]), unsafe.Sizeof(s[0]), unsafe.Pointer(&records[0]), unsafe.Sizeof(records[0]), len(records))
	}
}

// Next prefetches the place at which a slice's next element would be appended.
func Next[T any](s []T) {
	if len(s) < cap(s) {
		Value(&s[:len(s)+1][len(s)])
	}
}
