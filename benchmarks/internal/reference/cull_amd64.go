package reference

import "golang.org/x/sys/cpu"

func hasVector() bool { return cpu.X86.HasAVX2 }

// cullVector is cullPortable in AVX2. It rounds n up to a multiple of 8.
//
//go:noescape
func cullVector(b *block, n int, x, y, z float32) uint64
