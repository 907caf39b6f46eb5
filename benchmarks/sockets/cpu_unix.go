//go:build unix

package main

import (
	"syscall"
	"time"
)

// cpuTime returns what this process has used, the kernel's work for it included.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // only bad arguments fail
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
