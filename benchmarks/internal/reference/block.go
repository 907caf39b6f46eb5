package reference

import (
	"math/bits"

	"github.com/repgraph/repgraph/benchmarks/workload"
)

// A block is 64 slots of one actor list, stored by column. Each mask has a bit a slot.
// cullVector relies on the first four columns being where they are.
type block struct {
	x, y, z, cullSq       [64]float32
	live, dirty, replaced uint64
	actor                 [64]uint32
	encoded               [64]encoded
}

// encoded is an actor's newest change, written once for all connections.
type encoded struct {
	low8     uint32 // the kindLow8 payload
	odometer uint32 // total distance moved, in quanta; 0 for an actor that never moved
}

// near returns the live slots that are within their cull distance of a viewer.
func (b *block) near(viewer *workload.Body, vector bool) uint64 {
	n := bits.Len64(b.live)
	if vector {
		return b.live & cullVector(b, n, viewer.X, viewer.Y, viewer.Z)
	}
	return b.live & cullPortable(b, n, viewer.X, viewer.Y, viewer.Z)
}

func cullPortable(b *block, n int, x, y, z float32) (mask uint64) {
	for i := range min(n, 64) {
		dx, dy, dz := b.x[i]-x, b.y[i]-y, b.z[i]-z
		var in uint64
		if float32(dx*dx)+float32(dy*dy)+float32(dz*dz) <= b.cullSq[i] {
			in = 1
		}
		mask |= in << i
	}
	return mask
}
