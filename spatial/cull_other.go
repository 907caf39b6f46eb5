//go:build !amd64 || purego

package spatial

func cull(points *Points, radii *Column, n int, from *Probe) uint64 {
	return cullPortable(points, radii, n, from)
}
