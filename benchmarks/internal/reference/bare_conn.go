package reference

import (
	"math/bits"

	"github.com/repgraph/repgraph/benchmarks/workload"
)

// A watch is what one connection remembers of one block.
type watch struct {
	block            *block
	inRange, crossed uint64
	channel          *[64]uint16
}

// A shellActor is a still one that lies within skin of the cull distance.
type shellActor struct {
	x, y, z float32
	watch   uint16
	slot    uint8
	inRange bool
}

// A view is the blocks of one layer that lie around a viewer.
type view struct {
	span    span
	blocks  int
	watches []watch
}

type bareChannel struct {
	actor, closeAt, ackedOdometer uint32
	lists                         int32 // lists that hold the actor in range now
}

// A sent is an update that waits for its ack.
type sent struct {
	channel  uint16
	odometer uint32
}

type bareConn struct {
	id       int
	views    [2]view
	culledAt workload.Body // where the viewer stood when the still layer was last culled
	shell    []shellActor
	channels []bareChannel
	byActor  map[uint32]uint16
	numbers  channelNumbers
	closing  [closeFrames + 2][]uint16
	inFlight [ackDelay][]sent
}

// cullStill culls the still layer afresh, and finds its shell.
func (c *bareConn) cullStill(viewer *workload.Body, vector bool) {
	c.culledAt, c.shell = *viewer, c.shell[:0]
	for i := range c.views[still].watches {
		w := &c.views[still].watches[i]
		b, now := w.block, w.block.near(viewer, vector)
		for rest := now; rest != 0; rest &= rest - 1 {
			slot := bits.TrailingZeros64(rest) & 63
			at := workload.Body{X: b.x[slot], Y: b.y[slot], Z: b.z[slot]}
			if d := at.DistanceSq(viewer); d > (cullDistance-skin)*(cullDistance-skin) {
				in := d <= cullDistance*cullDistance
				c.shell = append(c.shell, shellActor{at.X, at.Y, at.Z, uint16(i), uint8(slot), in})
				if !in {
					now &^= 1 << slot
				}
			}
		}
		w.crossed = now ^ w.inRange
	}
}

// cullShell tests only the still actors that can have crossed the cull distance.
func (c *bareConn) cullShell(viewer *workload.Body) {
	for i := range c.shell {
		s := &c.shell[i]
		at := workload.Body{X: s.x, Y: s.y, Z: s.z}
		if in := at.DistanceSq(viewer) <= cullDistance*cullDistance; in != s.inRange {
			s.inRange = in
			c.views[still].watches[s.watch].crossed |= 1 << s.slot
		}
	}
}

// release starts the closing of the channels that no other list holds.
func (c *bareConn) release(frame uint32, w *watch, slots uint64) {
	for ; slots != 0; slots &= slots - 1 {
		number := w.channel[bits.TrailingZeros64(slots)]
		ch := &c.channels[number]
		ch.lists--
		if ch.lists == 0 {
			ch.closeAt = frame + closeFrames
			due := &c.closing[int(ch.closeAt)%len(c.closing)]
			*due = append(*due, number)
		}
	}
}

func (c *bareConn) closeExpired(frame uint32, out *sink) {
	due := &c.closing[int(frame)%len(c.closing)]
	for _, number := range *due {
		if ch := &c.channels[number]; ch.lists == 0 && ch.closeAt == frame {
			out.header(number, kindClose)
			delete(c.byActor, ch.actor)
			ch.closeAt = 0
			c.numbers.free = append(c.numbers.free, number)
		}
	}
	*due = (*due)[:0]
}
