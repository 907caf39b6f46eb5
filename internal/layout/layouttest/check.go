package layouttest

import (
	"reflect"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/internal/layout"
)

// Failer is what tests, benchmarks and property checks share.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Compile returns the layout of T, or ends the test.
func Compile[T any](t Failer) *layout.Layout {
	t.Helper()
	l, err := layout.Compile(reflect.TypeFor[T]())
	if err != nil {
		t.Fatalf("%v", err)
	}
	return l
}

// Want fails the test unless two values are deeply equal.
func Want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// WantError fails the test unless err has each of some texts.
func WantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
