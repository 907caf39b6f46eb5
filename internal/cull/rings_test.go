package cull

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/property"
)

func TestRingKernelsAgreeOnAnyNumbers(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		points, radiiSq, _ := drawScene(t, number())
		f := rapid.SliceOfN(number(), 7, 7).Draw(t, "cone")
		from := Cone{f[0], f[1], f[2], f[3], f[4], f[5], f[6]}
		n, rings := rapid.IntRange(0, Lanes).Draw(t, "n"), rapid.IntRange(0, 5).Draw(t, "rings")
		got, want := make([]uint64, rings+1), make([]uint64, rings+1)
		got[rings] = Rings(&points, n, &from, radiiSq[:rings], got)
		want[rings] = RingsPortable(&points, n, &from, radiiSq[:rings], want)
		for i := range got {
			got[i] &= 1<<n - 1
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %b, and from the portable kernel %b", got, want)
		}
	})
}

func TestRingsAreInclusiveAndTheViewerSeesItsOwnPlace(t *testing.T) {
	points := Points{X: Column{3, -3, 0, 9}, Y: Column{4, 4, 0, 1}}
	masks := make([]uint64, 2)
	outOfView := Rings(&points, 4, &Cone{AxisX: 1, MinCos: 0.5}, []float32{24, 25}, masks)
	if got := [3]uint64{masks[0] & 15, masks[1] & 15, outOfView & 15}; got != [3]uint64{0b0100, 0b0111, 0b0010} {
		t.Fatalf("got %04b", got)
	}
}
