package benchmarks_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/spatial"
)

// An item is one actor's enter on one of ten clients, which join together and have
// all the actors in range. At the default bandwidth, most enters wait for many frames.
func BenchmarkScalingJoins(b *testing.B) {
	const clients, bandwidth, side = 10, 100_000, 100
	atTwoSizes(b, 5_000, func(m *meter, n int) {
		for m.loop() {
			a, dice := newArena(m), rand.New(rand.NewPCG(1, 2))
			for range n {
				a.spawn(spatial.Vec3{X: dice.Float64() * side, Y: dice.Float64() * side})
			}
			a.dial(clients)
			a.until(func() bool { return len(a.conns) == clients }, a.frame)
			a.timedFrame(clients*n, func() {
				for _, c := range a.conns {
					m.must(c.SetBandwidth(bandwidth))
					a.stand(c, here)
				}
			})
			a.until(func() bool {
				return !slices.ContainsFunc(a.players, func(p *player) bool { return p.Stats().Replicas < n })
			}, a.timedWait)
		}
	})
}
