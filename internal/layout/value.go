package layout

import (
	"bytes"
	"reflect"
	"unsafe"
)

// assign is Go's assignment.
func (n *node) assign(dst, src unsafe.Pointer) {
	switch {
	case n.flat:
		copy(bytesAt(dst, n.size), bytesAt(src, n.size))
	case n.kind == KindString || n.kind == KindName:
		*(*string)(dst) = *(*string)(src)
	default:
		n.value(dst).Set(n.value(src))
	}
}

// clear sets the value at p to zero.
func (n *node) clear(p unsafe.Pointer) {
	if n.flat {
		clear(bytesAt(p, n.size))
	} else {
		n.value(p).SetZero()
	}
}

// detach replaces all that the value at p points to by copies, so that it
// shares no writable memory with the value that it was assigned from.
func (n *node) detach(p unsafe.Pointer, fault *codecFault) {
	if n.flat || !n.indirect {
		return
	}
	switch n.kind {
	case KindBytes:
		*(*[]byte)(p) = bytes.Clone(*(*[]byte)(p))
	case KindStruct:
		for _, m := range n.members {
			m.detach(unsafe.Add(p, m.offset), fault)
		}
	case KindArray, KindSlice, KindOptional:
		n.unshare(p)
		first, count := n.elements(p)
		for i := 0; i < count && n.elem.indirect; i++ {
			n.elem.detach(n.elem.index(first, i), fault)
		}
	case KindMap, KindList:
		n.unshare(p)
		if n.elem.indirect {
			all := n.gather(p)
			for i := range all.order {
				key, value := all.at(i)
				n.elem.detach(value, fault)
				n.dict.store(p, key, value)
			}
			all.release()
		}
	case KindCustom:
		n.detachCustom(p, fault)
	}
}

// unshare gives a collection or an optional value its own copy of its elements, one level deep.
func (n *node) unshare(p unsafe.Pointer) {
	if n.dict != nil {
		n.dict.unshare(p)
		return
	}
	first, count := n.elements(p)
	switch {
	case first == nil:
	case n.kind == KindSlice:
		own := reflect.MakeSlice(n.typ, count, count)
		reflect.Copy(own, n.value(p))
		n.value(p).Set(own)
	case n.kind == KindOptional:
		own := n.elem.alloc()
		n.elem.assign(own, first)
		*(*unsafe.Pointer)(p) = own
	}
}

// store deeply copies the replicated parts of src to dst, and leaves the other
// fields of a struct alone. It writes to nothing that dst points to.
func (n *node) store(dst, src unsafe.Pointer, fault *codecFault) {
	switch {
	case n.kind == KindStruct:
		for _, m := range n.members {
			m.store(unsafe.Add(dst, m.offset), unsafe.Add(src, m.offset), fault)
		}
	case n.kind == KindArray && !n.elem.kind.isScalar():
		for i := range n.length {
			n.elem.store(n.elem.index(dst, i), n.elem.index(src, i), fault)
		}
	default:
		n.assign(dst, src)
		n.detach(dst, fault)
	}
}

// equal reports whether the replicated parts of two values are exactly the same.
func (n *node) equal(a, b unsafe.Pointer, fault *codecFault) bool {
	switch n.kind {
	case KindString, KindName:
		return *(*string)(a) == *(*string)(b)
	case KindBytes:
		return bytes.Equal(*(*[]byte)(a), *(*[]byte)(b))
	case KindStruct:
		for _, m := range n.members {
			if !m.equal(unsafe.Add(a, m.offset), unsafe.Add(b, m.offset), fault) {
				return false
			}
		}
		return true
	case KindArray, KindSlice, KindOptional:
		a, count := n.elements(a)
		b, other := n.elements(b)
		same := count == other
		for i := 0; same && i < count; i++ {
			same = n.elem.equal(n.elem.index(a, i), n.elem.index(b, i), fault)
		}
		return same
	case KindMap, KindList:
		return n.equalDictionaries(a, b, fault)
	case KindCustom:
		return n.equalCustom(a, b, fault)
	}
	return bytes.Equal(bytesAt(a, n.size), bytesAt(b, n.size))
}

func (n *node) equalDictionaries(a, b unsafe.Pointer, fault *codecFault) bool {
	if n.dict.length(a) != n.dict.length(b) {
		return false
	}
	as, bs := n.gather(a), n.gather(b)
	defer as.release()
	defer bs.release()
	for i := range as.order {
		keyA, valueA := as.at(i)
		keyB, valueB := bs.at(i)
		if !n.key.equal(keyA, keyB, fault) || !n.elem.equal(valueA, valueB, fault) {
			return false
		}
	}
	return true
}

// refs calls visit for each reference within the value at p that is not empty.
func (n *node) refs(p unsafe.Pointer, visit func(ID)) {
	if !n.hasRefs {
		return
	}
	switch n.kind {
	case KindRef:
		if id := *(*ID)(p); id != 0 {
			visit(id)
		}
	case KindStruct:
		for _, m := range n.members {
			m.refs(unsafe.Add(p, m.offset), visit)
		}
	case KindMap, KindList:
		all := n.gather(p)
		for i := range all.order {
			key, value := all.at(i)
			n.key.refs(key, visit)
			n.elem.refs(value, visit)
		}
		all.release()
	default:
		first, count := n.elements(p)
		for i := range count {
			n.elem.refs(n.elem.index(first, i), visit)
		}
	}
}
