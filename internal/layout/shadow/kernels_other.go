//go:build !amd64 || purego

package shadow

const hasKernels = false

func movesKernel(*usualMoveArgs, []BatchItem) int { return 0 }

func stampsKernel(*uint64, int, uint64, uint64) (mask, before, after uint64) { return 0, 0, 0 }
