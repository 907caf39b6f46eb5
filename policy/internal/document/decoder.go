package document

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/spatial"
)

var vectorType = reflect.TypeFor[spatial.Vec3]()

// A Decoder fills structs from values. What it refuses it reports and leaves
// unset, so that one mistake does not hide the next.
type Decoder struct {
	Report *Report
	// Subject starts each message, as in `class "Chest"`.
	Subject string
}

// Addf reports a problem with the decoder's subject.
func (d Decoder) Addf(at Position, format string, args ...any) {
	if d.Subject != "" {
		format, args = "%s: "+format, append([]any{d.Subject}, args...)
	}
	d.Report.Add(at, format, args...)
}

// Decode fills what into points at, whose type has passed [Check], and reports
// whether all went well. The keys in others are left for the caller.
func (d Decoder) Decode(v *Value, into any, others ...string) bool {
	target, before := reflect.ValueOf(into).Elem(), d.Report.Len()
	if target.Kind() == reflect.Struct && v.Kind == Mapping {
		d.fields(v, target, "", others)
	} else {
		d.value(v, target, "", anyValue())
	}
	return d.Report.Len() == before
}

// value fills into, which path names in messages.
func (d Decoder) value(v *Value, into reflect.Value, path string, r rule) {
	var fix string
	switch t, kind := into.Type(), into.Kind(); {
	case t == rawType:
		into.Set(reflect.ValueOf(v))
	case kind == reflect.Pointer:
		target, before := reflect.New(t.Elem()), d.Report.Len()
		d.value(v, target.Elem(), path, r)
		if d.Report.Len() == before {
			into.Set(target)
		}
	case kind == reflect.Interface:
		if v.Kind != Null {
			into.Set(reflect.ValueOf(v.untyped()))
		}
	case isText(t), kind == reflect.Bool, kind == reflect.String, isNumber(into):
		fix = r.setScalar(into, v)
	case t == vectorType:
		var xyz [3]float64
		d.value(v, reflect.ValueOf(&xyz).Elem(), path, r)
		into.Set(reflect.ValueOf(spatial.Vec3{X: xyz[0], Y: xyz[1], Z: xyz[2]}))
	case kind == reflect.Slice, kind == reflect.Array:
		fix = d.list(v, into, path, r)
	case v.Kind != Mapping && v.Kind != Null:
		fix = `use a mapping, written as "key: value" with a space after the colon`
	case kind == reflect.Map:
		d.entries(v, into, path, r)
	default:
		d.fields(v, into, path, nil)
	}
	if fix != "" && path == "" {
		d.Addf(v.Position, "found %v; %s", v, fix)
	} else if fix != "" {
		d.Addf(v.Position, "%s is %v; %s", path, v, fix)
	}
}

func (r rule) setScalar(into reflect.Value, v *Value) (fix string) {
	switch word := Fold(v.Text); {
	case isText(into.Type()) && v.Kind == Scalar:
		if err := into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(v.Text)); err != nil {
			return err.Error()
		}
	case isText(into.Type()):
		return "use text"
	case isNumber(into):
		return r.setNumber(into, v.Text)
	case into.Kind() == reflect.Bool:
		into.SetBool(word == "true" || word == "yes" || word == "on")
		if !into.Bool() && word != "false" && word != "no" && word != "off" {
			return "use true or false"
		}
	case r.words != nil:
		i := slices.IndexFunc(r.words, func(w string) bool { return Fold(w) == word })
		if i < 0 {
			return "use " + Either(r.words)
		}
		into.SetString(r.words[i])
	case v.Text == "":
		return "use a name"
	default:
		into.SetString(v.Text)
	}
	return ""
}

func (d Decoder) list(v *Value, into reflect.Value, path string, r rule) (fix string) {
	items := v.Elements()
	switch {
	case into.Kind() == reflect.Array && len(items) != into.Len():
		return fmt.Sprintf("use a list of exactly %d", into.Len())
	case v.Kind == Null:
		return "give it a value, or [] for none"
	case into.Kind() == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	}
	for i, item := range items {
		name := path
		if v.Kind == List {
			name = fmt.Sprintf("%s[%d]", path, i)
		}
		d.value(item, into.Index(i), name, r)
	}
	return ""
}

func (d Decoder) entries(v *Value, into reflect.Value, path string, r rule) {
	into.Set(reflect.MakeMap(into.Type()))
	for _, e := range v.Entries {
		element := reflect.New(into.Type().Elem()).Elem()
		d.value(e.Value, element, join(path, Quote(e.Key)), r)
		into.SetMapIndex(reflect.ValueOf(e.Key).Convert(into.Type().Key()), element)
	}
}

func (d Decoder) fields(v *Value, into reflect.Value, path string, others []string) {
	fields, _ := fieldsOf(into.Type())
	var keys []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	keys = append(keys, others...)
	seen := map[int]Position{}
	for _, e := range v.Entries {
		folded := Fold(e.Key)
		i := slices.IndexFunc(keys, func(key string) bool { return Fold(key) == folded })
		if first, duplicate := seen[i]; duplicate {
			d.Addf(e.Position, "duplicate key %s, first given on line %d; keep one", Quote(e.Key), first.Line)
			continue
		}
		if i < 0 {
			d.unknown(e, path, keys)
			continue
		}
		seen[i] = e.Position
		if i < len(fields) {
			d.value(e.Value, into.FieldByIndex(fields[i].index), join(path, keys[i]), fields[i].rule)
		}
	}
	for i, f := range fields {
		if _, given := seen[i]; f.required && !given {
			d.Addf(v.Position, "%s is missing; add it", join(path, f.key))
		}
	}
}

func (d Decoder) unknown(e Entry, path string, keys []string) {
	var fix any = Choices(e.Key, keys)
	switch {
	case strings.HasPrefix(e.Key, "//"), strings.HasPrefix(e.Key, "/*"):
		fix = `; start a comment with "#"`
	case e.Value.Kind == Null && strings.Trim(e.Key, "0123456789") == "": // {frequency: 0,1} has the key 1
		fix = "; " + separatorFix
	case strings.ContainsAny(e.Key, ":="):
		fix = `; write "key: value", with a space after the colon`
	}
	if path != "" {
		path = " in " + path
	}
	d.Addf(e.Position, "unknown key %s%s%v", Quote(e.Key), path, fix)
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// untyped returns a value as nested maps, slices and strings.
func (v *Value) untyped() any {
	switch v.Kind {
	case Scalar:
		return v.Text
	case List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.untyped()
		}
		return items
	case Mapping:
		entries := map[string]any{}
		for _, e := range v.Entries {
			entries[e.Key] = e.Value.untyped()
		}
		return entries
	}
	return nil
}
