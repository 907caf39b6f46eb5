//go:build (amd64 || arm64) && !purego

package prefetch

import "unsafe"

// bytes prefetches each cache line that holds any of the n bytes at p.
//
//go:noescape
func bytes(p unsafe.Pointer, n uintptr)

//go:noescape
func indexed(base unsafe.Pointer, size uintptr, records unsafe.Pointer, stride uintptr, n int)
