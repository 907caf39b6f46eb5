package spatial

import (
	"iter"

	"github.com/tidwall/rtree"
)

// A Tree finds the items whose boxes overlap another box. The zero Tree is
// empty and ready. Several goroutines may search it while none changes it.
type Tree[T comparable] struct {
	// Up is the axis along which items are not indexed, only tested. It affects
	// speed alone, and must not change while the tree holds anything.
	Up Up

	index rtree.RTreeG[leaf[T]]
	boxes map[T]Box // the index deletes an item only when given its exact box
}

type leaf[T comparable] struct {
	item T
	box  Box
}

// Len returns how many items the tree holds.
func (t *Tree[T]) Len() int { return t.index.Len() }

// Set adds an item, or moves it. The box may be infinite. If it has a NaN or is
// inside out, Set changes nothing and returns false.
func (t *Tree[T]) Set(item T, box Box) bool {
	if !box.Overlaps(box) {
		return false
	}
	t.Delete(item)
	if t.boxes == nil {
		t.boxes = map[T]Box{}
	}
	t.boxes[item] = box
	t.index.Insert(t.corner(box.Min), t.corner(box.Max), leaf[T]{item, box})
	return true
}

// Delete removes an item, if it is there.
func (t *Tree[T]) Delete(item T) {
	if box, ok := t.boxes[item]; ok {
		delete(t.boxes, item)
		t.index.Delete(t.corner(box.Min), t.corner(box.Max), leaf[T]{item, box})
	}
}

// Search yields the items that overlap a box, with their own boxes. The same
// history of changes gives the same order. The loop must not change the tree.
func (t *Tree[T]) Search(box Box) iter.Seq2[T, Box] {
	return func(yield func(T, Box) bool) {
		t.index.Search(t.corner(box.Min), t.corner(box.Max), func(_, _ [2]float64, l leaf[T]) bool {
			return !l.box.Overlaps(box) || yield(l.item, l.box)
		})
	}
}

// corner is finite, because the index compares areas.
func (t *Tree[T]) corner(p Vec3) [2]float64 {
	x, y := t.Up.Ground(p)
	return [2]float64{min(max(x, -MaxCoordinate), MaxCoordinate), min(max(y, -MaxCoordinate), MaxCoordinate)}
}
