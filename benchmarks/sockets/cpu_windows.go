package main

import (
	"syscall"
	"time"
)

// cpuTime returns what this process has used, the kernel's work for it included.
func cpuTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()                               // it is a constant
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // only bad arguments fail
	span := func(t syscall.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return span(kernel) + span(user)
}
