package shadow

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

func TestChangedAfterAgreesWithALookAtEachStamp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var stamps [64]uint64
		start := []uint64{0, 1<<32 - 9, 1 << 60}[rng.IntN(3)]
		n, baseline, visible := 1+rng.IntN(64), start+rng.Uint64N(50), rng.Uint64()|rng.Uint64()
		if rng.IntN(8) == 0 { // a span may end at any of these
			baseline = []uint64{0, math.MaxInt64, 1 << 63, math.MaxUint64}[rng.IntN(4)]
		}
		wantMask, wantSpan := uint64(0), Span{0, math.MaxUint64}
		for i := range stamps {
			stamps[i] = start + 1 + rng.Uint64N(40)
			if i >= n || visible>>i&1 == 0 {
				continue
			}
			wantSpan.narrow(stamps[i], baseline)
			if stamps[i] > baseline {
				wantMask |= 1 << i
			}
		}
		if mask, span := (rowData{unsafe.Pointer(&stamps)}).changedAfter(n, baseline, visible, hasKernels); mask != wantMask || span != wantSpan {
			t.Fatalf("%d fields after %d: got %x and %v, want %x and %v", n, baseline, mask, span, wantMask, wantSpan)
		}
	}
}

func TestAPackedMaskHasTheBitsOfAWrittenOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		n, mask := layout.MaxDenseMask+1+rng.IntN(64-layout.MaxDenseMask), uint64(0)
		for range rng.IntN(14) {
			mask |= 1 << rng.IntN(n)
		}
		var w bitio.Writer
		layout.Mask{mask}.Write(&w, n)
		want := packer{}
		if w.Len() <= packerBits {
			want = packer{w.Word(), uint(w.Len())}
		}
		if got := packMask(mask, n); got != want {
			t.Fatalf("mask %x of %d fields: got %v, want %v", mask, n, got, want)
		}
	}
}
