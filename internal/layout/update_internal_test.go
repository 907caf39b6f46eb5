package layout

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
)

func TestChangedAfterAgreesWithALookAtEachStamp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var stamps [64]uint64
		start := []uint64{0, 1<<32 - 9, 1 << 60}[rng.IntN(3)]
		n, base, visible := 1+rng.IntN(64), start+rng.Uint64N(50), rng.Uint64()|rng.Uint64()
		if rng.IntN(8) == 0 { // a span may end at any of these
			base = []uint64{0, math.MaxInt64, 1 << 63, math.MaxUint64}[rng.IntN(4)]
		}
		wantMask, wantSpan := uint64(0), Span{0, math.MaxUint64}
		for i := range stamps {
			stamps[i] = start + 1 + rng.Uint64N(40)
			if i >= n || visible>>i&1 == 0 {
				continue
			}
			wantSpan.narrow(stamps[i], base)
			if stamps[i] > base {
				wantMask |= 1 << i
			}
		}
		if mask, span := (record{unsafe.Pointer(&stamps)}).changedAfter(n, base, visible); mask != wantMask || span != wantSpan {
			t.Fatalf("%d fields after %d: got %x and %v, want %x and %v", n, base, mask, span, wantMask, wantSpan)
		}
	}
}

func TestAPackedMaskHasTheBitsOfAWrittenOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		n, mask := maxPlainMask+1+rng.IntN(64-maxPlainMask), uint64(0)
		for range rng.IntN(14) {
			mask |= 1 << rng.IntN(n)
		}
		var w bitio.Writer
		Mask{mask}.write(&w, n)
		want := packer{}
		if w.Len() <= packerBits {
			want = packer{w.Word(), uint(w.Len())}
		}
		if got := packMask(mask, n); got != want {
			t.Fatalf("mask %x of %d fields: got %v, want %v", mask, n, got, want)
		}
	}
}
