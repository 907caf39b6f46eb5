package loadtest

import (
	"math/bits"
	"time"
)

// A histogram counts times in buckets that are at most 1/32 wider than their start.
type histogram struct {
	buckets [64 << fineBits]uint64
	count   uint64
	most    time.Duration
}

const fineBits = 5

func (h *histogram) add(d time.Duration) {
	d = max(d, 0)
	shift := max(bits.Len64(uint64(d))-fineBits-1, 0)
	h.buckets[shift<<fineBits+int(d>>shift)]++
	h.count++
	h.most = max(h.most, d)
}

// percentile returns the end of the bucket that has it.
func (h *histogram) percentile(percent uint64) time.Duration {
	var seen uint64
	for i, count := range h.buckets[:] {
		seen += count
		if seen*100 >= h.count*percent {
			shift := max(i>>fineBits-1, 0)
			return min(time.Duration(i-shift<<fineBits+1)<<shift-1, h.most)
		}
	}
	return h.most
}

func (h *histogram) spread() Spread {
	return Spread{Samples: h.count, Median: h.percentile(50), P99: h.percentile(99), Max: h.most}
}
