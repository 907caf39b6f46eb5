package scratch_test

import (
	"slices"
	"testing"

	"github.com/repgraph/repgraph/internal/scratch"
)

func TestRoomIsGivenBackOnlyNowAndThenAndOnlyIfUnused(t *testing.T) {
	room := make([]int, 10_000)
	for _, c := range []struct {
		used  int
		frame uint64
		kept  bool
	}{{10, 1, true}, {5000, scratch.Interval, true}, {10, scratch.Interval, false}} {
		if got := scratch.Emptied(room[:c.used], c.frame); len(got) != 0 || (cap(got) > 0) != c.kept {
			t.Errorf("%+v: got a length of %d and a capacity of %d", c, len(got), cap(got))
		}
	}
}

func TestAFittedSliceKeepsItsItemsAndIsNotCopiedAgain(t *testing.T) {
	items := append(make([]int, 0, 10_000), 1, 2, 3)
	fitted := scratch.Fitted(items)
	if !slices.Equal(fitted, items) || cap(fitted) > 64 || &scratch.Fitted(fitted)[0] != &fitted[0] {
		t.Errorf("got %v, with a capacity of %d", fitted, cap(fitted))
	}
}
