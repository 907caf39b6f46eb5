package send

import "github.com/repgraph/repgraph/graph"

// A long chain of dependents opens a packet at a time, over many frames. So opens that wait
// for their parents do so in a queue, and only those at its front are planned again.

// holdOpen is holdForParent for an open that would go in the packet being written. It sees
// to it that one which is held is planned again.
func (c *Conn) holdOpen(number graph.Channel) (held bool) {
	if !c.holdForParent(number, inPacket) {
		return false
	}
	if ch := &c.channels[number]; !ch.is(inHeld) {
		ch.flags |= inHeld
		c.held = append(c.held, number)
	}
	return true
}

// isHeld reports whether a channel's open is still to be sent from the queue.
func (ch *channel) isHeld() bool {
	return ch.flags&(inHeld|active|opening|openInFlight|frozen) == inHeld|active|opening
}

// retryHeld has about a packet's worth of the queue planned again, or more while many are leaving it.
func (c *Conn) retryHeld() {
	const perPacket = 256
	kept, passed := 0, 0
	for ; passed < len(c.held) && kept < perPacket+2*(passed-kept); passed++ {
		number := c.held[passed]
		if ch := &c.channels[number]; ch.isHeld() && c.replan(number) {
			c.held[kept] = number
			kept++
		} else {
			ch.flags &^= inHeld
		}
	}
	copy(c.held[passed-kept:], c.held[:kept])
	c.held = c.held[passed-kept:]
	if len(c.held) == 0 {
		c.held = nil
	}
}
