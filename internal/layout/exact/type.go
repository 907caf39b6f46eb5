package exact

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// A Type describes how values are encoded, fit for JSON. It holds no Go type names.
type Type struct {
	Kind Kind `json:"kind"`
	// Bits is the width of a number.
	Bits int `json:"bits,omitempty"`
	// Length is that of an array.
	Length int     `json:"length,omitempty"`
	Key    *Type   `json:"key,omitempty"`
	Elem   *Type   `json:"elem,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// A Field is one of a struct's.
type Field struct {
	Name string `json:"name"`
	Type *Type  `json:"type"`
}

// A Kind is a way to encode a value.
type Kind uint8

// The kinds. Files hold their names, and not these numbers.
const (
	Bool Kind = iota + 1
	Int
	Uint
	Float
	String
	Ref
	Time
	Binary // by the type's MarshalBinary
	Custom // by its AppendReplica
	Optional
	Array
	Slice
	Map
	Struct
)

var kindNames = [...]string{
	"nothing", "bool", "int", "uint", "float", "string", "ref", "time", "binary", "custom", "optional", "array", "slice", "map", "struct",
}

// MarshalText returns the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(kindNames[k]), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames[:], string(text))
	if i < int(Bool) {
		return fmt.Errorf("this version of repgraph knows no values of kind %.40q", text)
	}
	*k = Kind(i)
	return nil
}

func (k Kind) isNumber() bool   { return k == Int || k == Uint || k == Float }
func (k Kind) isSequence() bool { return k == Array || k == Slice }

func (t *Type) isByte() bool { return t.Kind == Uint && t.Bits == 8 }

// maxDepth is how deep types can nest.
const maxDepth = 64

// Check returns an error unless a description, which may come from anywhere, is well formed.
func (t *Type) Check() error { return t.check(0) }

func (t *Type) check(depth int) error {
	if t == nil || t.Kind == 0 {
		return errors.New("a type is missing")
	}
	if depth > maxDepth {
		return fmt.Errorf("types nest over %d deep", maxDepth)
	}
	switch t.Kind {
	case Int, Uint, Float:
		if t.Bits != 32 && t.Bits != 64 && (t.Kind == Float || t.Bits != 8 && t.Bits != 16) {
			return fmt.Errorf("there is no %v", t)
		}
	case Optional, Array, Slice:
		if t.Length < 0 {
			return errors.New("an array's length is negative")
		}
		return t.Elem.check(depth + 1)
	case Map:
		if err := t.Key.check(depth + 1); err != nil {
			return err
		}
		return t.Elem.check(depth + 1)
	case Struct:
		return t.checkFields(depth)
	}
	return nil
}

func (t *Type) checkFields(depth int) error {
	seen := map[string]bool{}
	for _, f := range t.Fields {
		if seen[f.Name] || !token.IsIdentifier(f.Name) {
			return fmt.Errorf("a struct has the field %.40q twice, or that is no field's name", f.Name)
		}
		seen[f.Name] = true
		if err := f.Type.check(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

// field returns the type of a struct's field, or nil.
func (t *Type) field(name string) *Type {
	if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return t.Fields[i].Type
	}
	return nil
}

// equal reports whether two types, of which either may be nil, are the same.
func (t *Type) equal(o *Type) bool {
	if t == nil || o == nil {
		return t == o
	}
	sameField := func(a, b Field) bool { return a.Name == b.Name && a.Type.equal(b.Type) }
	return t.Kind == o.Kind && t.Bits == o.Bits && t.Length == o.Length &&
		t.Key.equal(o.Key) && t.Elem.equal(o.Elem) && slices.EqualFunc(t.Fields, o.Fields, sameField)
}

// String writes the type much as Go would.
func (t *Type) String() string {
	switch t.Kind {
	case Int, Uint, Float:
		return fmt.Sprint(kindNames[t.Kind], t.Bits)
	case Optional:
		return "*" + t.Elem.String()
	case Array:
		return fmt.Sprintf("[%d]%v", t.Length, t.Elem)
	case Slice:
		return "[]" + t.Elem.String()
	case Map:
		return fmt.Sprintf("map[%v]%v", t.Key, t.Elem)
	case Struct:
		var fields []string
		for _, f := range t.Fields {
			fields = append(fields, f.Name+" "+f.Type.String())
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	}
	return kindNames[t.Kind]
}
