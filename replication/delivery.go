package replication

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
)

// An unreliableCall waits for the end of its frame's state.
type unreliableCall struct {
	*encodedCall
	channel graph.Channel
}

// callOverhead is the most bytes that a call's record adds to its arguments.
const callOverhead = 16

// deliverCalls sends a connection those of an actor's calls that are for it.
func (w *sender) deliverCalls(c *Conn, number graph.Channel, o *object) {
	if o.extras == nil || int(number) >= len(c.channels) {
		return
	}
	for _, call := range o.extras.calls {
		if _, listed := call.to[c.handle]; !listed && call.to != nil {
			continue
		}
		if c.goesUnreliably(call.encodedCall) || w.ensureOpen(c, number, o) {
			c.sendCall(number, call.encodedCall)
		}
	}
}

// goesUnreliably reports whether a call may go in a payload: it must fit one,
// and use no name that the client lacks.
func (c *Conn) goesUnreliably(call *encodedCall) bool {
	room := c.server.packetSize - flow.MaxHeader - maxPayloadHeader - callOverhead
	return !call.def.reliable && len(call.args) <= room && c.knows(call.uses)
}

// sendCall sends a call on a channel or, with zero, on no actor.
func (c *Conn) sendCall(number graph.Channel, call *encodedCall) {
	if c.ended() {
		return
	}
	if number == 0 {
		c.server.taps.takeCall(c.handle, call)
	}
	if c.goesUnreliably(call) {
		c.unreliable = append(c.unreliable, unreliableCall{call, number})
		return
	}
	c.postCall(number, call)
}

func (c *Conn) postCall(number graph.Channel, call *encodedCall) {
	c.define(call.uses)
	what := "call " + call.def.name
	if call.def.target != nil {
		what = fmt.Sprintf("call %s of %s", call.def.name, call.def.target.name)
	}
	posted := c.post(message(messageCall, func(w *bitio.Writer) {
		w.Uvarint(uint64(number))
		call.write(w)
	}), what)
	if number != 0 {
		c.channels[number].more().lastCall = posted
	}
}

func (call *encodedCall) write(w *bitio.Writer) {
	w.Uvarint(uint64(call.number))
	w.Bytes(call.args)
}

func (c *Conn) unreliableBytes() (n int) {
	for _, call := range c.unreliable {
		n += len(call.args) + callOverhead/2
	}
	return n
}

// writeCalls writes the frame's unreliable calls, and drops those that the
// budget has no room for.
func (w *sender) writeCalls(c *Conn, budget int) {
	end := max(budget, w.used()+min(c.unreliableBytes(), budget/2))
	for _, call := range c.unreliable {
		switch {
		case !c.goesUnreliably(call.encodedCall): // packets have shrunk since it was made
			c.postCall(call.channel, call.encodedCall)
		case w.used() >= end || !w.fits(c, 8*(len(call.args)+callOverhead)):
			end = 0
		default:
			writeRecordHeader(&w.out, recordCall, call.channel, w.width)
			call.write(&w.out)
			if call.channel != 0 {
				c.channels[call.channel].flags |= announced // or the call could arrive on the channel's next actor
			}
		}
	}
	clear(c.unreliable)
	c.unreliable = c.unreliable[:0]
}
