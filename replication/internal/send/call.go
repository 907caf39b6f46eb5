package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// An unreliableCall waits for the end of its frame's state.
type unreliableCall struct {
	*store.Call
	channel graph.Channel
}

// postedCalls has the numbers of the messages that carry a connection's last reliable calls.
type postedCalls struct {
	last      uint64
	onChannel []uint64 // it reaches no further than the calls have
}

func (p *postedCalls) add(number graph.Channel, message uint64) {
	if lacking := int(number) + 1 - len(p.onChannel); lacking > 0 {
		p.onChannel = append(p.onChannel, make([]uint64, lacking)...)
	}
	p.last, p.onChannel[number] = message, message
}

// awaitsMessage reports whether a call in a message has yet to arrive on a channel.
func (c *Conn) awaitsMessage(number graph.Channel) bool {
	return int(number) < len(c.posted.onChannel) && c.posted.onChannel[number] > c.flow.Delivered()
}

// awaitsCalls reports whether any reliable call has yet to. The channel's close must wait for it.
func (c *Conn) awaitsCalls(number graph.Channel) bool {
	return c.awaitsMessage(number) || c.lanes.of(number) != nil
}

// SendCall sends a call on no actor. It is for the game's goroutine, between steps.
func (c *Conn) SendCall(call *store.Call) {
	c.Wake()
	c.sender.workers[0].sendCall(c, 0, call)
}

// OwesCalls reports whether any call has yet to be sent or, if it is reliable, to arrive.
func (c *Conn) OwesCalls() bool {
	return len(c.unreliable) > 0 || len(c.lanes.all) > 0 || c.posted.last > c.flow.Delivered() || c.snapshots.essential > 0
}

// deliverCalls sends a connection those of an actor's calls that are for it.
func (w *worker) deliverCalls(c *Conn, number graph.Channel, o *store.Object) {
	if int(number) >= len(c.channels) {
		return
	}
	for call := range o.CallsTo(store.Handle(c.handle)) {
		switch {
		case c.misses(call):
		case call.On != nil:
			w.deliverPartCall(c, number, o, call)
		case c.goesUnreliably(call) || w.ensureOpen(c, number, o):
			w.sendCall(c, number, call)
		}
	}
}

// goesUnreliably reports whether a call may go in a payload: it must fit one,
// with the definitions of any names that the client lacks.
func (c *Conn) goesUnreliably(call *store.Call) bool {
	if call.Def.Reliable {
		return false
	}
	room := 8 * (c.sender.packetSize - flow.MaxHeader - wire.MaxHeader - call.RecordSize())
	for _, number := range call.Uses {
		if !c.vocabulary.known.Contains(number) {
			room -= c.sender.world.Symbols().Get(number).RecordBits()
		}
	}
	return room >= 0
}

// sendCall sends a call on a channel or, with zero, on no actor.
func (w *worker) sendCall(c *Conn, number graph.Channel, call *store.Call) {
	if c.failure != nil || c.misses(call) {
		return
	}
	if c.goesUnreliably(call) {
		c.unreliable = append(c.unreliable, unreliableCall{call, number})
		return
	}
	w.postCall(c, number, call)
}

// postCall sends a call reliably.
func (w *worker) postCall(c *Conn, number graph.Channel, call *store.Call) {
	if len(call.Args) > largeCall || c.lanes.of(number) != nil {
		c.queueCall(number, call, nil)
	} else {
		w.postCallMessage(c, number, call)
	}
}

// postCallMessage returns the number of the message.
func (w *worker) postCallMessage(c *Conn, number graph.Channel, call *store.Call) uint64 {
	c.teach(call.Uses)
	c.postTag(number, call)
	w.message.Reset()
	call.WriteMessage(&w.message, wire.Channel(number))
	message, err := c.flow.Send(w.message.Data())
	if err != nil {
		c.overflow(call.String(), err)
		return 0
	}
	c.posted.add(number, message)
	return message
}

// AddSymbolsInUse adds those of the calls that have yet to be sent.
func (c *Conn) AddSymbolsInUse(usage *store.Usage) {
	usage.Work++
	for _, call := range c.unreliable {
		usage.Add(call.Uses)
	}
	for _, lane := range c.lanes.all {
		for _, item := range lane.queue {
			if item.call != nil {
				usage.Add(item.call.Uses)
			}
		}
	}
}

func (c *Conn) unreliableBytes() (n int) {
	for _, call := range c.unreliable {
		n += len(call.Args) + wire.CallOverhead/2
	}
	return n
}

// writeCalls writes the frame's unreliable calls, and drops those that the
// budget has no room for.
func (w *worker) writeCalls(c *Conn, budget int) {
	end := max(budget, w.used()+min(c.unreliableBytes(), budget/2))
	for _, call := range c.unreliable {
		defs := w.definitionsFor(call.Uses, c.vocabulary.known)
		switch {
		case !c.goesUnreliably(call.Call): // packets have shrunk since it was made
			w.postCall(c, call.channel, call.Call)
		case w.used() >= end || !w.makeRoom(c, defs.bits+8*call.RecordSize()):
			end = 0
		case defs.bits > 0 && !c.canTeach():
		default:
			w.define(c, defs)
			wire.WriteRecordHeader(&w.out, wire.RecordCall, wire.Channel(call.channel), w.width)
			call.Write(&w.out)
			if call.channel != 0 {
				c.channels[call.channel].flags |= announced // or the call could arrive on the channel's next actor
			}
		}
	}
	clear(c.unreliable)
	c.unreliable = c.unreliable[:0]
}
