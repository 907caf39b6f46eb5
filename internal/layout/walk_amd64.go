//go:build !purego

package layout

import "golang.org/x/sys/cpu"

var hasWalkKernel = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// walkKernel commits items for as long as their moves are usual, and returns how
// many that is.
//
//go:noescape
func walkKernel(w *walk, items []RunItem) int
