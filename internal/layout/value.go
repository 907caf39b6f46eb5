package layout

import (
	"bytes"
	"reflect"
	"unsafe"
)

// Assign is Go's assignment.
func (n *Node) Assign(dst, src unsafe.Pointer) {
	switch {
	case n.flat:
		copy(bytesAt(dst, n.Size), bytesAt(src, n.Size))
	case n.Kind == KindString || n.Kind == KindName:
		*(*string)(dst) = *(*string)(src)
	default:
		n.Value(dst).Set(n.Value(src))
	}
}

// AllocMany returns the first of some new zero values.
func (n *Node) AllocMany(count int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(n.Type), count, count).UnsafePointer()
}

// AssignMany is [Node.Assign] for some values in a row.
func (n *Node) AssignMany(dst, src unsafe.Pointer, count int) {
	if n.flat {
		copy(bytesAt(dst, n.Size*uintptr(count)), bytesAt(src, n.Size*uintptr(count)))
		return
	}
	for i := range count {
		n.Assign(n.Index(dst, i), n.Index(src, i))
	}
}

// Clear sets the value at p to zero.
func (n *Node) Clear(p unsafe.Pointer) {
	if n.flat {
		clear(bytesAt(p, n.Size))
	} else {
		n.Value(p).SetZero()
	}
}

// detach replaces all that the value at p points to by copies, so that it
// shares no writable memory with the value that it was assigned from.
func (n *Node) detach(p unsafe.Pointer, fault *CodecFault) {
	if n.flat || !n.Indirect {
		return
	}
	switch n.Kind {
	case KindBytes:
		*(*[]byte)(p) = bytes.Clone(*(*[]byte)(p))
	case KindStruct:
		for _, m := range n.Members {
			m.detach(unsafe.Add(p, m.Offset), fault)
		}
	case KindArray, KindSlice, KindOptional:
		n.Unshare(p)
		first, count := n.Elements(p)
		for i := 0; i < count && n.Elem.Indirect; i++ {
			n.Elem.detach(n.Elem.Index(first, i), fault)
		}
	case KindMap, KindList:
		n.Unshare(p)
		if n.Elem.Indirect {
			all := n.SortedEntries(p)
			for i := range all.Order {
				key, value := all.At(i)
				n.Elem.detach(value, fault)
				n.Dict.Store(p, key, value)
			}
			all.Release()
		}
	case KindCustom:
		n.detachCustom(p, fault)
	}
}

// Unshare gives a collection or an optional value its own copy of its elements, one
// level deep.
func (n *Node) Unshare(p unsafe.Pointer) {
	if n.Dict != nil {
		n.Dict.unshare(p)
		return
	}
	first, count := n.Elements(p)
	switch {
	case first == nil:
	case n.Kind == KindSlice:
		own := reflect.MakeSlice(n.Type, count, count)
		reflect.Copy(own, n.Value(p))
		n.Value(p).Set(own)
	case n.Kind == KindOptional:
		own := n.Elem.Alloc()
		n.Elem.Assign(own, first)
		*(*unsafe.Pointer)(p) = own
	}
}

// Store deeply copies the replicated parts of src to dst, and leaves the other
// fields of a struct alone. It writes to nothing that dst points to.
func (n *Node) Store(dst, src unsafe.Pointer, fault *CodecFault) {
	switch {
	case n.Kind == KindStruct:
		for _, m := range n.Members {
			m.Store(unsafe.Add(dst, m.Offset), unsafe.Add(src, m.Offset), fault)
		}
	case n.Kind == KindArray && !n.Elem.Kind.isScalar():
		for i := range n.Length {
			n.Elem.Store(n.Elem.Index(dst, i), n.Elem.Index(src, i), fault)
		}
	default:
		n.Assign(dst, src)
		n.detach(dst, fault)
	}
}

// Equal reports whether the replicated parts of two values are exactly the same.
func (n *Node) Equal(a, b unsafe.Pointer, fault *CodecFault) bool {
	switch n.Kind {
	case KindString, KindName:
		return *(*string)(a) == *(*string)(b)
	case KindBytes:
		return bytes.Equal(*(*[]byte)(a), *(*[]byte)(b))
	case KindStruct:
		for _, m := range n.Members {
			if !m.Equal(unsafe.Add(a, m.Offset), unsafe.Add(b, m.Offset), fault) {
				return false
			}
		}
		return true
	case KindArray, KindSlice, KindOptional:
		a, count := n.Elements(a)
		b, other := n.Elements(b)
		same := count == other
		for i := 0; same && i < count; i++ {
			same = n.Elem.Equal(n.Elem.Index(a, i), n.Elem.Index(b, i), fault)
		}
		return same
	case KindMap, KindList:
		return n.equalDictionaries(a, b, fault)
	case KindCustom:
		return n.equalCustom(a, b, fault)
	}
	return bytes.Equal(bytesAt(a, n.Size), bytesAt(b, n.Size))
}

func (n *Node) equalDictionaries(a, b unsafe.Pointer, fault *CodecFault) bool {
	if n.Dict.Len(a) != n.Dict.Len(b) {
		return false
	}
	as, bs := n.SortedEntries(a), n.SortedEntries(b)
	defer as.Release()
	defer bs.Release()
	for i := range as.Order {
		keyA, valueA := as.At(i)
		keyB, valueB := bs.At(i)
		if !n.Key.Equal(keyA, keyB, fault) || !n.Elem.Equal(valueA, valueB, fault) {
			return false
		}
	}
	return true
}

// refs calls visit for each reference within the value at p that is not empty.
func (n *Node) refs(p unsafe.Pointer, visit func(ID)) {
	if !n.hasRefs {
		return
	}
	switch n.Kind {
	case KindRef:
		if id := *(*ID)(p); id != 0 {
			visit(id)
		}
	case KindStruct:
		for _, m := range n.Members {
			m.refs(unsafe.Add(p, m.Offset), visit)
		}
	case KindMap, KindList:
		all := n.SortedEntries(p)
		for i := range all.Order {
			key, value := all.At(i)
			n.Key.refs(key, visit)
			n.Elem.refs(value, visit)
		}
		all.Release()
	default:
		first, count := n.Elements(p)
		for i := range count {
			n.Elem.refs(n.Elem.Index(first, i), visit)
		}
	}
}
