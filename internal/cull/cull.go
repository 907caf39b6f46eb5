// Package cull has the kernels that test 64 distances at once, in Go and in assembly.
package cull

// Lanes is how many points one call of [Within] tests.
const Lanes = 64

// A Column holds one number for each of 64 points.
type Column [Lanes]float32

// Points are 64 positions, stored by column as offsets from some nearby origin.
type Points struct{ X, Y, Z Column }

// A Probe is the point that [Within] measures from.
type Probe struct {
	X, Y, Z float32
	// WeightY and WeightZ scale those axes: 1 measures along one, 0 ignores it.
	WeightY, WeightZ float32
	// Pad is added to every radius.
	Pad float32
}

// Within returns a bit for each of the first n points that is no further from the
// probe than its radius. It uses the widest vector instructions the processor
// has, and gives the same bits on all of them.
func Within(points *Points, radii *Column, n int, from *Probe) uint64 {
	n = min(max(n, 0), Lanes)
	return vector(points, radii, n, from) & (1<<n - 1)
}

// WithinPortable is [Within] with no assembly. It rounds after every
// operation, as the vector kernels do.
func WithinPortable(points *Points, radii *Column, n int, from *Probe) (mask uint64) {
	for i := range min(n, Lanes) {
		dx := points.X[i] - from.X
		dy := float32((points.Y[i] - from.Y) * from.WeightY)
		dz := float32((points.Z[i] - from.Z) * from.WeightZ)
		radius := radii[i] + from.Pad
		var in uint64
		if float32(dx*dx)+float32(dy*dy)+float32(dz*dz) <= radius*radius && radius >= 0 {
			in = 1
		}
		mask |= in << i
	}
	return mask
}
