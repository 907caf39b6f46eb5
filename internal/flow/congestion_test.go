package flow

import (
	"testing"
	"time"
)

// goodput ranges for d, and returns the bytes a second that reached b.
func (p *pair) goodput(d time.Duration) int {
	before := p.b.bytesAccepted
	p.run(d)
	return (p.b.bytesAccepted - before) / int(d.Seconds())
}

func TestLightLossAndPollingNoiseNeverThrottle(t *testing.T) {
	for seed, demand := range []int{3000, 30_000, 300_000} {
		p := newPair(t, uint64(seed), path{loss: 0.05, delay: 40 * ms, jitter: frame})
		p.a.demand = demand
		for range 120 * 30 {
			p.run(frame)
			if p.a.Rate() != 0 {
				t.Fatalf("sending %d B/s was throttled to %d", demand, p.a.Rate())
			}
		}
	}
}

func TestStallOfOursDoesNotThrottle(t *testing.T) {
	p := newPair(t, 1, path{delay: 50 * ms})
	p.a.demand = 50_000
	for range 10 {
		p.run(time.Second + frame)
		p.a.paused = true
		p.run(600 * ms)
		p.a.paused = false
		p.run(frame)
		if p.a.Rate() != 0 {
			t.Fatalf("throttled to %d", p.a.Rate())
		}
	}
}

func TestRateFindsABottleneckAndRecoversWhenItGoes(t *testing.T) {
	const capacity = 100_000
	for name, buffer := range map[string]time.Duration{"deep queue": 3 * time.Second, "shallow queue": 50 * ms} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t, 1, path{delay: 30 * ms})
			p.a.demand = 4 * capacity
			p.run(2 * time.Second)
			p.a.path.capacity, p.a.path.buffer = capacity, buffer
			p.run(15 * time.Second)

			before, worst, sum := p.a.Stats(), time.Duration(0), 0
			for range 60 {
				sum += p.goodput(time.Second)
				worst = max(worst, p.a.RTT())
			}
			after := p.a.Stats()
			loss := float64(after.PacketsLost-before.PacketsLost) / float64(after.PacketsSent-before.PacketsSent)
			t.Logf("goodput %d B/s, worst round trip %v, loss %.3f", sum/60, worst, loss)
			if sum/60 < capacity*7/10 || worst > 700*ms || loss > 0.2 {
				t.Fail()
			}

			p.a.path.capacity = 0
			p.runUntil(12*time.Second, func() bool { return p.a.Rate() == 0 })
		})
	}
}

func TestHeavyRandomLossLeavesAUsefulRate(t *testing.T) {
	p := newPair(t, 1, awful())
	p.a.demand = 100_000
	p.run(20 * time.Second)
	got := p.goodput(time.Minute)
	t.Logf("goodput %d B/s", got)
	if got < usualFloor*7/10 || p.a.Rate() < usualFloor {
		t.Fatalf("rate %d", p.a.Rate())
	}
}

func TestLongerRouteIsNotTakenForAQueueForEver(t *testing.T) {
	p := newPair(t, 1, path{delay: 20 * ms})
	p.a.demand = 50_000
	p.run(3 * time.Second)
	p.a.path.delay = 220 * ms
	p.runUntil(3*time.Second, func() bool { return p.a.Rate() != 0 })
	p.runUntil(40*time.Second, func() bool { return p.a.Rate() == 0 })
}

func TestPeerThatStopsAckingGetsTheFloorUntilItReturns(t *testing.T) {
	for _, demand := range []int{300, 500_000} {
		p := newPair(t, 1, path{delay: 30 * ms})
		p.a.demand = demand
		p.run(2 * time.Second)
		p.b.paused = true
		p.runUntil(2*time.Second, func() bool { return p.a.Rate() == usualFloor })
		p.run(4 * time.Second)
		p.b.paused = false
		p.runUntil(12*time.Second, func() bool { return p.a.Rate() == 0 })
	}
}
