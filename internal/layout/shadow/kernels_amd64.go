//go:build !purego

package shadow

import (
	"golang.org/x/sys/cpu"

	"github.com/repgraph/repgraph/internal/layout"
)

var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// movesKernel commits items for as long as their moves are usual, and returns how
// many that is.
//
//go:noescape
func movesKernel(w *usualMoveArgs, items []BatchItem) int

// stampsKernel is changedAfter for 4×fours stamps, of which the hidden ones count
// as zero. It returns the mask, the latest stamp outside it and the earliest in it.
// It compares signed numbers, so baseline must be below 1<<63.
//
//go:noescape
func stampsKernel(stamps *uint64, fours int, baseline, visible uint64) (mask, before, after uint64)

// widthCodeBits lets the assembly see the constant.
const widthCodeBits = layout.WidthCodeBits //nolint:unused // the linter does not read assembly
