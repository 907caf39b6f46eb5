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
	return seq > c.out.released && seq <= c.out.last && c.out.at(seq).is(recordAcked)
}

// Release forgets the verdicts up to seq, or up to [Conn.Settled] if that is
// less. Even a caller that reads none must release them, to free the window.
func (c *Conn) Release(seq Seq) { c.out.released = max(c.out.released, min(seq, c.out.settled)) }

// Tick settles packets and reviews the send rate. Call it once a frame, after
// accepting that frame's packets. An error is the [netcore.Reason] for dropping
// the peer, usually TimedOut.
func (c *Conn) Tick(now time.Duration) error {
	t := c.clock.advance(now)
	c.settle(t)
	if int32(t-c.gauge.end) >= 0 {
		c.rate = int32(min(c.throttle.review(c.Rate(), &c.gauge, c.bytesOut, t, c.rtt.smoothed()), math.MaxInt32/2))
		c.reorder.relax()
	}
	switch {
	case t-c.heardAt >= c.timeout:
		return reason(netcore.TimedOut, "nothing heard for %v", c.timeout.duration())
	case c.out.last-c.acked > maxLead:
		return reason(netcore.TimedOut, "none of the last %d packets was acked", maxLead)
	case c.out.last-c.out.released > 2*maxLead:
		return reason(netcore.Overflow, "verdicts are piling up unreleased")
	case c.news&newsFault != 0:
		return c.mail.fault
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
				rtt := stamp(now) - c.ackedSent
				c.rtt.sample(millis(rtt))
				c.gauge.minRTT = min(c.gauge.minRTT, uint16(rtt))
			}
		}
	}
	if c.reorder.suspects != 0 {
		c.reorder.review(p, now)
	}
	var seen uint16
	for seq := max(c.out.settled, p.ack-min(p.ack, p.ackReach())) + 1; seq <= p.ack; seq++ {
		r := c.out.at(seq)
		if r.is(recordAcked) || !p.acks(seq) {
			continue
		}
		r.bits |= recordAcked
		seen |= r.bits
		c.gauge.bytes += uint32(r.bits & recordSize)
		if r.is(recordChunks) {
			c.mail.acked(seq)
		}
	}
	if seen&recordChunks != 0 {
		c.readMail()
	}
}

// settle gives final verdicts, oldest first, up to the first packet in doubt.
func (c *Conn) settle(now millis) {
	var seen uint16
	timedOut := false
	for c.out.settled < c.out.last {
		seq := c.out.settled + 1
		r := *c.out.at(seq)
		if !r.is(recordAcked | recordAckOnly) {
			if seq < c.acked && c.ackedSent-r.sent > c.reorder.allowance {
				c.reorder.suspect(seq, now)
			} else if millis(stamp(now)-r.sent) > c.rtt.patience {
				timedOut = timedOut || seq > c.acked
			} else {
				break
			}
			c.lost++
			c.gauge.lost()
		} else if !r.is(recordAckOnly) {
			c.gauge.arrived()
		}
		if r.is(recordChunks) {
			c.mail.settled(seq, r.is(recordAcked))
		}
		seen |= r.bits
		c.out.settled = seq
	}
	if seen&recordChunks != 0 {
		c.readMail()
	}
	if timedOut {
		c.rtt.backOff()
		if c.timeouts = min(c.timeouts+1, 2); c.timeouts == 2 { // the peer has stopped acking in time
			c.rate, c.throttle.calm = c.throttle.floor, 0
		}
	}
}
