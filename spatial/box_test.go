package spatial

import (
	"math"
	"testing"
)

func TestBoxIncludesItsFaces(t *testing.T) {
	b := Around(Vec3{1, 2, 3}, Vec3{1, 1, 1})
	if !b.Contains(b.Max) || !b.Encloses(b) || !b.Overlaps(Box{b.Max, b.Max.Scale(2)}) {
		t.Error("a face is left out")
	}
	if past := b.Grow(0.001); b.Contains(past.Max) || b.Encloses(past) || b.Overlaps(Box{past.Max, past.Max}) {
		t.Error("a point past a face is taken in")
	}
	if got, want := b.Nearest(Vec3{-9, 2.5, 9}), (Vec3{0, 2.5, 4}); got != want {
		t.Errorf("the nearest point is %v, want %v", got, want)
	}
}

func TestOnlyOrderedBoxesOfNumbersInRangeAreValid(t *testing.T) {
	for far, want := range map[Vec3]bool{
		{}: true, {X: MaxCoordinate}: true, {X: -1}: false, {Y: math.NaN()}: false, {Z: math.Inf(1)}: false, {Y: MaxCoordinate + 1}: false,
	} {
		if got := (Box{Max: far}).Valid(); got != want {
			t.Errorf("a box from the origin to %v: Valid is %v", far, got)
		}
	}
}
