package shadow

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A collection is the shadow of a slice, a map or a keyed list. Its elements
// are queued by their last change, so that an update visits only what it sends.
type collection struct {
	items   []*element          // of a slice
	byKey   map[string]*element // of a dictionary, by encoded key, with the removed ones
	live    queue
	removed queue
	floor   uint64 // every removal after this frame is remembered
	seen    layout.Bookmark
	churn   churn
}

type element struct {
	older, newer *element
	stamp        uint64
	key, value   blob // a slice's key is its index
	removed      bool
	visit        uint64 // the last comparison that found it present
	// A short key and value lie here, so that an update does not have to fetch them.
	keyRoom   [8]byte
	valueRoom [16]byte
}

// A queue is a list of elements in the order of their stamps.
type queue struct {
	oldest, newest *element
	length         int
}

func (q *queue) push(e *element, stamp uint64) {
	e.older, e.newer, e.stamp = q.newest, nil, stamp
	if q.newest != nil {
		q.newest.newer = e
	} else {
		q.oldest = e
	}
	q.newest = e
	q.length++
}

func (q *queue) unlink(e *element) {
	if e.older != nil {
		e.older.newer = e.newer
	} else {
		q.oldest = e.newer
	}
	if e.newer != nil {
		e.newer.older = e.older
	} else {
		q.newest = e.older
	}
	e.older, e.newer = nil, nil
	q.length--
}

// since returns the oldest element stamped after baseline, and the number of such elements.
func (q *queue) since(baseline uint64) (first *element, count int) {
	for e := q.newest; e != nil && e.stamp > baseline; e = e.older {
		first, count = e, count+1
	}
	return first, count
}

// commit brings c up to date with the collection at p, and reports whether it
// changed. One bad element leaves all of c as it was.
func (c *collection) commit(n *layout.Node, p unsafe.Pointer, last lastSeen, frame uint64, s *pendingEdits, e *layout.Encoder) (bool, error) {
	if err := s.compare(c, n, p, last, e); err != nil {
		return false, err
	}
	if list, ok := n.Dict.(layout.KeyedDictionary); ok {
		c.seen = list.Drain(p)
	}
	changed := s.hasChanges(c)
	if changed {
		c.churn.note(s.size(), frame)
	}
	for i := range s.sets {
		c.set(&s.sets[i], n.Kind == layout.KindSlice, frame)
	}
	// Their order must not depend on whether marks found them, or a mirror's would differ.
	slices.SortFunc(s.removals, func(a, b *element) int { return bytes.Compare(a.key.data, b.key.data) })
	for _, gone := range s.removals {
		c.live.unlink(gone)
		gone.value, gone.removed = blob{}, true
		c.removed.push(gone, frame)
	}
	for c.removed.length > c.live.length+layout.SpareRemovals {
		forgotten := c.removed.oldest
		c.removed.unlink(forgotten)
		delete(c.byKey, string(forgotten.key.data))
		c.floor = forgotten.stamp
	}
	if s.length < len(c.items) {
		for _, gone := range c.items[s.length:] {
			c.live.unlink(gone)
		}
		clear(c.items[s.length:])
		c.items = c.items[:s.length]
	}
	return changed, nil
}

func (c *collection) set(edit *edit, slice bool, frame uint64) {
	e := edit.element
	switch {
	case e == nil:
		e = new(element)
		e.key.copy(&edit.key, e.keyRoom[:])
		if slice {
			c.items = append(c.items, e)
			break
		}
		if c.byKey == nil {
			c.byKey = map[string]*element{}
		}
		c.byKey[layout.StringOf(e.key.data)] = e
	case e.removed:
		c.removed.unlink(e)
	default:
		c.live.unlink(e)
	}
	e.value.copy(&edit.value, e.valueRoom[:])
	e.removed = false
	c.live.push(e, frame)
}

func (c *collection) equal(other *collection) bool {
	if c.live.length != other.live.length {
		return false
	}
	for i, e := range c.items {
		if !e.value.equal(&other.items[i].value) {
			return false
		}
	}
	for e := c.live.oldest; e != nil && c.byKey != nil; e = e.newer {
		twin := other.byKey[string(e.key.data)]
		if twin == nil || twin.removed || !e.value.equal(&twin.value) {
			return false
		}
	}
	return true
}

func (c *collection) writeWhole(w *bitio.Writer, uses *[]uint32) {
	w.Uvarint(uint64(c.live.length))
	if c.byKey != nil {
		writeElements(w, c.live.oldest, uses)
	}
	for _, e := range c.items {
		e.value.write(w, uses)
	}
}

// writeUpdate writes the changes after baseline, or the whole if they are forgotten
// or touch every element.
func (c *collection) writeUpdate(w *bitio.Writer, slice bool, baseline uint64, uses *[]uint32) {
	firstSet, sets := c.live.since(baseline)
	byElement := baseline >= c.floor && sets < c.live.length
	w.Bool(byElement)
	if !byElement {
		c.writeWhole(w, uses)
		return
	}
	if slice {
		w.Uvarint(uint64(len(c.items)))
	} else {
		first, removals := c.removed.since(baseline)
		w.Uvarint(uint64(removals))
		writeElements(w, first, uses) // their values are empty
	}
	w.Uvarint(uint64(sets))
	writeElements(w, firstSet, uses)
}

// writeElements writes the key and value of first and of all that are newer.
func writeElements(w *bitio.Writer, first *element, uses *[]uint32) {
	for e := first; e != nil; e = e.newer {
		e.key.write(w, uses)
		e.value.write(w, uses)
	}
}
