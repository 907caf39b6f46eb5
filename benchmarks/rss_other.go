//go:build !unix

package benchmarks

func peakRSS() float64 { return 0 }
