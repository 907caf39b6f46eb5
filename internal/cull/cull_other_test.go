//go:build !amd64 || purego

package cull

func vectorKernels() []kernel { return nil }
