package octree

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/repgraph/repgraph/spatial"
)

// wantSound checks a node's count and links, and that no branch is kept for a few points.
func wantSound(t *testing.T, n *node) (points int) {
	t.Helper()
	points = len(n.points)
	for i := 0; n.children != nil && i < len(n.children); i++ {
		if child := n.children[i]; child != nil {
			points += wantSound(t, child)
			if child.parent != n || n.octantOf(child.cell) != i || !n.contains(child.cell) {
				t.Fatalf("child %d of a node of %d bits is out of place", i, n.bits)
			}
		}
	}
	if points != n.len || points == 0 || n.children != nil && points <= leafSize/2 || len(n.points) > leafSize && n.bits > 0 {
		t.Fatalf("a node of %d bits holds %d points, counts %d, and keeps %d itself", n.bits, points, n.len, len(n.points))
	}
	return points
}

func TestASearchFindsWhatAScanDoes(t *testing.T) {
	for seed, size := range []float64{0, 0.01, 1, 1000, spatial.MaxCoordinate} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		anywhere := func() spatial.Vec3 {
			scale := size / float64(1+999*r.IntN(2)) / 16 // half are in a crowd, and many coincide
			return spatial.Vec3{X: float64(r.IntN(33) - 16), Y: float64(r.IntN(33) - 16), Z: float64(r.IntN(3) - 1)}.Scale(scale)
		}
		var tree Tree
		var spots Spots
		all := map[uint32]spatial.Vec3{}
		for step := range 12_000 {
			number, to, emptying := r.Uint32N(400), anywhere(), step/3000%2 == 1
			switch _, has := all[number]; {
			case has && (emptying || r.IntN(4) == 0):
				tree.Remove(spots, number)
				delete(all, number)
			case has:
				tree.Move(&spots, number, to)
				all[number] = to
			case !emptying:
				tree.Add(&spots, number, to)
				all[number] = to
			}
			if step%20 == 0 {
				wantSameAsScan(t, &tree, all, anywhere(), []float64{0, size / 16, size * r.Float64(), math.Inf(1)}[r.IntN(4)])
			}
		}
	}
}

func wantSameAsScan(t *testing.T, tree *Tree, all map[uint32]spatial.Vec3, centre spatial.Vec3, radius float64) {
	t.Helper()
	got, want := map[uint32]float64{}, map[uint32]float64{}
	tree.Search(centre, radius, func(number uint32, distanceSq float64) { got[number] += 1 + distanceSq })
	for number, at := range all {
		if d := at.Sub(centre); d.Dot(d) <= radius*radius {
			want[number] = 1 + d.Dot(d)
		}
	}
	if !maps.Equal(got, want) || tree.IsEmpty() != (len(all) == 0) {
		t.Fatalf("within %g of %v it finds %d points, and there are %d", radius, centre, len(got), len(want))
	}
	if !tree.IsEmpty() {
		wantSound(t, tree.root)
	}
}
