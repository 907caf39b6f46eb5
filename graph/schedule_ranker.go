package graph

import (
	"math"
	"slices"
)

// A ranker orders items by priority without comparing them with each other. It
// distributes them into buckets, and does so again only for the buckets that are both
// crowded and near the front.
type ranker struct {
	priorities   []float32
	order, spare []int32
}

func (r *ranker) reset()        { r.priorities = r.priorities[:0] }
func (r *ranker) add(p float32) { r.priorities = append(r.priorities, p) }

// rank returns the indexes of the items, lowest priority first. Past the first
// so many, the order is only rough.
func (r *ranker) rank(wanted int) []int32 {
	n := len(r.priorities)
	r.order, r.spare = slices.Grow(r.order[:0], n)[:n], slices.Grow(r.spare[:0], n)[:n]
	first := 0
	for i, p := range r.priorities {
		r.order[i] = int32(i)
		if p == topPriority {
			r.order[i], r.order[first] = r.order[first], int32(i)
			first++
		}
	}
	const depth = 3
	r.distribute(r.order[first:], wanted, depth)
	return r.order
}

func (r *ranker) distribute(items []int32, wanted, depth int) {
	const (
		buckets = 128
		// Priorities closer than this are a tie: a fiftieth of a frame's wait.
		resolution = 1e-3
	)
	low, high := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	for _, i := range items {
		if p := r.priorities[i]; p < low {
			low = p
		}
		if p := r.priorities[i]; p > high {
			high = p
		}
	}
	if len(items) < 2 || high-low < resolution {
		return
	}
	scale := (buckets - 1) / (high - low)
	bucketOf := func(i int32) int { return int((r.priorities[i]-low)*scale) % buckets }
	var ends [buckets + 1]int32
	for _, i := range items {
		ends[bucketOf(i)+1]++
	}
	for b := range buckets {
		ends[b+1] += ends[b]
	}
	for _, i := range items {
		b := bucketOf(i)
		r.spare[ends[b]] = i
		ends[b]++
	}
	copy(items, r.spare)

	// A bucket wider than a frame's wait may hide an order that matters.
	if depth == 1 || (high-low)/buckets < 50*resolution {
		return
	}
	for b, start := 0, int32(0); b < buckets && int(start) < wanted; b++ {
		if ends[b]-start > 1 {
			r.distribute(items[start:ends[b]], wanted-int(start), depth-1)
		}
		start = ends[b]
	}
}
