package layout

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"unsafe"
)

// A Keyed is a map that remembers which keys were edited, so that a commit
// visits only those. Its zero value is empty and ready to use. As with a map,
// copies of one that has been written to share its elements. It is not safe
// for concurrent use.
type Keyed[K cmp.Ordered, V any] struct{ s *keyedState[K, V] }

type keyedState[K cmp.Ordered, V any] struct {
	items  map[K]V
	sorted []K // the keys in order, or nil; never changed in place

	// While marking, marks holds every key edited in this era. A row that last
	// saw the list in another era must compare all of it.
	marks   []K
	era     uint64
	marking bool
}

// Len returns the number of elements.
func (l Keyed[K, V]) Len() int {
	if l.s == nil {
		return 0
	}
	return len(l.s.items)
}

// Get returns the element with a key, and whether there is one.
func (l Keyed[K, V]) Get(key K) (value V, ok bool) {
	if l.s != nil {
		value, ok = l.s.items[key]
	}
	return value, ok
}

// All yields the elements in key order. The loop may edit the list; it will
// not see the keys that it adds.
func (l Keyed[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if l.s == nil {
			return
		}
		if l.s.sorted == nil {
			l.s.sorted = slices.Sorted(maps.Keys(l.s.items))
		}
		for _, key := range l.s.sorted {
			if value, ok := l.s.items[key]; ok && !yield(key, value) {
				return
			}
		}
	}
}

// Set adds or replaces an element.
func (l *Keyed[K, V]) Set(key K, value V) {
	if l.s == nil {
		l.s = &keyedState[K, V]{items: map[K]V{}}
	}
	before := len(l.s.items)
	l.s.items[key] = value
	if len(l.s.items) != before {
		l.s.sorted = nil
	}
	l.s.mark(key)
}

// Delete removes an element, and reports whether there was one.
func (l *Keyed[K, V]) Delete(key K) bool {
	_, ok := l.Get(key)
	if ok {
		delete(l.s.items, key)
		l.s.sorted = nil
		l.s.mark(key)
	}
	return ok
}

// Clear removes all elements.
func (l *Keyed[K, V]) Clear() {
	if l.Len() > 0 {
		clear(l.s.items)
		l.s.sorted = nil
		l.s.newEra(false)
	}
}

func (s *keyedState[K, V]) mark(key K) {
	const spareMarks = 32
	switch {
	case !s.marking:
	case len(s.marks) > len(s.items)+spareMarks: // a full comparison is now cheaper
		s.newEra(false)
	default:
		s.marks = append(s.marks, key)
	}
}

func (s *keyedState[K, V]) newEra(marking bool) {
	s.marks, s.marking = s.marks[:0], marking
	s.era++
}

// A Bookmark is the list and the era that a row last committed.
type Bookmark struct {
	list unsafe.Pointer
	era  uint64
}

// neverWritten is the bookmark of a zero Keyed. The zero Bookmark matches no list at all.
var neverWritten = Bookmark{era: 1}

// A KeyedDictionary is a dictionary that knows which of its keys were edited.
type KeyedDictionary interface {
	Dictionary
	types() (key, elem reflect.Type)
	// Marks returns the keys edited since a bookmark, in order, if it knows them.
	Marks(p unsafe.Pointer, since Bookmark) (keys unsafe.Pointer, n int, known bool)
	// IsUnedited reports whether the list is known to be as it was at a bookmark. It only reads.
	IsUnedited(p unsafe.Pointer, since Bookmark) bool
	// Drain forgets the edited keys, and returns a bookmark for the present.
	Drain(p unsafe.Pointer) Bookmark
}

// anyKeyed is what every Keyed implements, whatever its type arguments.
type anyKeyed interface{ dictionary() KeyedDictionary }

func (Keyed[K, V]) dictionary() KeyedDictionary { return keyedOps[K, V]{} }

// asKeyed returns the operations on t, if it is a Keyed.
func asKeyed(t reflect.Type) (KeyedDictionary, bool) {
	// A pointer to a Keyed has its methods too, and so has a struct that embeds one.
	if t.Kind() != reflect.Struct || t.NumField() != 1 || t.Field(0).Anonymous || !t.Implements(reflect.TypeFor[anyKeyed]()) {
		return nil, false
	}
	return reflect.Zero(t).Interface().(anyKeyed).dictionary(), true
}

// keyedOps gives typed access to a Keyed to code that knows it only by reflection.
type keyedOps[K cmp.Ordered, V any] struct{}

func (keyedOps[K, V]) types() (key, elem reflect.Type) {
	return reflect.TypeFor[K](), reflect.TypeFor[V]()
}

func (keyedOps[K, V]) Len(p unsafe.Pointer) int { return (*Keyed[K, V])(p).Len() }

func (keyedOps[K, V]) Load(p, key, value unsafe.Pointer) (ok bool) {
	*(*V)(value), ok = (*Keyed[K, V])(p).Get(*(*K)(key))
	return ok
}

func (keyedOps[K, V]) reserve(p unsafe.Pointer, count int) {
	(*Keyed[K, V])(p).s = &keyedState[K, V]{items: make(map[K]V, count)}
}

func (keyedOps[K, V]) Store(p, key, value unsafe.Pointer) {
	(*Keyed[K, V])(p).Set(*(*K)(key), *(*V)(value))
}

func (keyedOps[K, V]) Remove(p, key unsafe.Pointer) { (*Keyed[K, V])(p).Delete(*(*K)(key)) }

func (keyedOps[K, V]) fill(p unsafe.Pointer, dst *Entries) {
	i := 0
	for key, value := range (*Keyed[K, V])(p).s.items {
		k, v := dst.Slot(i)
		*(*K)(k), *(*V)(v) = key, value
		i++
	}
}

func (keyedOps[K, V]) unshare(p unsafe.Pointer) {
	if l := (*Keyed[K, V])(p); l.s != nil {
		l.s = &keyedState[K, V]{items: maps.Clone(l.s.items)}
	}
}

func (keyedOps[K, V]) Marks(p unsafe.Pointer, since Bookmark) (unsafe.Pointer, int, bool) {
	s := (*Keyed[K, V])(p).s
	if s == nil || since != (Bookmark{unsafe.Pointer(s), s.era}) {
		return nil, 0, false
	}
	slices.Sort(s.marks)
	s.marks = slices.Compact(s.marks)
	return unsafe.Pointer(unsafe.SliceData(s.marks)), len(s.marks), true
}

func (keyedOps[K, V]) IsUnedited(p unsafe.Pointer, since Bookmark) bool {
	s := (*Keyed[K, V])(p).s
	if s == nil {
		return since == neverWritten
	}
	return since == (Bookmark{unsafe.Pointer(s), s.era}) && len(s.marks) == 0
}

func (keyedOps[K, V]) Drain(p unsafe.Pointer) Bookmark {
	s := (*Keyed[K, V])(p).s
	if s == nil {
		return neverWritten
	}
	if len(s.marks) > 0 || !s.marking {
		s.newEra(true)
	}
	return Bookmark{unsafe.Pointer(s), s.era}
}
