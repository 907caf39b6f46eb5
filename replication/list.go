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
//
// A List survives encoding/json and encoding/gob, also if it is embedded.
type List[K cmp.Ordered, V any] struct {
	// Elements is exported for encoders; a game uses the methods of the list. If
	// those included MarshalJSON, a struct that embeds a list would inherit it,
	// and be saved without its other fields.
	Elements layout.Keyed[K, V]
}

// Set adds or replaces an element.
func (l *List[K, V]) Set(key K, value V) { l.Elements.Set(key, value) }

// Delete removes an element, and reports whether there was one.
func (l *List[K, V]) Delete(key K) bool { return l.Elements.Delete(key) }

// Clear removes every element.
func (l *List[K, V]) Clear() { l.Elements.Clear() }

// Get returns the element with a key, and whether there is one.
func (l List[K, V]) Get(key K) (V, bool) { return l.Elements.Get(key) }

// Len returns the number of elements.
func (l List[K, V]) Len() int { return l.Elements.Len() }

// All yields the elements in order of key.
func (l List[K, V]) All() iter.Seq2[K, V] { return l.Elements.All() }
