package bitio_test

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/property"
)

func TestCodesWriteWhatBitsWould(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var together, singly bitio.Writer
		for range 3 {
			var codes []bitio.Code
			for _, n := range rapid.SliceOf(rapid.IntRange(0, bitio.MaxCode)).Draw(t, "sizes") {
				v := rapid.Uint64().Draw(t, "v") & (1<<n - 1)
				codes = append(codes, bitio.NewCode(v, uint(n)))
				singly.Bits(v, n)
			}
			together.Codes(codes)
			together.Bool(true)
			singly.Bool(true)
		}
		if together.Len() != singly.Len() || !bytes.Equal(together.Data(), singly.Data()) {
			t.Fatalf("got %x, want %x", together.Data(), singly.Data())
		}
	})
}

func TestAStreamCutIntoCodesAndJoinedAgainIsTheSame(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var whole, joined bitio.Writer
		whole.Bits(^uint64(0), 64) // what it held before must not show
		whole.Reset()
		for _, n := range rapid.SliceOf(rapid.IntRange(0, 64)).Draw(t, "sizes") {
			whole.Bits(rapid.Uint64().Draw(t, "v"), n)
		}
		joined.Codes(whole.AppendCodes(nil))
		if joined.Len() != whole.Len() || !bytes.Equal(joined.Data(), whole.Data()) {
			t.Fatalf("got %x, want %x", joined.Data(), whole.Data())
		}
	})
}
