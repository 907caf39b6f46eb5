package mirror

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A merger applies one collection of a patch, element by element, to both the
// mirror's copy and the game's. The game's may have been edited in any way.
type merger struct {
	node       *layout.Node
	field      int
	last, held unsafe.Pointer // the mirror's collection, and the game's
	arena      *Patches
	fault      *layout.CodecFault

	events *Changes // nil unless the field is watched
	shared bool     // held must be copied before it is first edited

	changed, differs bool
}

// merge applies the edits of part or, if that is nil, the whole collection at next.
func (m *merger) merge(part *part, next unsafe.Pointer, changes *Changes) (changed, differs bool) {
	if changes != nil {
		m.shared = changes.KeepOld && m.node.Kind != layout.KindList
		if changes.Watch.Has(m.field) {
			m.events = changes
		}
	}
	switch {
	case m.node.Kind == layout.KindSlice:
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
		m.node.Unshare(m.held)
	}
	m.changed, m.shared = true, false
}

func (m *merger) mergeSlice(part *part, next unsafe.Pointer) {
	elem, before := m.node.Elem, layout.SliceAt(m.last).Len
	if part != nil {
		m.resize(part.length)
		for _, edit := range part.edits {
			m.setItem(edit.index, edit.value, edit.index >= before)
		}
		return
	}
	first, length := m.node.Elements(next)
	m.resize(length)
	for i := range length {
		m.setItem(i, elem.Index(first, i), i >= before)
	}
}

// resize sets the received length of a slice.
func (m *merger) resize(length int) {
	n, last := m.node, layout.SliceAt(m.last)
	if length == last.Len {
		return
	}
	for i := last.Len - 1; i >= length && m.events != nil; i-- {
		m.sliceEvent(i, n.Elem.Index(last.Data, i), nil)
	}
	setLength(n, m.last, length)
	m.touch()
	m.matchLength()
}

// matchLength gives the game's slice the received length, and the received
// elements where it has none.
func (m *merger) matchLength() {
	n, last, held := m.node, layout.SliceAt(m.last), layout.SliceAt(m.held)
	before := held.Len
	if before == last.Len {
		return
	}
	m.differs = true
	setLength(n, m.held, last.Len)
	for i := before; i < last.Len; i++ {
		n.Elem.Store(n.Elem.Index(held.Data, i), n.Elem.Index(last.Data, i), m.fault)
	}
}

// setLength resizes the slice at p. Any new elements are zero.
func setLength(n *layout.Node, p unsafe.Pointer, length int) {
	v, before := n.Value(p), layout.SliceAt(p).Len
	if length == 0 {
		v.SetZero()
		return
	}
	v.Grow(max(0, length-before))
	v.SetLen(length)
	for i := before; i < length; i++ {
		n.Elem.Clear(n.Elem.Index(layout.SliceAt(p).Data, i))
	}
}

func (m *merger) setItem(i int, next unsafe.Pointer, added bool) {
	elem := m.node.Elem
	last := elem.Index(layout.SliceAt(m.last).Data, i)
	if added {
		m.sliceEvent(i, nil, next)
	} else if elem.Equal(last, next, m.fault) {
		return
	} else {
		m.sliceEvent(i, last, next)
	}
	elem.Assign(last, next)
	m.touch()
	if i >= layout.SliceAt(m.held).Len {
		m.matchLength()
	}
	held := elem.Index(layout.SliceAt(m.held).Data, i)
	m.differs = m.differs || !elem.Equal(held, next, m.fault)
	elem.Store(held, next, m.fault)
}

func (m *merger) sliceEvent(i int, old, next unsafe.Pointer) {
	if m.events == nil {
		return
	}
	if old != nil {
		old = m.arena.keep(m.node.Elem, old)
	}
	ps := m.arena
	ps.indexes = append(ps.indexes, i)
	m.events.addElement(m.field, unsafe.Pointer(&ps.indexes[len(ps.indexes)-1]), old, next)
}

func (m *merger) replaceDictionary(next unsafe.Pointer) {
	n := m.node
	old, all := n.SortedEntries(m.last), n.SortedEntries(next)
	defer old.Release()
	defer all.Release()
	for i := range old.Order {
		if key, scratch := old.At(i); !n.Dict.Load(next, key, scratch) {
			m.setEntry(key, nil)
		}
	}
	for i := range all.Order {
		m.setEntry(all.At(i))
	}
}

// setEntry sets an element of a dictionary, or removes it if next is nil.
func (m *merger) setEntry(key, next unsafe.Pointer) {
	n := m.node
	room := n.BorrowEntries(1)
	defer room.Release()
	_, scratch := room.Slot(0)

	had := n.Dict.Load(m.last, key, scratch)
	if had == (next != nil) && (!had || n.Elem.Equal(scratch, next, m.fault)) {
		return
	}
	if m.events != nil {
		var keptOld, keptNext unsafe.Pointer
		if had {
			keptOld = m.arena.keep(n.Elem, scratch)
		}
		if next != nil {
			keptNext = m.arena.keep(n.Elem, next)
		}
		m.events.addElement(m.field, m.arena.keep(n.Key, key), keptOld, keptNext)
	}
	m.touch()
	holds := n.Dict.Load(m.held, key, scratch)
	if next == nil {
		m.differs = m.differs || holds
		n.Dict.Remove(m.last, key)
		n.Dict.Remove(m.held, key)
		return
	}
	if !holds {
		n.Elem.Clear(scratch)
	}
	m.differs = m.differs || !holds || !n.Elem.Equal(scratch, next, m.fault)
	n.Elem.Store(scratch, next, m.fault)
	n.Dict.Store(m.last, key, next)
	n.Dict.Store(m.held, key, scratch)
}
