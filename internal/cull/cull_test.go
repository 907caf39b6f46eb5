package cull

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/property"
	"github.com/repgraph/repgraph/spatial"
)

type kernel struct {
	name string
	cull func(*Points, *Column, int, *Probe) uint64
}

func number() *rapid.Generator[float32] {
	inf := float32(math.Inf(1))
	return rapid.OneOf(
		rapid.Float32Range(-200, 200),
		rapid.Map(rapid.IntRange(-5, 5), func(i int) float32 { return float32(i) }),
		rapid.Map(rapid.Uint32(), math.Float32frombits),
		rapid.SampledFrom([]float32{float32(math.NaN()), inf, -inf, math.MaxFloat32, math.SmallestNonzeroFloat32, math.Float32frombits(1 << 31)}),
	)
}

func wantKernelsAgree(t *rapid.T, points *Points, radii *Column, from *Probe) {
	n := rapid.IntRange(0, Lanes).Draw(t, "n")
	want := WithinPortable(points, radii, n, from)
	for _, k := range append(vectorKernels(), kernel{"Within", Within}) {
		if got := k.cull(points, radii, n, from) & (1<<n - 1); got != want {
			t.Fatalf("%s gives %064b, the portable kernel %064b", k.name, got, want)
		}
	}
}

func drawScene(t *rapid.T, number *rapid.Generator[float32]) (points Points, radii Column, from Probe) {
	for _, c := range []*Column{&points.X, &points.Y, &points.Z, &radii} {
		copy(c[:], rapid.SliceOfN(number, Lanes, Lanes).Draw(t, "column"))
	}
	p, weight := rapid.SliceOfN(number, 4, 4).Draw(t, "probe"), rapid.SampledFrom([]float32{1, 0})
	return points, radii, Probe{p[0], p[1], p[2], weight.Draw(t, "y"), weight.Draw(t, "z"), p[3]}
}

func TestKernelsAgreeOnAnyNumbers(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		points, radii, from := drawScene(t, number())
		wantKernelsAgree(t, &points, &radii, &from)
	})
}

func TestKernelsRoundAlikeAtTheVeryEdge(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		points, radii, from := drawScene(t, rapid.Map(rapid.Int32Range(-1e6, 1e6), func(i int32) float32 { return float32(i) / 777 }))
		from.Pad = 0
		for i := range radii {
			d := spatial.Vec3{
				X: float64(points.X[i] - from.X),
				Y: float64((points.Y[i] - from.Y) * from.WeightY),
				Z: float64((points.Z[i] - from.Z) * from.WeightZ),
			}
			radii[i] = float32(d.Length())
		}
		wantKernelsAgree(t, &points, &radii, &from)
	})
}

func TestWithinIsInclusiveAndHeedsWeightsPadAndCount(t *testing.T) {
	points := Points{X: Column{3, 3, 0, 0, float32(math.NaN())}, Y: Column{4, 4}, Z: Column{0, 1, 9}}
	radii := Column{5, 5, 5, -1, 5}
	for _, c := range []struct {
		from Probe
		n    int
		want uint64
	}{
		{Probe{WeightY: 1, WeightZ: 1}, 5, 0b00001},
		{Probe{WeightY: 1}, 5, 0b00111},
		{Probe{WeightY: 1, WeightZ: 1, Pad: 1}, 5, 0b01011},
		{Probe{WeightY: 1}, 2, 0b11},
		{Probe{}, -1, 0},
		{Probe{Pad: 9}, 99, ^uint64(0b10000)},
	} {
		if got := Within(&points, &radii, c.n, &c.from); got != c.want {
			t.Errorf("%d points from %+v: got %b, want %b", c.n, c.from, got, c.want)
		}
	}
}

func BenchmarkWithin(b *testing.B) {
	var points Points
	var radii Column
	for i := range radii {
		points.X[i], points.Y[i], radii[i] = float32(i*37%300), float32(i*91%300), 150
	}
	from := Probe{WeightY: 1, WeightZ: 1}
	for _, k := range append(vectorKernels(), kernel{"portable", WithinPortable}) {
		b.Run(k.name, func(b *testing.B) {
			for b.Loop() {
				k.cull(&points, &radii, Lanes, &from)
			}
		})
	}
}
