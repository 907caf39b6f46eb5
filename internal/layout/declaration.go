package layout

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// This file decides which fields of a struct replicate, and refuses a
// declaration that looks as if it did something and would silently not.

// eachField calls visit for each replicated field of struct t, and checks that
// it used all of the field's options.
func eachField(t reflect.Type, visit func(reflect.StructField, *tag) error) error {
	for f := range t.Fields() {
		if err := visitField(f, visit); err != nil {
			return InField(f.Name, err)
		}
	}
	return nil
}

func visitField(f reflect.StructField, visit func(reflect.StructField, *tag) error) error {
	text, tagged, err := lookupTag(f.Tag)
	switch {
	case err != nil || text == "-":
		return err
	case isHidden(f) && tagged:
		return errors.New("it has a rep tag but is unexported; capitalize its name, or remove the tag")
	case isHidden(f):
		return checkHidden(f)
	}
	options, err := parseTag(text)
	if err != nil {
		return err
	}
	if err := visit(f, options); err != nil {
		return err
	}
	if name, ok := options.leftover(); ok && options.err == nil {
		return fmt.Errorf("option %q does not apply to this %s; it is for %s", name, f.Type, purpose(name))
	}
	return options.err
}

// isHidden reports whether a field is unexported. An embedded struct is not,
// whatever the name of its type, since its own fields may be exported.
func isHidden(f reflect.StructField) bool {
	return !f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct)
}

// checkHidden refuses an unexported field that lends its struct exported ones.
func checkHidden(f reflect.StructField) error {
	if !f.Anonymous || f.Type.Kind() != reflect.Pointer || f.Type.Elem().Kind() != reflect.Struct {
		return nil
	}
	for _, inner := range reflect.VisibleFields(f.Type.Elem()) {
		if inner.IsExported() && inner.Tag.Get("rep") != "-" {
			return fmt.Errorf(`it is an embedded pointer to an unexported type, so %s would not replicate; `+
				`embed it by value, give it an exported name, or skip it with rep:"-"`, inner.Name)
		}
	}
	return nil
}

// unsentField returns a field of t that holds something, and that stays behind
// only because it is unexported.
func unsentField(t reflect.Type) (name string, ok bool) {
	if t.Kind() != reflect.Struct {
		return "", false
	}
	for f := range t.Fields() {
		switch {
		case f.Name == "_" || f.Type.Size() == 0 || f.Tag.Get("rep") == "-":
		case isHidden(f):
			return f.Name, true
		case !f.IsExported():
			if name, ok := unsentField(f.Type); ok {
				return name, true
			}
		}
	}
	return "", false
}

func errNoFields(t reflect.Type) error {
	return fmt.Errorf(`%s has no replicated field; export one, give the type AppendReplica and ReadReplica methods, or skip it with rep:"-"`, t)
}

// checkOutermost refuses a class, or the arguments of a call, whose state is in
// unexported fields. Such a struct travels by its fields, even if it has a codec.
func checkOutermost(l *Layout) error {
	name, hides := unsentField(l.Type)
	if !hides {
		return nil
	}
	_, encodes := reflect.PointerTo(l.Type).MethodByName("AppendReplica")
	inherits := slices.ContainsFunc(l.Fields, func(f Field) bool {
		inner, ok := l.Type.FieldByName(f.Type.Name())
		return f.Kind == KindCustom && ok && inner.Anonymous
	})
	switch {
	case encodes && !inherits:
		return InField(name, fmt.Errorf("it would not replicate, as only a field's codec is used; make %s a field of another struct", l.Type))
	case len(l.Fields) == 0:
		return InField(name, fmt.Errorf(`it is unexported, and %s has no field that replicates; capitalize its name, `+
			`make the type a field of another struct, or tag it rep:"-" if clients need nothing`, l.Type))
	}
	return nil
}

// checkAudience refuses conditions that nobody can meet, unless that is what they say.
func checkAudience(f *Field, handled bool) error {
	switch {
	case f.withheld:
	case handled && !f.Condition.admitsAnyone(Initial):
		return errors.New("the handled field must keep reaching the owner, and its conditions forbid that; remove them")
	case !f.Condition.admitsAnyone(0):
		return errors.New("no connection can meet all of its conditions, with those of the structs around it; " +
			"join alternatives as in to=a|b, or write to=never")
	}
	return nil
}

// checkAxes refuses tags within a position, a vector or a quat, which would be ignored.
func checkAxes(t reflect.Type) error {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		text, _, err := lookupTag(f.Tag)
		if err == nil && text != "" {
			err = errors.New("it is an axis of a position, vector or quat, so its own tag has no effect; remove that, and tag the outer field")
		}
		if err != nil {
			return InField(f.Name, err)
		}
	}
	return nil
}

// checkEncodedFields refuses tags within a type that has a codec, which would be
// ignored. The structs within it may serve elsewhere too, so in those it refuses
// only conditions, which the codec would not keep.
func checkEncodedFields(t reflect.Type) error {
	// AppendReplica is written to leave out what is tagged "-". MarshalBinary may be
	// written to save it.
	forReplicas := reflect.PointerTo(t).Implements(reflect.TypeFor[replicaCodec]())
	seen := map[reflect.Type]bool{}
	var check func(inner reflect.Type) error
	check = func(inner reflect.Type) error {
		if seen[inner] {
			return nil
		}
		seen[inner] = true
		switch inner.Kind() {
		case reflect.Array, reflect.Slice, reflect.Map, reflect.Pointer:
			return check(inner.Elem())
		case reflect.Struct:
		default:
			return nil
		}
		for f := range inner.Fields() {
			text, _, err := lookupTag(f.Tag)
			switch {
			case err != nil:
			case text == "-" && (inner != t || isHidden(f) || forReplicas):
			case text != "" && inner == t, hasCondition(text):
				err = fmt.Errorf("its tag has no effect, as %s travels by its own codec; remove the tag or the codec", t)
			case !isHidden(f):
				err = check(f.Type)
			}
			if err != nil {
				return InField(f.Name, err)
			}
		}
		return nil
	}
	return check(t)
}

func hasCondition(text string) bool {
	t, err := parseTag(text)
	return err == nil && t.condition != Condition{}
}
