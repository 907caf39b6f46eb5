//go:build !amd64 || purego

package shadow

const hasKernels = false

func positionKernel(*kernelArgs, []Item, uint64, uint64) int { return 0 }

func angleKernel(*kernelArgs, []Item, uint64, uint64) int { return 0 }
