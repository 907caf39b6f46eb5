package netcore

import (
	"fmt"
	"time"
)

// Conditions describe a bad network path. They apply to each direction by
// itself, so a round trip takes twice the latency. The zero value is a perfect path.
type Conditions struct {
	_ struct{}

	// Loss is the chance, from 0 to 1, that a packet is dropped.
	Loss float64
	// Duplication is the chance that a packet arrives twice.
	Duplication float64
	// Reordering is the chance that a packet is held back, so that later ones
	// overtake it. It waits 50 ms, and up to the larger of 50 ms and Latency more.
	Reordering float64
	// Latency is the delay one way.
	Latency time.Duration
	// Jitter is the most that is added to the latency, at random. By itself it
	// keeps packets in order.
	Jitter time.Duration
}

// Validate reports a chance outside 0 to 1, or a negative delay.
func (c Conditions) Validate() error {
	for _, chance := range []struct {
		name  string
		value float64
	}{{"loss", c.Loss}, {"duplication", c.Duplication}, {"reordering", c.Reordering}} {
		if !(chance.value >= 0 && chance.value <= 1) {
			return fmt.Errorf("%s is %v; give a chance from 0 to 1, such as 0.2 for 20%%", chance.name, chance.value)
		}
	}
	if c.Latency < 0 || c.Jitter < 0 {
		return fmt.Errorf("latency is %v and jitter is %v; neither may be negative", c.Latency, c.Jitter)
	}
	return nil
}
