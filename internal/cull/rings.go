package cull

import "math"

// A Cone is a viewer with its field of view.
type Cone struct {
	X, Y, Z float32
	// AxisX, AxisY and AxisZ are where it looks, at length 1.
	AxisX, AxisY, AxisZ float32
	// MinCos is the cosine of the widest angle from the axis that is in view.
	MinCos float32
}

// Rings measures the first n points from a viewer. For each squared radius, it sets
// the mask of the same index to the points that are no further. It returns the points
// that are out of view. The bits past the first n mean nothing.
func Rings(points *Points, n int, from *Cone, radiiSq []float32, masks []uint64) (outOfView uint64) {
	return vectorRings(points, min(max(n, 0), Lanes), from, radiiSq, masks[:len(radiiSq)])
}

// RingsPortable is [Rings] with no assembly. It rounds after every operation, as
// the vector kernel does.
func RingsPortable(points *Points, n int, from *Cone, radiiSq []float32, masks []uint64) (outOfView uint64) {
	clear(masks[:len(radiiSq)])
	for i := range min(n, Lanes) {
		dx, dy, dz := points.X[i]-from.X, points.Y[i]-from.Y, points.Z[i]-from.Z
		distanceSq := float32(dx*dx) + float32(dy*dy) + float32(dz*dz)
		ahead := float32(dx*from.AxisX) + float32(dy*from.AxisY) + float32(dz*from.AxisZ)
		if ahead < from.MinCos*float32(math.Sqrt(float64(distanceSq))) {
			outOfView |= 1 << i
		}
		for ring, radiusSq := range radiiSq {
			if distanceSq <= radiusSq {
				masks[ring] |= 1 << i
			}
		}
	}
	return outOfView
}
