package bucket

import (
	"testing"
	"time"
)

var tenASecond = Limit{PerSecond: 10, Burst: 2 * time.Second}

// room fills the bucket, and returns how many units that took.
func room(b *Bucket, now time.Duration) int {
	n := 0
	for b.Take(tenASecond, 1, now) {
		n++
	}
	return n
}

func TestABucketTakesItsBurstAndThenItsRate(t *testing.T) {
	var b Bucket
	for _, step := range []struct {
		now  time.Duration
		want int
	}{{0, 20}, {time.Second, 10}, {1050 * time.Millisecond, 0}, {1100 * time.Millisecond, 1}, {time.Hour, 20}} {
		if got := room(&b, step.now); got != step.want {
			t.Errorf("at %v there is room for %d, want %d", step.now, got, step.want)
		}
	}
}

func TestAStepBackOfTheClockCountsAsNoTime(t *testing.T) {
	var b Bucket
	b.Take(tenASecond, 5, time.Hour)
	if got := room(&b, -time.Hour); got != 15 {
		t.Errorf("after the step there is room for %d, want 15", got)
	}
	if got := room(&b, -time.Hour+time.Second); got != 10 {
		t.Errorf("a second later there is room for %d, want 10", got)
	}
}

func TestAskingAndBeingRefusedTakeNothing(t *testing.T) {
	var b Bucket
	if !b.Fits(tenASecond, 20, 0) || b.Fits(tenASecond, 21, 0) || b.Take(tenASecond, 21, 0) {
		t.Error("an empty bucket must fit exactly 20")
	}
	if got := room(&b, 0); got != 20 {
		t.Errorf("there is room for %d, want 20", got)
	}
}

func TestTheZeroLimitTakesEverything(t *testing.T) {
	var b Bucket
	if !b.Take(Limit{}, 1<<30, 0) || !b.Fits(Limit{}, 1<<30, 0) {
		t.Error("refused")
	}
}
