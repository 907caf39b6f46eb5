//go:build !purego

package shadow

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// itemShift is the logarithm of the size of an [Item].
const itemShift = 6

var _ [1 << itemShift]byte = [unsafe.Sizeof(Item{})]byte{}

//go:noescape
func positionKernel(args *kernelArgs, items []Item, frame, baseline uint64) int

//go:noescape
func angleKernel(args *kernelArgs, items []Item, frame, baseline uint64) int
