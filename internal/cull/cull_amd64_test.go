//go:build !purego

package cull

import "golang.org/x/sys/cpu"

// vectorKernels returns those that this processor can run.
func vectorKernels() (kernels []kernel) {
	if cpu.X86.HasAVX2 {
		kernels = append(kernels, kernel{"AVX2", cullAVX2})
	}
	if cpu.X86.HasAVX512F {
		kernels = append(kernels, kernel{"AVX-512", cullAVX512})
	}
	return kernels
}
