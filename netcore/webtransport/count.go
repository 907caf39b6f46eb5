package webtransport

import (
	"sync/atomic"
	"time"
)

// lateDatagramWait is how long a close notice waits for datagrams that were sent before it.
const lateDatagramWait = 250 * time.Millisecond

// A datagramCount is how many datagrams have been delivered. One goroutine
// adds to it, and another may wait for it.
type datagramCount struct {
	total atomic.Uint32
	grown chan struct{}
}

func newDatagramCount() *datagramCount { return &datagramCount{grown: make(chan struct{}, 1)} }

func (c *datagramCount) add() {
	c.total.Add(1)
	select {
	case c.grown <- struct{}{}:
	default:
	}
}

// await returns once the count has reached sent, or the rest must be lost.
func (c *datagramCount) await(sent uint32) {
	deadline := time.After(lateDatagramWait)
	for c.total.Load() != sent {
		select {
		case <-c.grown:
		case <-deadline:
			return
		}
	}
}
