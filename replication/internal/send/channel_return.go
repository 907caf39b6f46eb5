package send

import "github.com/repgraph/repgraph/graph"

// A restore can bring back the ID of an actor that a client still has on another channel, or
// is about to get there. If the two channels' records crossed, the client would keep the wrong
// life. Channels do not know their actors' IDs, so the open of such an actor waits until every
// close from that time is acked.

// ackedCloses is how far a connection's closes are known to have arrived.
type ackedCloses struct {
	through   uint64 // the frame in which the last of those began
	checkedIn uint64
}

// awaitEarlierLife is for a channel whose actor was brought back by a frame.
func (c *Conn) awaitEarlierLife(number graph.Channel, returnedAt uint64) {
	const latestLeave = 256 // frames: a suspended connection's plans are late, by far less than that
	if c.origin < returnedAt {
		c.extrasFor(number).afterCloses = min(max(c.sender.frame, returnedAt), returnedAt+latestLeave)
	}
}

// waitsForEarlier reports whether a channel's open must wait, as the client may still have
// an earlier actor of its placed name or of its ID.
func (c *Conn) waitsForEarlier(number graph.Channel) bool {
	x := c.extrasOf(number)
	return x != nil && (c.waitsForName(number) || !c.areClosesAcked(x.afterCloses))
}

// areClosesAcked is for those that began by a frame. It looks through the channels at most once a frame.
func (c *Conn) areClosesAcked(frame uint64) bool {
	acked, now := &c.ackedCloses, c.sender.frame
	if frame > acked.through && acked.checkedIn != now {
		acked.through, acked.checkedIn = now, now
		for i := range c.channels {
			if ch := &c.channels[i]; ch.flags&(closing|keeping) == closing {
				acked.through = min(acked.through, ch.baseline-1)
			}
		}
	}
	return frame <= acked.through
}
