package loadtest

import (
	"testing"
	"time"
)

func TestPercentilesAreAtMostABucketTooHigh(t *testing.T) {
	for unit := time.Duration(1); unit < time.Hour; unit *= 7 {
		var h histogram
		for i := range time.Duration(100) {
			h.add((i + 1) * unit)
		}
		near := func(got, want time.Duration) bool { return got >= want && got <= want+want/32 }
		if s := h.spread(); !near(s.Median, 50*unit) || !near(s.P99, 99*unit) || s.Max != 100*unit {
			t.Errorf("in units of %d: %d, %d and %d", unit, s.Median, s.P99, s.Max)
		}
	}
}
