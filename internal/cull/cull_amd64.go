//go:build !purego

package cull

import "golang.org/x/sys/cpu"

func vector(points *Points, radii *Column, n int, from *Probe) uint64 {
	switch {
	case cpu.X86.HasAVX512F:
		return cullAVX512(points, radii, n, from)
	case cpu.X86.HasAVX2:
		return cullAVX2(points, radii, n, from)
	}
	return WithinPortable(points, radii, n, from)
}

func vectorRings(points *Points, n int, from *Cone, radiiSq []float32, masks []uint64) uint64 {
	if cpu.X86.HasAVX2 {
		return ringsAVX2(points, n, from, radiiSq, masks)
	}
	return RingsPortable(points, n, from, radiiSq, masks)
}

// The vector kernels round n up to a whole register, so they may set bits past it.

//go:noescape
func cullAVX2(points *Points, radii *Column, n int, from *Probe) uint64

//go:noescape
func cullAVX512(points *Points, radii *Column, n int, from *Probe) uint64

//go:noescape
func ringsAVX2(points *Points, n int, from *Cone, radiiSq []float32, masks []uint64) uint64
