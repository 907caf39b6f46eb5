package layout

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// A standIn is a Go type for a described one.
type standIn struct {
	reflect.Type
	// options are those of its field's tag. They pass through collections to their elements.
	options []string
	// count is the limit of its outermost collection, which alone can have one in a tag.
	count int
	// cost is its size, where a part that has none counts as a byte.
	cost int64
}

// smallNumber keeps a slice of such numbers from being taken for bytes.
type smallNumber uint8

func leaf(t reflect.Type, options ...string) standIn {
	return standIn{Type: t, options: options, cost: int64(t.Size())}
}

func option(name string, value any) string { return fmt.Sprint(name, "=", value) }

// flagged returns some options, with a flag if it is set.
func flagged(options []string, flag string, set bool) []string {
	if set {
		return append(options, flag)
	}
	return options
}

// typeOf returns the stand-in for a type, and pays for its node and for Go's record of it.
func (s *StandIns) typeOf(d *TypeDescription) (t standIn, err error) {
	switch d.Kind {
	case "struct":
		t, err = s.structOf(d.Fields, func(*FieldDescription) []string { return nil })
	case "array", "optional", "slice", "map", "list":
		t, err = s.containerOf(d)
	default:
		t = leafOf(d)
		t.options = flagged(t.options, "smooth", d.Smooth || d.Kind == "vector" && d.Elem.Smooth)
	}
	if err != nil {
		return t, err
	}
	// Go spells a type out in its own name, and again in those of pointers to it and slices of it.
	const nodeBytes, spellings = 768, 4
	return t, s.spend(nodeBytes + spellings*int64(len(t.String())))
}

func leafOf(d *TypeDescription) standIn {
	switch d.Kind {
	case "bool":
		return leaf(reflect.TypeFor[bool]())
	case "int":
		return integerOf(d, d.Bits == 0)
	case "float":
		options := flagged(nil, option("min", d.Min), d.Min != "")
		return leaf(floatOf(d), flagged(options, option("max", d.Max), d.Max != "")...)
	case "stepped":
		return leaf(floatOf(d), steppedOptions(d)...)
	case "angle":
		return leaf(floatOf(d), flagged([]string{"angle", option("bits", d.Bits)}, "degrees", d.Degrees)...)
	case "quat":
		return leaf(axesOf(d, floatOf(d)), "quat", option("bits", d.Bits))
	case "position":
		return leaf(axesOf(d, floatOf(d)), "position", option("step", d.Step))
	case "vector":
		return leaf(axesOf(d, floatOf(d.Elem)), append(steppedOptions(d.Elem), "vector")...)
	case "string", "name":
		return leaf(reflect.TypeFor[string](), flagged([]string{option("max", d.Limit)}, "name", d.Kind == "name")...)
	case "bytes":
		return leaf(reflect.TypeFor[[]byte](), option("max", d.Limit))
	case "ref":
		return leaf(reflect.TypeFor[ID]())
	}
	return leaf(reflect.TypeFor[opaque](), option("max", d.Limit))
}

// integerOf returns the narrowest integer that has a range or, for a varint, the widest.
// It gives no bound that the type has by itself, since a handled field may have none.
func integerOf(d *TypeDescription, varint bool) standIn {
	types := []any{uint8(0), uint16(0), uint32(0), uint64(0)}
	if d.Signed || strings.HasPrefix(d.Min, "-") {
		types = []any{int8(0), int16(0), int32(0), int64(0)}
	}
	t := reflect.TypeOf(types[len(types)-1])
	for i := len(types) - 2; i >= 0 && !varint; i-- {
		bounds := &tag{options: map[string]string{"min": d.Min, "max": d.Max}}
		if integerScalar(reflect.TypeOf(types[i]), bounds); bounds.err == nil {
			t = reflect.TypeOf(types[i])
		}
	}
	own := integerScalar(t, &tag{})
	lo, hi := own.bounds()
	needsBoth := own.Varying && !varint
	options := flagged(nil, option("min", d.Min), needsBoth || d.Min != lo)
	return leaf(t, flagged(options, option("max", d.Max), needsBoth || d.Max != hi)...)
}

func floatOf(d *TypeDescription) reflect.Type {
	if d.Float == 32 {
		return reflect.TypeFor[float32]()
	}
	return reflect.TypeFor[float64]()
}

// steppedOptions turns a range in steps back into one in units. Up to [MaxQuanta], that
// errs by at most a quarter of a step, so it rounds to the same steps again.
func steppedOptions(d *TypeDescription) []string {
	options := []string{option("step", d.Step)}
	for _, bound := range [][2]string{{"min", d.Min}, {"max", d.Max}} {
		steps, _ := strconv.ParseFloat(bound[1], 64) // it has been checked
		options = flagged(options, option(bound[0], steps/(1/d.Step)), d.Bits != 0 || math.Abs(steps) != MaxQuanta)
	}
	return options
}

func axesOf(d *TypeDescription, float reflect.Type) reflect.Type {
	if len(d.Axes) == 0 {
		return reflect.ArrayOf(d.Length, float)
	}
	fields, names := make([]reflect.StructField, d.Length), goNames{}
	for i, axis := range d.Axes {
		fields[i] = reflect.StructField{Name: names.choose(axis), Type: float}
	}
	return reflect.StructOf(fields)
}

func (s *StandIns) containerOf(d *TypeDescription) (standIn, error) {
	t, err := s.typeOf(d.Elem)
	if err != nil {
		return t, err
	}
	if d.Kind == "array" {
		t.cost = 1 + int64(d.Length)*t.cost
		if t.cost > s.left() {
			return t, errStandInMemory
		}
		t.Type = reflect.ArrayOf(d.Length, t.Type)
		return t, nil
	}
	switch d.Kind {
	case "optional":
		t.Type = reflect.PointerTo(t.Type)
	case "slice":
		if t.Type == reflect.TypeFor[byte]() {
			t.Type = reflect.TypeFor[smallNumber]()
		}
		t.Type, t.count = reflect.SliceOf(t.Type), d.Limit
	case "map":
		t.Type, t.count = reflect.MapOf(keyOf(d.Key), t.Type), d.Limit
	case "list":
		t.Type, t.count = standInListOf(keyOf(d.Key), t.Type), d.Limit
	}
	err = s.spend(t.cost) // for one element
	t.cost = int64(t.Size())
	return t, err
}

// keyOf returns the type of a key, which has no tag.
func keyOf(d *TypeDescription) reflect.Type {
	if d.Kind == "int" {
		return integerOf(d, false).Type
	}
	return leafOf(d).Type
}

// structOf returns a struct of some fields. More gives the options that each has besides its type's.
func (s *StandIns) structOf(described []FieldDescription, more func(*FieldDescription) []string) (standIn, error) {
	fields, names, cost := make([]reflect.StructField, len(described)), goNames{}, int64(1)
	for i := range described {
		d := &described[i]
		t, err := s.typeOf(&d.Type)
		cost += t.cost
		if err == nil && cost > s.left() {
			err = errStandInMemory
		}
		if err != nil {
			return t, InField(d.Name, err)
		}
		options := flagged(append(t.options, more(d)...), option("count", t.count), t.count != 0)
		text := "rep:" + strconv.Quote(strings.Join(options, ","))
		fields[i] = reflect.StructField{Name: names.choose(d.Name), Type: t.Type, Tag: reflect.StructTag(text)}
	}
	t := reflect.StructOf(fields)
	return standIn{Type: t, cost: max(cost, int64(t.Size()))}, nil
}

// fieldOptions returns those that only a field of a layout can have. Its description is
// flat already, so none may be flattened further.
func fieldOptions(d *FieldDescription) []string {
	options := flagged([]string{d.Condition}, "atomic", d.Update != "elements")
	return flagged(flagged(options, "handled", d.Handled), "facing", d.Facing)
}

// goNames are those taken in one struct.
type goNames map[string]bool

var exportedName = regexp.MustCompile(`^\p{Lu}[\pL\p{Nd}_]*$`)

// choose returns a name that Go allows, and that is like the game's if it can be.
func (taken goNames) choose(name string) string {
	name = strings.ReplaceAll(name, ".", "_")
	if !exportedName.MatchString(name) || taken[name] {
		name = fmt.Sprint("Field", len(taken))
	}
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}
