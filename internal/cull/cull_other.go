//go:build !amd64 || purego

package cull

func vector(points *Points, radii *Column, n int, from *Probe) uint64 {
	return WithinPortable(points, radii, n, from)
}

func vectorRings(points *Points, n int, from *Cone, radiiSq []float32, masks []uint64) uint64 {
	return RingsPortable(points, n, from, radiiSq, masks)
}
