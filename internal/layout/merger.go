package layout

import "unsafe"

// A merger applies one collection of a patch, element by element, to both the
// mirror's copy and the game's. The game's may have been edited in any way.
type merger struct {
	node       *node
	field      int
	last, held unsafe.Pointer // the mirror's collection, and the game's
	arena      *Patches
	fault      *codecFault

	events *Changes // nil unless the field is watched
	shared bool     // held must be copied before it is first edited

	changed, differs bool
}

// run applies the edits of part or, if that is nil, the whole collection at next.
func (m *merger) run(part *part, next unsafe.Pointer, changes *Changes) (changed, differs bool) {
	if changes != nil {
		m.shared = changes.KeepOld && m.node.kind != KindList
		if changes.Watch.Has(m.field) {
			m.events = changes
		}
	}
	switch {
	case m.node.kind == KindSlice:
		m.mergeSlice(part, next)
	case part == nil:
		m.replaceDictionary(next)
	default:
		for _, edit := range part.edits {
			m.setEntry(edit.key, edit.value)
		}
	}
	return m.changed, m.differs
}

// touch is called before each edit.
func (m *merger) touch() {
	if m.shared {
		m.node.unshare(m.held)
	}
	m.changed, m.shared = true, false
}

func (m *merger) mergeSlice(part *part, next unsafe.Pointer) {
	elem, before := m.node.elem, sliceAt(m.last).len
	if part != nil {
		m.resize(part.length)
		for _, edit := range part.edits {
			m.setItem(edit.index, edit.value, edit.index >= before)
		}
		return
	}
	first, length := m.node.elements(next)
	m.resize(length)
	for i := range length {
		m.setItem(i, elem.index(first, i), i >= before)
	}
}

// resize sets the received length of a slice.
func (m *merger) resize(length int) {
	n, last := m.node, sliceAt(m.last)
	if length == last.len {
		return
	}
	for i := last.len - 1; i >= length && m.events != nil; i-- {
		m.sliceEvent(i, n.elem.index(last.data, i), nil)
	}
	n.setLength(m.last, length)
	m.touch()
	m.matchLength()
}

// matchLength gives the game's slice the received length, and the received
// elements where it has none.
func (m *merger) matchLength() {
	n, last, held := m.node, sliceAt(m.last), sliceAt(m.held)
	before := held.len
	if before == last.len {
		return
	}
	m.differs = true
	n.setLength(m.held, last.len)
	for i := before; i < last.len; i++ {
		n.elem.store(n.elem.index(held.data, i), n.elem.index(last.data, i), m.fault)
	}
}

// setLength resizes the slice at p. Any new elements are zero.
func (n *node) setLength(p unsafe.Pointer, length int) {
	v, before := n.value(p), sliceAt(p).len
	if length == 0 {
		v.SetZero()
		return
	}
	v.Grow(max(0, length-before))
	v.SetLen(length)
	for i := before; i < length; i++ {
		n.elem.clear(n.elem.index(sliceAt(p).data, i))
	}
}

func (m *merger) setItem(i int, next unsafe.Pointer, added bool) {
	elem := m.node.elem
	last := elem.index(sliceAt(m.last).data, i)
	if added {
		m.sliceEvent(i, nil, next)
	} else if elem.equal(last, next, m.fault) {
		return
	} else {
		m.sliceEvent(i, last, next)
	}
	elem.assign(last, next)
	m.touch()
	if i >= sliceAt(m.held).len {
		m.matchLength()
	}
	held := elem.index(sliceAt(m.held).data, i)
	m.differs = m.differs || !elem.equal(held, next, m.fault)
	elem.store(held, next, m.fault)
}

func (m *merger) sliceEvent(i int, old, next unsafe.Pointer) {
	if m.events == nil {
		return
	}
	if old != nil {
		old = m.arena.keep(m.node.elem, old)
	}
	ps := m.arena
	ps.indexes = append(ps.indexes, i)
	m.events.addElement(m.field, unsafe.Pointer(&ps.indexes[len(ps.indexes)-1]), old, next)
}

func (m *merger) replaceDictionary(next unsafe.Pointer) {
	n := m.node
	old, all := n.gather(m.last), n.gather(next)
	defer old.release()
	defer all.release()
	for i := range old.order {
		if key, scratch := old.at(i); !n.dict.load(next, key, scratch) {
			m.setEntry(key, nil)
		}
	}
	for i := range all.order {
		m.setEntry(all.at(i))
	}
}

// setEntry sets an element of a dictionary, or removes it if next is nil.
func (m *merger) setEntry(key, next unsafe.Pointer) {
	n := m.node
	room := n.borrow(1)
	defer room.release()
	_, scratch := room.slot(0)

	had := n.dict.load(m.last, key, scratch)
	if had == (next != nil) && (!had || n.elem.equal(scratch, next, m.fault)) {
		return
	}
	if m.events != nil {
		var keptOld, keptNext unsafe.Pointer
		if had {
			keptOld = m.arena.keep(n.elem, scratch)
		}
		if next != nil {
			keptNext = m.arena.keep(n.elem, next)
		}
		m.events.addElement(m.field, m.arena.keep(n.key, key), keptOld, keptNext)
	}
	m.touch()
	holds := n.dict.load(m.held, key, scratch)
	if next == nil {
		m.differs = m.differs || holds
		n.dict.remove(m.last, key)
		n.dict.remove(m.held, key)
		return
	}
	if !holds {
		n.elem.clear(scratch)
	}
	m.differs = m.differs || !holds || !n.elem.equal(scratch, next, m.fault)
	n.elem.store(scratch, next, m.fault)
	n.dict.store(m.last, key, next)
	n.dict.store(m.held, key, scratch)
}
