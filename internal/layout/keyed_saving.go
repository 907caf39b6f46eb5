package layout

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"maps"
	"slices"
)

// MarshalJSON writes the list as an object, as for a map.
func (l Keyed[K, V]) MarshalJSON() ([]byte, error) {
	// Pointers let json find the methods of an element that have pointer receivers.
	items := make(map[K]*V, l.Len())
	for _, entry := range l.saved() {
		items[entry.Key] = &entry.Value
	}
	return json.Marshal(items)
}

// UnmarshalJSON replaces the list. On an error, it is as it was.
func (l *Keyed[K, V]) UnmarshalJSON(text []byte) error {
	var items map[K]V
	if err := json.Unmarshal(text, &items); err != nil {
		return err
	}
	*l = Keyed[K, V]{}
	for key, value := range items {
		l.Set(key, value)
	}
	return nil
}

// A savedEntry is an element as gob holds it. Unlike the value of a map, a field may
// be nil.
type savedEntry[K, V any] struct {
	Key   K
	Value V
}

// saved returns the elements in key order. Unlike All, it writes nothing to the list.
func (l Keyed[K, V]) saved() []savedEntry[K, V] {
	if l.s == nil {
		return nil
	}
	entries := make([]savedEntry[K, V], 0, l.Len())
	for _, key := range slices.Sorted(maps.Keys(l.s.items)) {
		entries = append(entries, savedEntry[K, V]{key, l.s.items[key]})
	}
	return entries
}

// GobEncode writes the list for encoding/gob.
func (l Keyed[K, V]) GobEncode() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(l.saved())
	return b.Bytes(), err
}

// GobDecode replaces the list. On an error, it is as it was.
func (l *Keyed[K, V]) GobDecode(data []byte) error {
	var entries []savedEntry[K, V]
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&entries); err != nil {
		return err
	}
	*l = Keyed[K, V]{}
	for _, entry := range entries {
		l.Set(entry.Key, entry.Value)
	}
	return nil
}
