//go:build !amd64 || purego

package cull

func vector(points *Points, radii *Column, n int, from *Probe) uint64 {
	return WithinPortable(points, radii, n, from)
}
