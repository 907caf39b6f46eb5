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
// with the definitions of any names that the client lacks.
func (c *Conn) goesUnreliably(call *encodedCall) bool {
	if call.def.reliable {
		return false
	}
	room := 8 * (c.server.packetSize - flow.MaxHeader - maxPayloadHeader - callOverhead - len(call.args))
	for _, number := range call.uses {
		if !c.vocabulary.known.Contains(number) {
			room -= c.server.world.symbols.symbols[number].definitionBits()
		}
	}
	return room >= 0
}

// sendCall sends a call on a channel or, with zero, on no actor.
func (c *Conn) sendCall(number graph.Channel, call *encodedCall) {
	if !c.served() {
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

// postCall sends a call reliably.
func (c *Conn) postCall(number graph.Channel, call *encodedCall) {
	c.reach(number)
	x := c.channels[number].more()
	if x.lane != nil || len(call.args) > largeCall {
		c.queueInLane(number, call)
	} else {
		c.postCallMessage(number, call)
	}
}

func (c *Conn) postCallMessage(number graph.Channel, call *encodedCall) {
	c.teach(call.uses)
	c.lastCall = c.post(message(messageCall, func(w *bitio.Writer) {
		w.Uvarint(uint64(number))
		call.write(w)
	}), call.what())
	c.channels[number].extras.lastCall = c.lastCall
}

func (call *encodedCall) what() string {
	if call.def.target != nil {
		return fmt.Sprintf("call %s of %s", call.def.name, call.def.target.name)
	}
	return "call " + call.def.name
}

// visitUnsentCalls gives visit the calls whose symbols have yet to be defined.
func (c *Conn) visitUnsentCalls(visit func(*encodedCall)) {
	for _, call := range c.unreliable {
		visit(call.encodedCall)
	}
	for _, lane := range c.lanes.all {
		for _, call := range lane.calls {
			visit(call)
		}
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
		defs := w.definitionsFor(call.uses, c.vocabulary.known)
		switch {
		case !c.goesUnreliably(call.encodedCall): // packets have shrunk since it was made
			c.postCall(call.channel, call.encodedCall)
		case w.used() >= end || !w.fits(c, defs.bits+8*(len(call.args)+callOverhead)):
			end = 0
		case defs.bits > 0 && !c.canTeach():
		default:
			w.define(c, defs)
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
