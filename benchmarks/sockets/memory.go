package main

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// A sample is the process's memory at one time.
type sample struct {
	Seconds int `json:"seconds"`
	// Heap includes any garbage since the last collection.
	Heap       float64 `json:"heap_mib"`
	Goroutines int     `json:"goroutines"`
}

func takeSample(start time.Time) sample {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return sample{int(time.Since(start).Round(time.Second).Seconds()), float64(heap[0].Value.Uint64()>>10) / 1024, runtime.NumGoroutine()}
}

func liveSample(start time.Time) sample {
	runtime.GC()
	return takeSample(start)
}

// flat reports whether a later sample is within a tenth of an earlier one, give
// or take what a few connections that are closing hold.
func flat(earlier, later sample) bool {
	return later.Heap <= 1.1*earlier.Heap+0.5 && later.Goroutines <= earlier.Goroutines*11/10+10
}
