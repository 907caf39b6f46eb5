//go:build !(amd64 || arm64) || purego

package prefetch

import "unsafe"

func bytes(unsafe.Pointer, uintptr) {}

func indexed(unsafe.Pointer, uintptr, unsafe.Pointer, uintptr, int) {}
