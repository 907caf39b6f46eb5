package nodes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// MaxBuckets is the highest [FrequencyBucketsConfig.Buckets].
const MaxBuckets = 1024

// FrequencyBucketsConfig describes a [FrequencyBuckets].
type FrequencyBucketsConfig struct {
	_ [0]func()

	// Buckets is how many there are, and so the period in frames. Zero means 3.
	Buckets int
	// Cull applies each actor's distance test. By default all are relevant.
	Cull bool
}

// FrequencyBuckets splits its actors evenly over buckets, and updates one
// bucket in each frame.
type FrequencyBuckets struct{ buckets []*graph.List }

// NewFrequencyBuckets returns an empty node.
func NewFrequencyBuckets(g *graph.Graph, config FrequencyBucketsConfig) (*FrequencyBuckets, error) {
	if config.Buckets < 0 || config.Buckets > MaxBuckets {
		return nil, fmt.Errorf("%w: %d buckets; use 1 to %d", graph.ErrInvalid, config.Buckets, MaxBuckets)
	}
	buckets := make([]*graph.List, cmp.Or(config.Buckets, 3))
	for i := range buckets {
		buckets[i] = g.NewList(graph.ListConfig{Cull: config.Cull, Period: len(buckets), Phase: i})
	}
	return &FrequencyBuckets{buckets}, nil
}

func byLen(a, b *graph.List) int { return a.Len() - b.Len() }

// Add puts an actor in the emptiest bucket.
func (n *FrequencyBuckets) Add(a graph.Actor) {
	if !n.holds(a) {
		slices.MinFunc(n.buckets, byLen).Add(a)
	}
}

func (n *FrequencyBuckets) holds(a graph.Actor) bool {
	return slices.ContainsFunc(n.buckets, func(b *graph.List) bool { return b.Has(a) })
}

// Remove takes an actor out of the node.
func (n *FrequencyBuckets) Remove(a graph.Actor) {
	for _, b := range n.buckets {
		b.Remove(a)
	}
}

// Prepare evens out what removals have left uneven.
func (n *FrequencyBuckets) Prepare() {
	for {
		fullest, emptiest := slices.MaxFunc(n.buckets, byLen), slices.MinFunc(n.buckets, byLen)
		surplus := byLen(fullest, emptiest) / 2
		if surplus == 0 {
			return
		}
		for a := range fullest.All() {
			fullest.Remove(a)
			emptiest.Add(a)
			surplus--
			if surplus == 0 {
				break
			}
		}
	}
}

// Gather implements [graph.Node].
func (n *FrequencyBuckets) Gather(v *graph.View) {
	for _, b := range n.buckets {
		v.Add(b)
	}
	v.Steady()
}

// Len returns how many actors the node holds.
func (n *FrequencyBuckets) Len() (total int) {
	for _, b := range n.buckets {
		total += b.Len()
	}
	return total
}

// Culls implements [graph.Culler].
func (n *FrequencyBuckets) Culls() bool { return n.buckets[0].Culls() }

// Close empties the node.
func (n *FrequencyBuckets) Close() {
	for _, b := range n.buckets {
		b.Clear()
	}
}
