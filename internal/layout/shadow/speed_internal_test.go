package shadow

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/property"
)

func TestSpeedCoversAllThatMovedWithinItsHorizon(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		limits := rapid.SampledFrom([]stepLimits{pointLimits(), {1 << 24, 1 << 24}, {1, 0}}).Draw(t, "limits")
		var bound speedBound
		steps, step := make([]uint64, 1+maxHorizon), uint64(1) // how far it went in each frame
		for range 100 {
			if r.IntN(8) == 0 {
				step = r.Uint64N(2*uint64(limits.longest)>>r.IntN(12) | 1)
			}
			gap := []int{1, 1, 1, 1, 1, 1, 2, r.IntN(40)}[r.IntN(8)]
			steps = append(steps, make([]uint64, gap)...)
			steps[len(steps)-1] += step
			bound.take(step, uint64(gap), limits)

			var distance uint64
			for frames := 1; frames <= int(bound.horizon); frames++ {
				distance += steps[len(steps)-frames]
				if distance > bound.speed.over(uint64(frames)) {
					t.Fatalf("it went %d in %d frames, with a bound of %+v", distance, frames, bound)
				}
			}
		}
	})
}

func TestSpeedComesDownToThatOfASlowerWalk(t *testing.T) {
	var bound speedBound
	bound.take(1000, 1, pointLimits())
	for range 10 * maxHorizon {
		bound.take(3, 1, pointLimits())
	}
	if got := bound.speed.over(1); got != 3 || bound.horizon != maxHorizon {
		t.Errorf("the bound is %d a frame, for %d frames", got, bound.horizon)
	}
}

func (b *speedBound) take(step, gap uint64, limits stepLimits) {
	if b.isJump(step, gap, limits) {
		*b = speedBound{}
	} else {
		b.advance(step, gap)
	}
}
