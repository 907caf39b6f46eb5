package document

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// A field is a struct's field as a file sees it. Its `policy` tag gives the key,
// by default the field's name in snake case, and then the options of a rule.
type field struct {
	key   string
	doc   string
	index []int
	typ   reflect.Type
	rule
}

// A rule says which values a field, or each of its elements, takes.
type rule struct {
	required bool     // required
	min, max float64  // min=N, max=N
	above    bool     // above=N: as min, but N itself is refused
	unit     string   // unit=Hz: a suffix that a number may have
	endless  string   // or=none: a word for +Inf or, in an integer, math.MaxInt32
	words    []string // oneof=a|b
	ref      string   // ref=name: the definition in the schema of a raw *Value
}

var (
	rawType   = reflect.TypeFor[*Value]()
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func isText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// fieldsOf lists a struct's fields, with those of embedded structs as its own.
func fieldsOf(t reflect.Type) (fields []field, err error) {
	for _, f := range reflect.VisibleFields(t) {
		key, options, _ := strings.Cut(f.Tag.Get("policy"), ",")
		if f.Anonymous && f.Type.Kind() == reflect.Pointer {
			return nil, fmt.Errorf("field %s is an embedded pointer; embed the struct itself", f.Name)
		}
		if !f.IsExported() || key == "-" || f.Anonymous && f.Type.Kind() == reflect.Struct {
			continue
		}
		if key == "" {
			key = strings.ToLower(wordStart.ReplaceAllString(f.Name, "${1}_$2"))
		}
		r, err := parseRule(options)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		fields = append(fields, field{key, f.Tag.Get("doc"), f.Index, f.Type, r})
	}
	return fields, nil
}

func anyValue() rule { return rule{min: math.Inf(-1), max: math.Inf(1)} }

func parseRule(options string) (r rule, err error) {
	r = anyValue()
	for option := range strings.SplitSeq(options, ",") {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "":
		case "required":
			r.required = true
		case "min", "above":
			r.above = name == "above"
			r.min, err = strconv.ParseFloat(value, 64)
		case "max":
			r.max, err = strconv.ParseFloat(value, 64)
		case "unit":
			r.unit = value
		case "or":
			r.endless = value
		case "oneof":
			r.words = strings.Split(value, "|")
		case "ref":
			r.ref = value
		default:
			return r, fmt.Errorf("unknown tag option %q%v", name, Choices(name, []string{"required", "min", "above", "max", "unit", "or", "oneof"}))
		}
		if err != nil {
			return r, fmt.Errorf("tag option %q needs a number", option)
		}
	}
	return r, nil
}

// Keys returns the keys of a struct that has passed [Check].
func Keys(t reflect.Type) (keys []string) {
	fields, _ := fieldsOf(t)
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	return keys
}

// Check says why a file could not fill a type, if it could not.
func Check(t reflect.Type) error { return check(t, 0) }

func check(t reflect.Type, depth int) error {
	switch kind, zero := t.Kind(), reflect.Zero(t); {
	case depth > maxDepth:
		return fmt.Errorf("%v contains itself", t)
	case t == rawType, isText(t), kind == reflect.Bool, kind == reflect.String, isNumber(zero),
		kind == reflect.Interface && t.NumMethod() == 0:
		return nil
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array,
		kind == reflect.Map && t.Key().Kind() == reflect.String:
		return check(t.Elem(), depth+1)
	case kind != reflect.Struct:
		return fmt.Errorf("a file cannot hold a %v; use another type, or the tag `policy:\"-\"`", t)
	}
	fields, err := fieldsOf(t)
	for _, f := range fields {
		if err := check(f.typ, depth+1); err != nil {
			return fmt.Errorf("%s: %w", f.key, err)
		}
	}
	return err
}
