//go:build unix

package benchmarks

import (
	"runtime"
	"syscall"
)

// peakRSS returns the most bytes that the process has had in memory.
func peakRSS() float64 {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	if runtime.GOOS == "darwin" {
		return float64(usage.Maxrss)
	}
	return float64(usage.Maxrss) * 1024
}
