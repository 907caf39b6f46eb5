package spatial

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/property"
)

func TestBorderBelongsToTheCellAboveIt(t *testing.T) {
	for p, want := range map[Vec3]Cell{{0, 0, 7}: {0, 0}, {-0.001, 10, 0}: {-1, 1}, {-10, 9.999, 0}: {-1, 0}, {1e10, -1e10, 0}: {1e9, -1e9}} {
		if got := (Grid{CellSize: 10}).CellAt(p); got != want {
			t.Errorf("%v is in %v, want %v", p, got, want)
		}
		if got := (Grid{10, UpY}).CellAt(Vec3{p.X, p.Z, p.Y}); got != want {
			t.Errorf("with y up, %v is in %v, want %v", p, got, want)
		}
	}
}

func TestNearYieldsOnceEachCellInReachAndNoneFarOut(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		g := Grid{rapid.Float64Range(0.01, 1000).Draw(t, "size"), Up(rapid.IntRange(0, 1).Draw(t, "up"))}
		coordinate := rapid.OneOf(rapid.Float64Range(-1e7, 1e7), rapid.Map(rapid.IntRange(-9, 9), func(i int) float64 { return float64(i) * g.CellSize }))
		p := Vec3{coordinate.Draw(t, "x"), coordinate.Draw(t, "y"), coordinate.Draw(t, "z")}
		radius := rapid.Float64Range(0, 6).Draw(t, "cells") * g.CellSize
		near, home, seen := slices.Collect(g.Near(p, radius)), g.CellAt(p), 0
		for dx := int64(-8); dx <= 8; dx++ {
			for dy := int64(-8); dy <= 8; dy++ {
				c := Cell{home.X + dx, home.Y + dy}
				distance, yielded, touches := g.Bounds(c).Nearest(p).Sub(p).Length(), slices.Contains(near, c), g.Touches(c, p, radius)
				if distance <= radius && !touches || touches && !yielded || yielded && distance > radius+g.CellSize/100 {
					t.Fatalf("%v is %g away, of %g; it touches: %v, is yielded: %v", c, distance, radius, touches, yielded)
				}
				if yielded {
					seen++
				}
			}
		}
		if seen != len(near) {
			t.Fatalf("%d cells were yielded, but only %d different ones nearby", len(near), seen)
		}
	})
}
