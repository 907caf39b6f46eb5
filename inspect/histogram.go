package inspect

import (
	"math/bits"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	firstBucket = 62500 * time.Nanosecond
	bucketCount = 13 // each twice the last, so up to 256 ms
)

// A histogram counts durations. Unlike Prometheus's own, it is a plain value, so
// a frame fills several under one lock and they vanish with their world.
type histogram struct {
	buckets [bucketCount + 1]uint64
	sum     time.Duration
}

func (h *histogram) observe(d time.Duration) {
	h.buckets[min(bits.Len64(uint64(max(d-1, 0)/firstBucket)), bucketCount)]++
	h.sum += d
}

func (h *histogram) metric(desc *prometheus.Desc, labels ...string) prometheus.Metric {
	upTo, count := map[float64]uint64{}, uint64(0)
	for i, n := range h.buckets {
		count += n
		if i < bucketCount {
			upTo[(firstBucket << i).Seconds()] = count
		}
	}
	return prometheus.MustNewConstHistogram(desc, count, h.sum.Seconds(), upTo, labels...)
}
