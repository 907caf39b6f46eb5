package api

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestARecordOnlyGrows(t *testing.T) {
	const passes, broken, unrecorded = "<nil>", "incompatible change", "not yet recorded"
	for _, c := range []struct {
		name, record, features string
		update                 bool
		verdict, lists, after  string
	}{
		{"the same", "a\r\nb\r\n", "b,a,a", false, passes, "", "a\r\nb\r\n"},
		{"a line is gone", "a\nb\n", "a", false, broken, "b", "a\nb\n"},
		{"a line is new", "a\n", "a,b", false, unrecorded, "b", "a\n"},
		{"there is no record", "", "a", false, unrecorded, "a", ""},
		{"nothing is described", "", "", true, "found no features", "", ""},
		{"an update starts a record", "", "b,a", true, passes, "", "a\nb\n"},
		{"an update adds", "b\n", "c,b,a,c", true, passes, "", "a\nb\nc\n"},
		{"an update accepts no break", "a\nb\n", "a,c", true, broken, "b", "a\nb\n"},
		{"a raised limit is new", "max >= 9\n", "max >= 10", false, unrecorded, "max >= 10", "max >= 9\n"},
		{"a raised limit is added", "max >= 9\n", "max >= 1e3", true, passes, "", "max >= 1e3\nmax >= 9\n"},
		{"a limit cannot go back", "max >= 10\nmax >= 9\n", "max >= 9", false, broken, "max >= 10", "max >= 10\nmax >= 9\n"},
		{"another limit is no stand-in", "a >= 1\n", "b >= 2", false, broken, "a >= 1", "a >= 1\n"},
		{"a minimum may fall", "min <= 1\n", "min <= 0.5", false, unrecorded, "min <= 0.5", "min <= 1\n"},
		{"a minimum may not rise", "min <= 1\n", "min <= 2", false, broken, "min <= 1", "min <= 1\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "record.txt")
			if c.record != "" {
				must(0, os.WriteFile(path, []byte(c.record), 0o600))
			}
			got := fmt.Sprint(compare(path, strings.FieldsFunc(c.features, func(r rune) bool { return r == ',' }), c.update))
			if !strings.HasPrefix(got, c.verdict) || c.lists != "" && !strings.Contains(got, ":\n\t"+c.lists) {
				t.Errorf("got %q, want %q with the line %q", got, c.verdict, c.lists)
			}
			if after, _ := os.ReadFile(path); string(after) != c.after {
				t.Errorf("the record is now %q, want %q", after, c.after)
			}
		})
	}
}
