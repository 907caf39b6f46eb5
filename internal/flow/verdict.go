package flow

import (
	"math"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// Settled returns the packet up to which every verdict is final. It moves in
// [Conn.Tick].
func (c *Conn) Settled() Seq { return c.out.settled }

// Acked reports whether a packet that is not yet released is known to have
// been accepted. A packet settled as lost stays lost, even if it did arrive.
// An ack-only packet settles at once, usually unacked.
func (c *Conn) Acked(seq Seq) bool {
	return seq > c.out.released && seq <= c.out.last && c.out.at(seq).is(packetAcked)
}

// Release forgets the verdicts up to seq, or up to [Conn.Settled] if that is
// less. Even a caller that reads none must release them, to free the window.
func (c *Conn) Release(seq Seq) { c.out.released = max(c.out.released, min(seq, c.out.settled)) }

// Tick settles packets and reviews the send rate. Call it once a frame, after
// accepting that frame's packets. An error is the [netcore.Reason] for dropping
// the peer, usually TimedOut.
func (c *Conn) Tick(now time.Duration) error {
	t := c.clock.advance(now)
	if c.paused {
		return nil
	}
	c.settle(t)
	if int32(t-c.epoch.end) >= 0 {
		c.rate = int32(min(c.controller.review(c.Rate(), &c.epoch, c.bytesOut, t, c.rtt.smoothed()), math.MaxInt32/2))
		c.reorder.relax()
	}
	switch {
	case t-c.receivedAt >= c.timeout:
		return reason(netcore.TimedOut, "nothing heard for %v", c.timeout.duration())
	case c.out.last-c.acked > maxLead:
		return reason(netcore.TimedOut, "none of the last %d packets was acked", maxLead)
	case c.out.last-c.out.released > 2*maxLead:
		return reason(netcore.Overflow, "verdicts are piling up unreleased")
	case c.ready&readyFault != 0:
		return c.reliable.fault
	}
	return nil
}

// takeAcks applies the acks of the peer's newest packet.
func (c *Conn) takeAcks(p *Packet, now millis) {
	if c.out.last-c.acked > maxLead || p.ack < c.acked {
		return // the ack is ambiguous, and Tick is about to end the connection
	}
	if p.ack > c.acked {
		c.acked = p.ack
		if p.ack > c.out.settled { // else it has come too late, as it does through a long queue
			c.timeouts = 0
		}
		if c.out.remembers(p.ack) {
			c.ackedSent = c.out.at(p.ack).sent
			if !p.has(flagHeld) {
				rtt := shortTime(now) - c.ackedSent
				c.rtt.sample(millis(rtt))
				c.epoch.minRTT = min(c.epoch.minRTT, uint16(rtt))
			}
		}
	}
	if c.reorder.suspects != 0 {
		c.reorder.review(p, now)
	}
	var seen uint16
	for seq := max(c.out.settled, p.ack-min(p.ack, p.ackReach())) + 1; seq <= p.ack; seq++ {
		r := c.out.at(seq)
		if r.is(packetAcked) || !p.acks(seq) {
			continue
		}
		r.bits |= packetAcked
		seen |= r.bits
		c.epoch.bytes += uint32(r.bits & packetSizeMask)
		if r.is(packetHasChunks) {
			c.reliable.acked(seq)
		}
	}
	if seen&packetHasChunks != 0 {
		c.summarizeReliable()
	}
}

// settle gives final verdicts, oldest first, up to the first packet in doubt.
func (c *Conn) settle(now millis) {
	var seen uint16
	timedOut := false
	for c.out.settled < c.out.last {
		seq := c.out.settled + 1
		r := *c.out.at(seq)
		if !r.is(packetAcked | packetAckOnly) {
			if seq < c.acked && c.ackedSent-r.sent > c.reorder.allowance {
				c.reorder.suspect(seq, now)
			} else if millis(shortTime(now)-r.sent) > c.rtt.ackTimeout {
				timedOut = timedOut || seq > c.acked
			} else {
				break
			}
			c.lost++
			c.epoch.lost()
		} else if !r.is(packetAckOnly) {
			c.epoch.arrived()
		}
		if r.is(packetHasChunks) {
			c.reliable.settled(seq, r.is(packetAcked))
		}
		seen |= r.bits
		c.out.settled = seq
	}
	if seen&packetHasChunks != 0 {
		c.summarizeReliable()
	}
	if timedOut {
		c.rtt.backOff()
		c.timeouts = min(c.timeouts+1, 2)
		if c.timeouts == 2 { // the peer has stopped acking in time
			c.rate, c.controller.calm = c.controller.floor, 0
		}
	}
}
