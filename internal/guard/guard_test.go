package guard_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/internal/guard"
)

func explode() { panic(io.EOF) }

func TestAPanicBecomesAnErrorWithItsStack(t *testing.T) {
	err := guard.Call("a hook", explode)
	if !errors.Is(err, io.EOF) || !strings.HasPrefix(err.Error(), "panic in a hook: EOF") || !strings.Contains(err.Error(), "guard_test.explode") {
		t.Errorf("got %v", err)
	}
	if err := guard.Call("a hook", func() {}); err != nil {
		t.Errorf("without a panic, got %v", err)
	}
}
