//go:build !purego

package layout

import "golang.org/x/sys/cpu"

var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// walkKernel commits items for as long as their moves are usual, and returns how
// many that is.
//
//go:noescape
func walkKernel(w *walk, items []RunItem) int

// stampsKernel is changedAfter for 4×fours stamps, of which the hidden ones count
// as zero. It returns the mask, the latest stamp outside it and the earliest in it.
// It compares signed numbers, so base must be below 1<<63.
//
//go:noescape
func stampsKernel(stamps *uint64, fours int, base, visible uint64) (mask, before, after uint64)
