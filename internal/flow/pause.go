package flow

import "time"

// pausedRate is the rate of a connection with no link. Zero would mean no limit.
const pausedRate = 1

// Pause is for a connection whose link has dropped. Every packet in doubt is settled as lost.
// Until [Conn.Resume], messages wait in their queue, the peer cannot time out, and the
// caller must send and accept no packet.
func (c *Conn) Pause() {
	for c.out.settled < c.out.last {
		c.out.settled++
		if r := c.out.at(c.out.settled); r.is(packetHasChunks) {
			c.reliable.settled(c.out.settled, r.is(packetAcked))
			c.summarizeReliable()
		}
	}
	c.paused, c.rate = true, pausedRate
}

// Paused reports whether the connection waits for a new link.
func (c *Conn) Paused() bool { return c.paused }

// Resume goes on over a new link, with a packet due at once. What was learned of the old
// path is forgotten, but for the round trip, which is the best guess that there is.
func (c *Conn) Resume(now time.Duration) {
	t := c.clock.advance(now)
	c.paused, c.rate, c.pause = false, 0, 0
	c.receivedAt, c.timeouts = t, 0
	c.rtt.ackTimeout = firstAckTimeout
	c.reorder = reordering{}
	c.measureAfresh(t)
}

// measureAfresh starts the measurements that the send rate depends on.
func (c *Conn) measureAfresh(now millis) {
	c.epoch = epochStats{end: now + minEpoch, minRTT: noSample}
	c.controller = rateController{start: now, sentBefore: c.bytesOut, floor: usualFloor, lowestRTT: noSample, nextLowestRTT: noSample}
}
