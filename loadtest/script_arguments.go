package loadtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/suggest"
	"github.com/repgraph/repgraph/internal/wire"
)

// draws is how many sets of random arguments a line has. They are made ahead of time,
// so that a bot parses nothing, and a bad one is found before the test starts.
const draws = 256

var randomRange = regexp.MustCompile(`random\(\s*(-?\d{1,15}(?:\.\d+)?)\s*,\s*(-?\d{1,15}(?:\.\d+)?)\s*\)`)

// drawArguments returns values for a command from the JSON of a script. The first
// two have the ends of every range.
func drawArguments(def *schema.Call, text string, random *rand.Rand) ([]layout.Ptr, error) {
	choices, limit := make([]layout.Ptr, 1), wire.MaxCommandArguments
	if randomRange.MatchString(text) {
		choices = make([]layout.Ptr, draws)
	}
	if def.Input {
		limit = wire.MaxInput
	}
	for i := range choices {
		drawn := randomRange.ReplaceAllStringFunc(text, func(call string) string {
			ends := randomRange.FindStringSubmatch(call)[1:]
			if i < len(ends) {
				return ends[i]
			}
			return between(ends[0], ends[1], random.Float64())
		})
		value := reflect.New(def.Layout.Type)
		if err := setFields(value.Elem(), "", []byte(drawn)); err != nil {
			return nil, err
		}
		choices[i] = layout.PtrOf(value)
		if _, err := def.Layout.EncodeCommand(choices[i], limit); err != nil {
			return nil, err
		}
	}
	return choices, nil
}

// between returns the number at a share of the way between two. It is whole if they are written so.
func between(first, second string, share float64) string {
	a, _ := strconv.ParseFloat(first, 64) // they have matched randomRange
	b, _ := strconv.ParseFloat(second, 64)
	low, span := min(a, b), math.Abs(b-a)
	if strings.Contains(first+second, ".") {
		return strconv.FormatFloat(low+share*span, 'f', -1, 64)
	}
	return strconv.FormatInt(int64(low)+int64(share*(span+1)), 10)
}

// setFields fills a struct from a JSON object. One that stands in for the game's is
// flat, with a field Aim_X for the game's Aim.X, so the object may go deeper than it does.
func setFields(args reflect.Value, prefix string, object []byte) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(object, &given); err != nil {
		return fmt.Errorf("%.60q is not a JSON object: %w", object, err)
	}
	var names []string
	for _, field := range reflect.VisibleFields(args.Type()) {
		if name, ok := strings.CutPrefix(field.Name, prefix); ok && field.IsExported() {
			names = append(names, name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		var err error
		switch {
		case slices.Contains(names, key):
			decoder := json.NewDecoder(bytes.NewReader(given[key]))
			decoder.DisallowUnknownFields()
			err = nameCodec(decoder.Decode(args.FieldByName(prefix + key).Addr().Interface()))
		case slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, key+"_") }):
			err = setFields(args, prefix+key+"_", given[key])
		default:
			return fmt.Errorf("it has no field %.60q%s", key, suggest.Hint(key, names))
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", key, err)
		}
	}
	return nil
}

// nameCodec rewords an error that comes of a value which only the game's code can encode.
func nameCodec(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if _, isCustom := layout.StandInEncoding(reflect.Zero(mismatch.Type).Interface()); isCustom {
			return errors.New("it has a codec of its own, which takes the game's code; leave it out, or give package loadtest the game's schema")
		}
	}
	return err
}
