package shadow

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// A pendingEdits holds the differences between a collection and its shadow until all
// of them are known to be good. A table has one, and reuses its memory.
type pendingEdits struct {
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

func (s *pendingEdits) hasChanges(c *collection) bool {
	return len(s.sets) > 0 || len(s.removals) > 0 || s.length < len(c.items)
}

// size returns about how many bits the edits take.
func (s *pendingEdits) size() int {
	const keyBits = 8
	size := keyBits * (len(s.sets) + len(s.removals))
	for i := range s.sets {
		size += s.sets[i].value.bits
	}
	return size
}

// lastSeen is what is known of a collection at its last commit, besides its encoding. It may be nothing.
type lastSeen struct {
	bookmark layout.Bookmark // of a keyed list
	elements rawValues       // of a slice
}

// compare stages what differs between c and the collection at p. It passes over the
// elements that are known to be as they were last seen.
func (s *pendingEdits) compare(c *collection, n *layout.Node, p unsafe.Pointer, last lastSeen, e *layout.Encoder) error {
	clear(s.removals)
	s.sets, s.removals, s.length = s.sets[:0], s.removals[:0], 0
	if n.Kind == layout.KindSlice {
		return s.compareSlice(c, n, p, last.elements, e)
	}
	if count := n.Dict.Len(p); count > n.Limit {
		return n.CountFault(count)
	}
	if list, ok := n.Dict.(layout.KeyedDictionary); ok {
		if keys, count, known := list.Marks(p, last.bookmark); known {
			return s.compareKeys(c, n, p, keys, count, e)
		}
	}
	return s.compareDictionary(c, n, p, e)
}

func (s *pendingEdits) compareSlice(c *collection, n *layout.Node, p unsafe.Pointer, last rawValues, e *layout.Encoder) error {
	first, count := n.Elements(p)
	if count > n.Limit {
		return n.CountFault(count)
	}
	s.length = count
	for i := range count {
		if last.holdsAt(i, n.Elem, n.Elem.Index(first, i)) {
			continue
		}
		var old *element
		if i < len(c.items) {
			old = c.items[i]
		} else {
			e.Reset()
			e.Writer.Uvarint(uint64(i))
			s.key.set(e)
		}
		if !s.compareValue(old, n.Elem, n.Elem.Index(first, i), e) {
			return fmt.Errorf("element %d: %w", i, e.Err)
		}
	}
	return nil
}

func (s *pendingEdits) compareDictionary(c *collection, n *layout.Node, p unsafe.Pointer, e *layout.Encoder) error {
	s.visit++
	all := n.SortedEntries(p)
	defer all.Release()
	for i := range all.Order {
		key, value := all.At(i)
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

func (s *pendingEdits) compareKeys(c *collection, n *layout.Node, p, keys unsafe.Pointer, count int, e *layout.Encoder) error {
	if count == 0 {
		return nil
	}
	room := n.BorrowEntries(1)
	defer room.Release()
	for i := range count {
		key := n.Key.Index(keys, i)
		_, value := room.Slot(0)
		if !n.Dict.Load(p, key, value) {
			value = nil
		}
		if err := s.compareEntry(c, n, key, value, e); err != nil {
			return err
		}
	}
	return nil
}

// compareEntry stages one key of a dictionary, whose value is nil if it is absent.
func (s *pendingEdits) compareEntry(c *collection, n *layout.Node, key, value unsafe.Pointer, e *layout.Encoder) error {
	e.Reset()
	if !e.TryEncode(n.Key, key) {
		if value == nil { // a bad key was never sent
			return nil
		}
		return fmt.Errorf("a key: %w", e.Err)
	}
	old := c.byKey[string(e.Writer.Data())]
	if old == nil {
		s.key.set(e)
	} else {
		old.visit = s.visit
	}
	if value == nil {
		if old != nil && !old.removed {
			s.removals = append(s.removals, old)
		}
	} else if !s.compareValue(old, n.Elem, value, e) {
		return fmt.Errorf("element %v: %w", n.Key.Value(key), e.Err)
	}
	return nil
}

// compareValue stages the value at p unless old has it, and reports whether it
// is good. If old is nil, the new element's key is s.key.
func (s *pendingEdits) compareValue(old *element, n *layout.Node, p unsafe.Pointer, e *layout.Encoder) bool {
	e.Reset()
	if !e.TryEncode(n, p) {
		return false
	}
	if old == nil || old.removed || !old.value.holds(e) {
		s.sets = slices.Grow(s.sets, 1)[:len(s.sets)+1] // with the buffers that it had before
		edit := &s.sets[len(s.sets)-1]
		edit.element = old
		edit.value.set(e)
		if old == nil {
			edit.key, s.key = s.key, edit.key
		}
	}
	return true
}
