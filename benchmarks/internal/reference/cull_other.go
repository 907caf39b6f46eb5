//go:build !amd64

package reference

func hasVector() bool { return false }

func cullVector(b *block, n int, x, y, z float32) uint64 { return cullPortable(b, n, x, y, z) }
