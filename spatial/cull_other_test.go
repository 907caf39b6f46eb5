//go:build !amd64 || purego

package spatial

func vectorKernels() []kernel { return nil }
