package replication

import (
	"cmp"
	"iter"

	"github.com/repgraph/repgraph/internal/layout"
)

// A List is a keyed collection for a replicated field. Unlike a slice or a map,
// which is compared in full whenever its actor is edited, it remembers which
// elements were touched, so an edit costs the same however long the list is.
// The zero List is empty. As with a map, copies share their elements.
type List[K cmp.Ordered, V any] struct{ keyed layout.Keyed[K, V] }

// Set adds or replaces an element.
func (l *List[K, V]) Set(key K, value V) { l.keyed.Set(key, value) }

// Delete removes an element, and reports whether there was one.
func (l *List[K, V]) Delete(key K) bool { return l.keyed.Delete(key) }

// Clear removes every element.
func (l *List[K, V]) Clear() { l.keyed.Clear() }

// Get returns the element with a key, and whether there is one.
func (l List[K, V]) Get(key K) (V, bool) { return l.keyed.Get(key) }

// Len returns the number of elements.
func (l List[K, V]) Len() int { return l.keyed.Len() }

// All yields the elements in order of key.
func (l List[K, V]) All() iter.Seq2[K, V] { return l.keyed.All() }
