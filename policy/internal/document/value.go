package document

import (
	"slices"
	"strings"
	"unicode"
)

// A Kind is the shape of a [Value].
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Scalar
	List
	Mapping
)

// A Value is a part of a file, with aliases and merges expanded. It has no type
// beyond its shape, so 30 and "30" are the same.
type Value struct {
	Position
	Kind    Kind
	Text    string   // of a Scalar
	Items   []*Value // of a List
	Entries []Entry  // of a Mapping, in the order of the file
}

// An Entry is one key of a mapping, with its value.
type Entry struct {
	Position
	Key   string
	Value *Value

	merges int // how many "<<" it came through
}

// Get returns the value of a key, however that is spelled, or nil. A nil Value
// has no keys.
func (v *Value) Get(key string) *Value { return v.entry(key).Value }

func (v *Value) entry(key string) Entry {
	key = Fold(key)
	for _, e := range v.Keyed() {
		if Fold(e.Key) == key {
			return e
		}
	}
	return Entry{}
}

// Has reports whether a key is there with a value.
func (v *Value) Has(key string) bool {
	value := v.Get(key)
	return value != nil && value.Kind != Null
}

// Lost reports whether a key that an earlier version of the mapping had is gone, or
// has given way to one that it overrode through "<<".
func (v *Value) Lost(earlier *Value, key string) bool {
	return earlier.Has(key) && (!v.Has(key) || v.entry(key).merges > earlier.entry(key).merges)
}

// Keyed returns the entries of a value that may be nil.
func (v *Value) Keyed() []Entry {
	if v == nil {
		return nil
	}
	return v.Entries
}

// At returns where a key's value is or, if it has none, where v is.
func (v *Value) At(key string) Position {
	if value := v.Get(key); value != nil {
		return value.Position
	}
	return v.Position
}

// Elements returns a list's items. Any other value is a list of one.
func (v *Value) Elements() []*Value {
	if v.Kind == List {
		return slices.Clip(v.Items)
	}
	return []*Value{v}
}

// String shows a value in a message.
func (v *Value) String() string {
	switch v.Kind {
	case Scalar:
		return Quote(v.Text)
	case List:
		return "a list"
	case Mapping:
		return "a mapping"
	}
	return "empty"
}

// Fold gives the form in which keys and keywords are compared, so that
// cull_distance, CullDistance and cull-distance are one.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, normalizeSpaces(word))
}
