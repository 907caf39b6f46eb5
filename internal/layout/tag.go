package layout

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A tag is a parsed `rep:"…"`. The compiler takes each option out as it uses
// it, so any that is left over does not fit the field's type.
type tag struct {
	condition Condition
	never     bool // it says to=never
	options   map[string]string
	err       error // the first bad value taken
}

func optionNames() (flags, valued []string) {
	return []string{"angle", "atomic", "degrees", "facing", "handled", "name", "once", "position", "quat", "smooth", "vector"},
		[]string{"bits", "count", "max", "min", "skip", "step", "to"}
}

func parseTag(text string) (*tag, error) {
	flags, valued := optionNames()
	t := &tag{options: map[string]string{}}
	for part := range strings.SplitSeq(text, ",") {
		name, value, hasValue := strings.Cut(part, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case name == "" && !hasValue:
		case slices.Contains(flags, name) && hasValue:
			return nil, fmt.Errorf("option %q takes no value; remove %q", name, "="+value)
		case slices.Contains(valued, name) && value == "":
			return nil, fmt.Errorf("option %q needs a value; write %s=…", name, name)
		case slices.Contains(traitNames(), name):
			return nil, fmt.Errorf("unknown option %q; did you mean %q?", name, "to="+name)
		case !slices.Contains(flags, name) && !slices.Contains(valued, name):
			return nil, fmt.Errorf("unknown option %q%s", name, advice(name, append(flags, valued...)))
		case t.has(name):
			return nil, fmt.Errorf("option %q is given twice; remove one", name)
		case name == "once":
			t.condition = t.condition.And(anyOf(Initial))
		case name == "to" || name == "skip":
			clause, err := parseClause(name, value)
			if err != nil {
				return nil, err
			}
			t.condition = t.condition.And(clause)
			t.never = t.never || value == "never"
		default:
			t.options[name] = value
		}
	}
	return t, nil
}

func (t *tag) has(name string) bool {
	_, ok := t.options[name]
	return ok
}

func (t *tag) take(name string) (string, bool) {
	value, ok := t.options[name]
	delete(t.options, name)
	return value, ok
}

func (t *tag) takeFlag(name string) bool {
	_, ok := t.take(name)
	return ok
}

// takeInteger takes an option that is a whole number from lo to hi.
func (t *tag) takeInteger(name string, fallback, lo, hi int) int {
	text, ok := t.take(name)
	if !ok {
		return fallback
	}
	v, err := strconv.Atoi(text)
	if err != nil || v < lo || v > hi {
		t.failf("%s=%s is not valid; use a whole number from %d to %d", name, text, lo, hi)
		return fallback
	}
	return v
}

// takeFloat takes an option that is a finite number.
func (t *tag) takeFloat(name string, fallback float64) float64 {
	text, ok := t.take(name)
	if !ok {
		return fallback
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		t.failf("%s=%s is not valid; use a finite number", name, text)
		return fallback
	}
	return v
}

func (t *tag) failf(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
}

// leftover returns an option that has not been taken.
func (t *tag) leftover() (string, bool) {
	if len(t.options) == 0 {
		return "", false
	}
	return slices.Min(slices.Collect(maps.Keys(t.options))), true
}

// purpose says what an option applies to.
func purpose(option string) string {
	return map[string]string{
		"angle":    "a float",
		"atomic":   "a struct, slice, map or list",
		"bits":     "an angle or a quat",
		"count":    "a slice, map or list (the length of a string or []byte is max=)",
		"degrees":  "an angle",
		"facing":   "an angle or a quat, outside any collection, pointer or atomic struct",
		"handled":  "an unsigned integer without min= or max=, outside any collection or atomic struct",
		"max":      "a number, vector, string, []byte or custom codec (the length of a collection is count=)",
		"min":      "a number or a vector",
		"name":     "a string",
		"position": "a struct or array of 2 or 3 floats, outside any collection, pointer or atomic struct (there, use vector)",
		"quat":     "a struct or array of 4 floats",
		"smooth":   "a number (positions, vectors, angles and quats are smoothed without it)",
		"step":     "a float, a vector or a position",
		"vector":   "a struct or array of 2 to 4 floats",
	}[option]
}
