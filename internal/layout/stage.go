package layout

import (
	"fmt"
	"slices"
	"unsafe"
)

// A stage holds the differences between a collection and its shadow until all
// of them are known to be good. A table has one, and reuses its memory.
type stage struct {
	sets     []edit
	removals []*element // from a dictionary
	length   int        // of a slice
	visit    uint64     // numbers the comparisons
	key      blob
}

// An edit is a new value for an element, or a new element if that is nil.
type edit struct {
	element    *element
	key, value blob
}

func (s *stage) changes(c *collection) bool {
	return len(s.sets) > 0 || len(s.removals) > 0 || s.length < len(c.items)
}

// compare stages what differs between c and the collection at p. For a keyed
// list that is as c saw it at since, but for its marks, it visits only those.
func (s *stage) compare(c *collection, n *node, p unsafe.Pointer, since bookmark, e *encoder) error {
	clear(s.removals)
	s.sets, s.removals, s.length = s.sets[:0], s.removals[:0], 0
	if n.kind == KindSlice {
		return s.compareSlice(c, n, p, e)
	}
	if count := n.dict.length(p); count > n.limit {
		return n.countFault(count)
	}
	if list, ok := n.dict.(keyedDictionary); ok {
		if keys, count, known := list.marks(p, since); known {
			return s.compareKeys(c, n, p, keys, count, e)
		}
	}
	return s.compareDictionary(c, n, p, e)
}

func (s *stage) compareSlice(c *collection, n *node, p unsafe.Pointer, e *encoder) error {
	first, count := n.elements(p)
	if count > n.limit {
		return n.countFault(count)
	}
	s.length = count
	for i := range count {
		var old *element
		if i < len(c.items) {
			old = c.items[i]
		} else {
			e.reset()
			e.w.Uvarint(uint64(i))
			s.key.set(e)
		}
		if !s.compareValue(old, n.elem, n.elem.index(first, i), e) {
			return fmt.Errorf("element %d: %w", i, e.err)
		}
	}
	return nil
}

func (s *stage) compareDictionary(c *collection, n *node, p unsafe.Pointer, e *encoder) error {
	s.visit++
	all := n.gather(p)
	defer all.release()
	for i := range all.order {
		key, value := all.at(i)
		if err := s.compareEntry(c, n, key, value, e); err != nil {
			return err
		}
	}
	for old := c.live.oldest; old != nil; old = old.newer {
		if old.visit != s.visit {
			s.removals = append(s.removals, old)
		}
	}
	return nil
}

func (s *stage) compareKeys(c *collection, n *node, p, keys unsafe.Pointer, count int, e *encoder) error {
	if count == 0 {
		return nil
	}
	room := n.borrow(1)
	defer room.release()
	for i := range count {
		key := n.key.index(keys, i)
		_, value := room.slot(0)
		if !n.dict.load(p, key, value) {
			value = nil
		}
		if err := s.compareEntry(c, n, key, value, e); err != nil {
			return err
		}
	}
	return nil
}

// compareEntry stages one key of a dictionary, whose value is nil if it is absent.
func (s *stage) compareEntry(c *collection, n *node, key, value unsafe.Pointer, e *encoder) error {
	e.reset()
	if !e.encodeOK(n.key, key) {
		if value == nil { // a bad key was never sent
			return nil
		}
		return fmt.Errorf("a key: %w", e.err)
	}
	old := c.byKey[string(e.w.Data())]
	if old == nil {
		s.key.set(e)
	} else {
		old.visit = s.visit
	}
	if value == nil {
		if old != nil && !old.removed {
			s.removals = append(s.removals, old)
		}
	} else if !s.compareValue(old, n.elem, value, e) {
		return fmt.Errorf("element %v: %w", n.key.value(key), e.err)
	}
	return nil
}

// compareValue stages the value at p unless old has it, and reports whether it
// is good. If old is nil, the new element's key is s.key.
func (s *stage) compareValue(old *element, n *node, p unsafe.Pointer, e *encoder) bool {
	e.reset()
	if !e.encodeOK(n, p) {
		return false
	}
	if old == nil || old.removed || !old.value.holds(e) {
		s.sets = slices.Grow(s.sets, 1)[:len(s.sets)+1] // with the buffers that it had before
		edit := &s.sets[len(s.sets)-1]
		edit.element = old
		edit.value.set(e)
		if old == nil {
			edit.key, s.key = s.key, blob{}
		}
	}
	return true
}
