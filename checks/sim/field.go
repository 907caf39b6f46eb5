package sim

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A field is the oracle's own reading of a struct field and its tag.
type field struct {
	name      string
	condition condition
	// step is what its floats are rounded to, and limit bounds its numbers and
	// texts. Zero means none.
	step, limit float64
	notch       float64 // of an angle: its least change, in degrees
	// It is tagged vector or name, or is a [secret].
	vector, symbol, secret bool
	zero                   uint64 // the fingerprint of its zero value
}

func fieldsOf(t reflect.Type) (fields []field) {
	for sf := range t.Fields() {
		tag := sf.Tag.Get("rep")
		f := field{
			name: sf.Name, condition: parseCondition(tag), secret: sf.Type == reflect.TypeFor[secret](),
			zero: fingerprint(reflect.New(sf.Type).Elem(), 0),
		}
		for option := range strings.SplitSeq(tag, ",") {
			switch key, value, _ := strings.Cut(option, "="); key {
			case "step":
				f.step, _ = strconv.ParseFloat(value, 64) // the engine has checked the tag
			case "max":
				f.limit, _ = strconv.ParseFloat(value, 64)
			case "bits": // only angles say so
				bits, _ := strconv.Atoi(value)
				f.notch = 360 / float64(int(1)<<bits)
			case "vector":
				f.vector = true
			case "name":
				f.symbol = true
			}
		}
		fields = append(fields, f)
	}
	return fields
}

// traits are what a connection is to an actor.
type traits uint8

const (
	initial traits = 1 << iota
	owner
	simulated
	autonomous
	replay
	grouped
)

// A condition admits a connection that meets all of its clauses.
type condition []clause

// A clause wants any of some traits, or with skip none of them.
type clause struct {
	traits traits
	skip   bool
}

func parseCondition(tag string) (c condition) {
	names := []string{"initial", "owner", "simulated", "autonomous", "replay", "group"}
	for option := range strings.SplitSeq(tag, ",") {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "once":
			c = append(c, clause{traits: initial})
		case "handled":
			c = append(c, clause{traits: owner})
		case "to", "skip":
			cl := clause{skip: key == "skip"}
			for name := range strings.SplitSeq(value, "|") {
				if name != "never" {
					cl.traits |= 1 << slices.Index(names, name)
				}
			}
			c = append(c, cl)
		}
	}
	return c
}

func (c condition) admits(t traits) bool {
	for _, cl := range c {
		if (t&cl.traits != 0) == cl.skip {
			return false
		}
	}
	return true
}
