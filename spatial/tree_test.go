package spatial

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"
)

func TestTreeAgreesWithBruteForce(t *testing.T) {
	for _, up := range []Up{UpZ, UpY} {
		r := rand.New(rand.NewPCG(1, uint64(up)))
		box := func() Box {
			point := func(n int) Vec3 { return Vec3{float64(r.IntN(n)), float64(r.IntN(n)), float64(r.IntN(n))} }
			switch r.IntN(30) {
			case 0:
				return Box{}.Grow(math.Inf(1))
			case 1:
				return Around(point(3).Scale(MaxCoordinate), point(2))
			case 2, 3, 4:
				return Box{}
			}
			return Around(point(200), point(30))
		}
		tree, boxes := Tree[int]{Up: up}, map[int]Box{}
		for range 3000 {
			if item := r.IntN(500); r.IntN(3) == 0 {
				tree.Delete(item)
				delete(boxes, item)
			} else {
				boxes[item] = box()
				tree.Set(item, boxes[item])
			}
			query, want := box(), maps.Clone(boxes)
			maps.DeleteFunc(want, func(_ int, b Box) bool { return !b.Overlaps(query) })
			if got := maps.Collect(tree.Search(query)); !maps.Equal(got, want) || tree.Len() != len(boxes) {
				t.Fatalf("%v finds %d of %d items, want %d of %d", query, len(got), tree.Len(), len(want), len(boxes))
			}
		}
	}
}

func TestTreeRefusesNaNAndInsideOutBoxes(t *testing.T) {
	var tree Tree[string]
	tree.Set("a", Box{})
	for _, bad := range []Box{{Max: Vec3{X: math.NaN()}}, {Min: Vec3{Z: 1}}} {
		if tree.Set("a", bad) || tree.Set("b", bad) {
			t.Errorf("%v was accepted", bad)
		}
	}
	if got := maps.Collect(tree.Search(Box{})); !maps.Equal(got, map[string]Box{"a": {}}) {
		t.Errorf("the tree holds %v", got)
	}
}

func TestSearchDoesNotAllocateAndCanStopEarly(t *testing.T) {
	var tree Tree[int]
	for i := range 200 {
		tree.Set(i, Box{})
	}
	found := 0
	allocations := testing.AllocsPerRun(9, func() {
		for range tree.Search(Box{}) {
			found++
			break
		}
	})
	if allocations != 0 || found != 10 {
		t.Errorf("10 searches found %d items, with %g allocations each", found, allocations)
	}
}
