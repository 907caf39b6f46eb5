package prefetch_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/internal/prefetch"
)

type record struct {
	head [100]byte
	tail int
}

func TestAHintAboutNothingNeitherFaultsNorHangs(t *testing.T) {
	var first record
	prefetch.Value((*record)(nil))
	prefetch.Value(&struct{}{})
	prefetch.Slice([]record(nil))
	prefetch.Slice(make([]struct{}, 3))
	prefetch.Next([]record(nil))
	prefetch.Next([]record{{}})
	prefetch.Interface[fmt.Stringer](nil)
	prefetch.Interface[any]((*record)(nil))
	prefetch.Interface("two words, but no interface")
	prefetch.Interface(byte(1))
	prefetch.Before(&first, &first.head)
	if first != (record{}) {
		t.Errorf("the record became %v", first)
	}
}

func TestHintsChangeNothingAtAnyAlignment(t *testing.T) {
	data := make([]byte, 200)
	for i := range data {
		data[i] = byte(i)
	}
	want := slices.Clone(data)
	for start := range 65 {
		for end := start; end <= len(data); end++ {
			prefetch.Slice(data[start:end])
			prefetch.Next(data[start:end])
		}
	}
	if !slices.Equal(data, want) {
		t.Errorf("the bytes became %v", data)
	}
}

func TestHintsMoveNothingToTheHeap(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		var r record
		prefetch.Value(&r)
		prefetch.Before(&r, &r.tail)
		prefetch.Slice(r.head[:])
		prefetch.Next(r.head[:1])
		prefetch.Interface[any](&r)
	})
	if allocations != 0 {
		t.Errorf("they made %v allocations", allocations)
	}
}
