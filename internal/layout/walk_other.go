//go:build !amd64 || purego

package layout

const hasWalkKernel = false

func walkKernel(*walk, []RunItem) int { return 0 }
